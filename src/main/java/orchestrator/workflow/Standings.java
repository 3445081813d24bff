package orchestrator.workflow;

import java.util.Optional;
import java.util.function.IntFunction;
import orchestrator.event.Event;
import orchestrator.github.Issue;
import orchestrator.github.PullRequest;
import orchestrator.state.Keys;
import orchestrator.state.Label;
import orchestrator.state.LabelLook;
import orchestrator.state.PinnedState;

/** Says where an issue stands, for status and the dashboard. */
public final class Standings {
    private Standings() {}

    static Event.Standing of(Pass pass, String waitsFor) {
        return of(pass.issue(), pass.corrupt() ? Optional.empty() : Optional.of(pass.state()), pass::pull, waitsFor);
    }

    /**
     * Sums an issue up.
     *
     * @param pinned empty when its pinned comment is corrupt
     * @param waitsFor what it waits for, unless that is a person
     */
    public static Event.Standing of(
            Issue issue, Optional<PinnedState> pinned, IntFunction<PullRequest> pulls, String waitsFor) {
        var state = pinned.orElseGet(PinnedState::new);
        var label = Label.of(issue.labels());
        boolean held = LabelLook.held(issue.labels());
        var person = pinned.isEmpty()
                ? Optional.of("its pinned comment to be repaired")
                : state.park()
                        .map(park -> park.pinnedReason().orElse("an answer"))
                        .or(() -> Optional.of("a merge")
                                .filter(merge ->
                                        !held && label.equals(Optional.of(Label.IN_REVIEW)) && pinged(state, pulls)));
        return new Event.Standing(
                issue.title(),
                issue.open() && label.filter(stage -> !stage.ended()).isPresent(),
                !held && person.isPresent(),
                held ? "the paused or backlog label to come off" : person.orElse(waitsFor),
                state.get(Keys.PULL).orElse(null),
                Ledger.used(state),
                pinned.flatMap(Meter::cost).orElse(null),
                issue.updatedAt());
    }

    private static boolean pinged(PinnedState state, IntFunction<PullRequest> pulls) {
        return state.has(Keys.PINGED)
                && state.get(Keys.PULL)
                        .map(pulls::apply)
                        .filter(pull -> pull.open() && state.holds(Keys.PINGED, pull.head()))
                        .isPresent();
    }
}
