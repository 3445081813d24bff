package orchestrator.stage.guard;

import java.util.List;
import java.util.function.Function;
import orchestrator.config.Setting;
import orchestrator.engine.Journal;
import orchestrator.engine.PostComment;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.run.Seat;
import orchestrator.run.Session;
import orchestrator.split.Blockers;
import orchestrator.split.Family;
import orchestrator.stage.Guard;
import orchestrator.state.Label;
import orchestrator.state.Markers;

/** Keeps work from beginning while the issue is blocked by others that are open. */
public final class Dependencies implements Guard {
    @Override
    public Step check(View view, Function<View, Step> rest) {
        var open = begun(view) ? List.<String>of() : Blockers.openNow(view);
        if (open.isEmpty()) {
            return view.after(Blockers.are(open), rest);
        }
        var line = "Waits for " + new Blockers(open).awaited() + ".";
        var told = view.setting(Setting.PROGRESS_COMMENTS)
                ? PostComment.once(view, view.number(), ":hourglass: " + line, Markers.receipt(line))
                : Step.none();
        // No list shows a link that is removed, or the close of an issue in another repository.
        return told.with(Blockers.are(open), Journal.noted(line)).retryLater();
    }

    private static boolean begun(View view) {
        return !view.wears(Label.DECOMPOSING, Label.READY, Label.IMPLEMENTING)
                || !view.issue().open()
                || view.parked()
                || Family.of(view).shortOfChildren()
                || Session.of(view, Seat.DEVELOPER).spec().isPresent();
    }
}
