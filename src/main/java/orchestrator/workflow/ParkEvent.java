package orchestrator.workflow;

import orchestrator.agent.Ending;
import orchestrator.event.Event;
import orchestrator.state.Keys;
import orchestrator.state.Label;
import orchestrator.state.Park;
import org.jspecify.annotations.Nullable;

/** What the logs are told when an issue parks. It is made before the park is pinned, and holds no agent's text. */
record ParkEvent(Pass pass) {
    Event of(Park park, @Nullable Integer dirtyFiles) {
        return pass.label()
                .filter(label -> (label == Label.QUESTION || label == Label.DISCUSSION) && park.of(label))
                .map(label -> ofConversation(park, label))
                .orElseGet(() -> ofDelivery(park, dirtyFiles));
    }

    private Event ofDelivery(Park park, @Nullable Integer dirtyFiles) {
        var state = pass.state();
        var run = pass.finishedRun();
        return new Event.ParkAwaitingHuman(
                park.eventReason(),
                run.map(ran -> ran.task().route()).orElse(null),
                run.map(ran -> ran.task().seat().role()).orElse(null),
                run.map(ran -> ran.spec().backend().toString()).orElse(null),
                run.map(ran -> ran.outcome().session()).orElse(null),
                run.map(ran -> ran.outcome().exit()).orElse(null),
                run.map(ran -> ran.ended(Ending.TIMED_OUT)).orElse(null),
                state.get(Keys.PULL).orElse(null),
                state.count(Keys.REVIEW_ROUND),
                state.count(Keys.RETRIES),
                run.map(ran -> ran.spec().text()).orElse(null),
                run.map(Run::resumed).orElse(null),
                state.get(Keys.CONFLICT_ROUND).orElse(null),
                dirtyFiles,
                null,
                run.map(ran -> Ledger.reservationId(ran.fingerprint(), ran.number()))
                        .orElse(null));
    }

    /** A discussion names only its plan: any other pull request on the issue is not its own. */
    private Event ofConversation(Park park, Label stage) {
        var state = pass.state();
        boolean question = stage == Label.QUESTION;
        var seat = question ? Seat.QUESTION : Seat.DISCUSSION;
        boolean answering = state.park().filter(standing -> standing.of(stage)).isPresent();
        var plan = state.get(Keys.PLAN_PUBLISHING).or(() -> state.get(Keys.PLAN_COMMIT));
        return new Event.ParkAwaitingHuman(
                park.eventReason(),
                pass.finishedRun()
                        .map(run -> run.task().route())
                        .orElse(stage.stage() + (answering ? "_resume" : "_round")),
                seat.role(),
                null,
                question ? seat.session(state).orElse(null) : null,
                null,
                null,
                question || state.has(Keys.PLAN_PATH) ? state.get(Keys.PULL).orElse(null) : null,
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
