package orchestrator.workflow;

import java.util.Optional;
import java.util.function.IntFunction;
import orchestrator.engine.Branch;
import orchestrator.engine.Parking;
import orchestrator.engine.View;
import orchestrator.event.Event;
import orchestrator.github.Issue;
import orchestrator.github.PullRequest;
import orchestrator.review.PingState;
import orchestrator.run.Ledger;
import orchestrator.run.Spending;
import orchestrator.state.Label;
import orchestrator.state.LabelLook;
import orchestrator.state.PinnedState;

/** Says where an issue stands, for status and the dashboard. */
public final class Standings {
    private Standings() {}

    static Event.Standing of(View view, String waitsFor) {
        return of(view.issue(), view.found().map(readable -> view.state()), view::pull, waitsFor);
    }

    /**
     * Sums an issue up.
     *
     * @param pinned empty when its pinned comment is corrupt
     * @param waitsFor what it waits for, unless that is a person
     */
    public static Event.Standing of(
            Issue issue, Optional<PinnedState> pinned, IntFunction<PullRequest> pulls, String waitsFor) {
        var state = pinned.orElse(PinnedState.BLANK);
        var label = Label.of(issue.labels());
        boolean held = LabelLook.held(issue.labels());
        var person = pinned.isEmpty()
                ? Optional.of("its pinned comment to be repaired")
                : Parking.of(state)
                        .park()
                        .map(park -> park.pinnedReason().orElse("an answer"))
                        .or(() -> Optional.of("a merge")
                                .filter(merge ->
                                        !held && label.equals(Optional.of(Label.IN_REVIEW)) && pinged(state, pulls)));
        return new Event.Standing(
                issue.title(),
                issue.open() && label.filter(stage -> !stage.ended()).isPresent(),
                !held && person.isPresent(),
                held ? "the paused or backlog label to come off" : person.orElse(waitsFor),
                Branch.of(state).pull().orElse(null),
                Ledger.of(state).used(),
                pinned.map(Spending::of).flatMap(Spending::cost).orElse(null),
                issue.updatedAt());
    }

    private static boolean pinged(PinnedState state, IntFunction<PullRequest> pulls) {
        return PingState.of(state).head().isPresent()
                && Branch.of(state)
                        .pull()
                        .map(pulls::apply)
                        .filter(pull -> pull.open() && PingState.of(state).standsFor(pull.head()))
                        .isPresent();
    }
}
