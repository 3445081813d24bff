package orchestrator.engine;

import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import orchestrator.github.Issue;

/**
 * How a pass left its issue, and what should wake it.
 *
 * @param issue as it was last read, and as a listing would show it; empty when it is gone
 * @param writtenAt when its pinned comment was last written, by GitHub's clock
 * @param watching the pull request and the issues whose changes concern this one
 * @param retry whether it tries again by itself on a later tick
 */
public record Resting(
        Optional<Issue> issue, Instant writtenAt, Set<Integer> watching, Optional<Instant> wakeAt, boolean retry) {
    public Resting {
        issue = issue.map(Issue::abridged);
    }

    /** An issue that only a change to itself will wake. */
    public static Resting leftAlone(Optional<Issue> issue) {
        return new Resting(issue, Instant.EPOCH, Set.of(), Optional.empty(), false);
    }

    /** Whether a listing's row shows nothing but what the pass saw, or wrote itself after its last reading. */
    public boolean knows(Issue row) {
        return issue.filter(seen -> seen.updatedAt().isAfter(row.updatedAt())
                        || seen.equals(
                                row.updatedAt().isAfter(writtenAt)
                                        ? row
                                        : row.touchedAt(seen.updatedAt(), row.comments())))
                .isPresent();
    }
}
