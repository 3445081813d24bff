package orchestrator.daemon.status;

import java.util.List;
import java.util.Optional;
import orchestrator.daemon.Pinned;
import orchestrator.event.Cost;
import orchestrator.github.GitHubRepository;
import orchestrator.github.Issue;
import orchestrator.state.Keys;
import orchestrator.state.Label;
import orchestrator.state.LabelLook;
import orchestrator.state.PinnedState;

/** Reads a repository's live issues from GitHub, for when no daemon is there to tell. It writes nothing. */
record Survey(String slug, GitHubRepository github) {
    List<Status.Row> rows() {
        return github.openIssues().stream()
                .filter(issue -> !issue.pullRequest())
                .flatMap(issue ->
                        Label.of(issue.labels())
                                .filter(label -> !label.ended())
                                .map(label -> row(issue, label))
                                .stream())
                .toList();
    }

    private Status.Row row(Issue issue, Label label) {
        var pinned = Pinned.read(github, issue.number());
        var state = pinned.orElseGet(PinnedState::new);
        var person = pinned.isEmpty()
                ? Optional.of("its pinned comment to be repaired")
                : state.park()
                        .map(park -> park.pinnedReason().orElse("an answer"))
                        .or(() -> Optional.of("a merge").filter(merge -> label == Label.IN_REVIEW && pinged(state)));
        boolean held = LabelLook.held(issue.labels());
        boolean costKnown =
                pinned.isPresent() && !state.list(Keys.COST_SOURCES).contains(Cost.Source.UNKNOWN_PRICE.wireName());
        return new Status.Row(
                slug,
                issue.number(),
                issue.title(),
                label.stage(),
                issue.updatedAt(),
                !held && person.isPresent(),
                held ? "the paused or backlog label to come off" : person.orElse("a daemon"),
                state.get(Keys.PULL).orElse(null),
                Math.max(state.count(Keys.RUNS_CHARGED), state.count(Keys.RUNS_FINISHED)),
                costKnown ? state.get(Keys.COST).orElse(0.0) : null,
                null);
    }

    private boolean pinged(PinnedState state) {
        return state.has(Keys.PINGED)
                && state.get(Keys.PULL)
                        .map(github::pull)
                        .filter(pull -> pull.open() && state.holds(Keys.PINGED, pull.head()))
                        .isPresent();
    }
}
