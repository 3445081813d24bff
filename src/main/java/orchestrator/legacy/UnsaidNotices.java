package orchestrator.legacy;

import java.util.function.Function;
import orchestrator.conversation.ReadState;
import orchestrator.conversation.Surface;
import orchestrator.engine.Parking;
import orchestrator.engine.PostComment;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.event.Event;
import orchestrator.sizegate.Cycle;
import orchestrator.stage.Guard;
import orchestrator.state.Change;
import orchestrator.state.Key;
import orchestrator.state.Label;
import orchestrator.state.Park;
import orchestrator.state.PinnedCodec;
import orchestrator.state.Shapes;

/** The original pins some parks before it posts their notices, and may have been stopped in between. */
public final class UnsaidNotices implements Guard {
    private static final Key<String> RETRY_CAP =
            Key.of("retry_cap_notice", String.class).removable();
    private static final Key<Notice> RUN_LIMIT =
            Key.of("agent_run_limit_notice", Notice.class).removable();
    private static final Key<Notice> SIZE_GATE =
            Key.of("late_park_notice", Notice.class).removable();

    record Notice(String message) {
        Notice {
            Shapes.present(message);
        }
    }

    @Override
    public Step check(View view, Function<View, Step> rest) {
        if (!view.issue().open() || view.label().map(Label::ended).orElse(true)) {
            return rest.apply(view);
        }
        var state = view.state();
        if (state.get(SIZE_GATE).isPresent()
                && view.wears(Label.DECOMPOSING)
                && Cycle.in(Cycle.Status.HELD, view).isPresent()) {
            // Once it is unparked, the stage finds the same cause and says so.
            return Step.of(SIZE_GATE.clear(), Parking.lifted()).continueNow();
        }
        var unsaid = view.parked(Park.RETRY_CAP)
                ? state.get(RETRY_CAP)
                : state.get(RUN_LIMIT).map(Notice::message).filter(text -> view.parked(Park.AGENT_RUN_LIMIT));
        return view.after(
                Change.clear(RETRY_CAP, RUN_LIMIT),
                next -> unsaid.map(text -> say(next, text)).orElseGet(() -> rest.apply(next)));
    }

    private static Step say(View view, String text) {
        boolean retryCap = view.parked(Park.RETRY_CAP);
        var said = view.thread(view.number()).stream()
                .filter(comment -> comment.id() > ReadState.of(view).upTo(Surface.ISSUE)
                        && view.github().wrote(comment.author())
                        && comment.body().contains(text)
                        && !PinnedCodec.isPinned(comment.body()))
                .findFirst();
        var phase = said.isPresent() ? Event.Phase.RECONCILED : Event.Phase.DELIVERED;
        return said.map(notice ->
                        Step.of(ReadState.read(Surface.ISSUE, notice.id()).onlyIf(retryCap)))
                .orElseGet(() -> Step.of(new PostComment(
                        view.number(), text, retryCap ? PostComment.Purpose.BARRIER : PostComment.Purpose.NOTICE)))
                .emit(retryCap ? new Event.RetryCap(phase) : new Event.AgentRunLimit(phase))
                .continueNow();
    }
}
