package orchestrator.engine;

import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import orchestrator.github.Issue;

/**
 * How a pass left its issue, and what should wake it.
 *
 * @param issue as it was last read, and as a listing would show it; empty when it is gone
 * @param watching the pull request and the issues whose changes concern this one
 * @param retry whether it tries again by itself on a later tick
 */
public record Resting(Optional<Issue> issue, Set<Integer> watching, Optional<Instant> wakeAt, boolean retry) {
    public Resting {
        issue = issue.map(Issue::abridged);
    }
}
