package orchestrator.workflow;

import java.util.Optional;
import orchestrator.agent.Ending;
import orchestrator.discussion.DiscussionState;
import orchestrator.engine.Branch;
import orchestrator.engine.Parking;
import orchestrator.engine.View;
import orchestrator.event.Event;
import orchestrator.review.ConflictState;
import orchestrator.review.ReviewState;
import orchestrator.run.FreshStarts;
import orchestrator.run.Ledger;
import orchestrator.run.Run;
import orchestrator.run.Seat;
import orchestrator.state.Label;
import orchestrator.state.Park;
import org.jspecify.annotations.Nullable;

/** What the logs are told when an issue parks. It is made before the park is pinned, and holds no agent's text. */
record ParkEvent(View view) {
    Event of(Park park, @Nullable Integer dirtyFiles) {
        return view.label()
                .filter(label -> (label == Label.QUESTION || label == Label.DISCUSSION) && park.of(label))
                .map(label -> ofConversation(park, label))
                .orElseGet(() -> ofDelivery(park, dirtyFiles));
    }

    private Event ofDelivery(Park park, @Nullable Integer dirtyFiles) {

        var run = run();
        return new Event.ParkAwaitingHuman(
                park.eventReason(),
                run.map(ran -> ran.task().route()).orElse(null),
                run.map(ran -> ran.task().seat().role()).orElse(null),
                run.map(ran -> ran.spec().backend().toString()).orElse(null),
                run.map(ran -> ran.outcome().session()).orElse(null),
                run.map(ran -> ran.outcome().exit()).orElse(null),
                run.map(ran -> ran.ended(Ending.TIMED_OUT)).orElse(null),
                Branch.of(view).pull().orElse(null),
                ReviewState.of(view).round(),
                FreshStarts.of(view).used(),
                run.map(ran -> ran.spec().text()).orElse(null),
                run.map(Run::resumed).orElse(null),
                ConflictState.of(view).round().orElse(null),
                dirtyFiles,
                null,
                run.map(ran -> Ledger.reservationId(ran.fingerprint(), ran.number()))
                        .orElse(null));
    }

    private Optional<Run> run() {
        return view.finishedRun().map(Run.class::cast);
    }

    /** A discussion names only its plan: any other pull request on the issue is not its own. */
    private Event ofConversation(Park park, Label stage) {

        boolean question = stage == Label.QUESTION;
        var seat = question ? Seat.QUESTION : Seat.DISCUSSION;
        boolean answering =
                Parking.of(view).park().filter(standing -> standing.of(stage)).isPresent();
        var discussion = DiscussionState.of(view);
        var plan = discussion.planOnItsWay().or(discussion::planCommit);
        return new Event.ParkAwaitingHuman(
                park.eventReason(),
                run().map(run -> run.task().route()).orElse(stage.stage() + (answering ? "_resume" : "_round")),
                seat.role(),
                null,
                question ? seat.session(view).orElse(null) : null,
                null,
                null,
                question || discussion.planPublished() ? Branch.of(view).pull().orElse(null) : null,
                null,
                null,
                null,
                null,
                null,
                null,
                question ? null : plan.orElse(null),
                null);
    }
}
