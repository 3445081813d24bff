package orchestrator.delivery;

import orchestrator.config.Setting;
import orchestrator.engine.Branch;
import orchestrator.engine.Effect;
import orchestrator.engine.Journal;
import orchestrator.engine.Pass;
import orchestrator.engine.PostComment;
import orchestrator.event.Event;
import orchestrator.review.ReviewState;
import orchestrator.state.Change;
import orchestrator.state.Markers;

/** Says, once, that an automatic rebase is on the pull request. */
public record AnnounceRebase(String head, String text) implements Effect {
    private static final Change NOTED = Journal.noted("Rebased onto the base branch.");

    @Override
    public boolean landed(Pass pass) {
        boolean said = comment(pass).landed(pass);
        pass.record(NOTED.onlyIf(said));
        return said;
    }

    @Override
    public void perform(Pass pass) {
        announce(pass, "auto_clean_rebase");
    }

    @Override
    public void performLate(Pass pass) {
        announce(pass, pass.readings().written() ? "crash_recovery_pushed" : "crash_recovery_relabel_only");
    }

    private void announce(Pass pass, String method) {
        if (pass.view().setting(Setting.PROGRESS_COMMENTS)) {
            comment(pass).performOnce(pass);
        }
        pass.record(NOTED);
        pass.emit(new Event.BaseRebased(ReviewState.facts(pass.view(), head), method));
    }

    private PostComment comment(Pass pass) {
        return PostComment.plain(Branch.of(pass).pull().orElseThrow(), text, Markers.receipt("rebased " + head));
    }
}
