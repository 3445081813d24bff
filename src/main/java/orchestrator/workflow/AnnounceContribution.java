package orchestrator.workflow;

import orchestrator.engine.Effect;
import orchestrator.engine.Pass;
import orchestrator.state.LabelLook;

/** Tells the maintainers of an outsider's pull request. It has no pinned state: the label is the record, and the comment its own receipt. */
record AnnounceContribution(String author) implements Effect {
    @Override
    public void perform(Pass pass) {
        var ending = " community contribution from @" + author + " -- please review this PR.";
        if (pass.view().said(pass.number(), ending).isEmpty()) {
            pass.github().comment(pass.number(), pass.view().mentions() + ending);
        }
        pass.github().addLabel(pass.number(), LabelLook.COMMUNITY.name());
    }
}
