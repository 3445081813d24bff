package orchestrator.engine;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import orchestrator.github.Checks;
import orchestrator.github.Comment;
import orchestrator.github.GitHubRepository;
import orchestrator.github.Issue;
import orchestrator.github.PullRequest;
import orchestrator.github.Review;
import orchestrator.state.Label;

/** One look at an issue and what belongs to it. Parts are read on first use; one that can't be read throws. */
final class Reading {
    /** A decision that took longer than this is checked against a new reading before it is written. */
    private static final Duration FRESH = Duration.ofSeconds(1);

    /** The parts of one pull request. */
    record PullParts(
            Later<PullRequest> pull,
            Later<List<Comment>> thread,
            Later<List<Comment>> inline,
            Later<List<Review>> reviews) {}

    final Later<Optional<Issue>> issue;
    final Later<List<Comment>> thread;
    final Later<Optional<String>> baseTip;
    private final GitHubRepository github;
    private final Map<Integer, PullParts> pulls = new HashMap<>();
    private final Map<String, Later<Checks.Reading>> checks = new HashMap<>();
    private final long takenAt = System.nanoTime();

    Reading(Project project, int number) {
        github = project.github();
        issue = new Later<>(() -> github.issue(number));
        thread = new Later<>(() -> github.comments(number));
        baseTip = new Later<>(() -> github.tip(project.target().baseBranch()));
    }

    PullParts pull(int number) {
        return pulls.computeIfAbsent(
                number,
                key -> new PullParts(
                        new Later<>(() -> github.pull(number)),
                        new Later<>(() -> github.comments(number)),
                        new Later<>(() -> github.inlineComments(number)),
                        new Later<>(() -> github.reviews(number))));
    }

    Later<Checks.Reading> checks(String commit) {
        return checks.computeIfAbsent(
                commit, key -> new Later<>(() -> github.checks().of(commit)));
    }

    /** Starts what the stage is sure to ask for. */
    void expect(Optional<Label> label, Optional<Integer> pullNumber) {
        if (label.filter(Label::published).isPresent() && pullNumber.isPresent()) {
            var parts = pull(pullNumber.get());
            parts.pull.start();
            parts.thread.start();
            if (label.get() == Label.IN_REVIEW || label.get() == Label.FIXING) {
                parts.reviews.start();
            }
        }
    }

    boolean fresh() {
        return System.nanoTime() - takenAt < FRESH.toNanos();
    }
}
