package orchestrator.workflow.effect;

import static java.util.Objects.requireNonNull;

import orchestrator.github.Comment;
import orchestrator.state.Keys;
import orchestrator.state.SavedReport;
import orchestrator.text.Digest;
import orchestrator.workflow.Pass;
import orchestrator.workflow.report.ReportComment;

/** Puts the saved report on the pull request, as the report of this commit. Its text is in the state. */
public record PublishReport(String commit) implements Effect {
    @Override
    public boolean landed(Pass pass) {
        var saved = pass.reports().saved().orElseThrow(() -> new Overtaken("the report was withdrawn"));
        var found = pass.said(pass.state().count(Keys.PULL), ReportComment.searchPrefix(saved.receipt()));
        found.ifPresent(comment -> settle(pass, saved, comment));
        return found.isPresent();
    }

    @Override
    public void perform(Pass pass) {
        var saved = pass.reports().saved().orElseThrow();
        int pull = pass.state().count(Keys.PULL);
        if (saved.mode() == SavedReport.Mode.VERIFY) {
            pass.reports().settle(saved, commit, saved.locationComment(), requireNonNull(saved.content()));
        } else if (pass.state().has(Keys.REPORT_SAVED) || !landed(pass)) {
            // A bound report is the original daemon's, which may have posted it already.
            var body = new ReportComment(
                            saved.receipt(),
                            pull,
                            saved.revision(),
                            commit,
                            saved.requirements(),
                            requireNonNull(saved.report()))
                    .body();
            settle(pass, saved, pass.project().github().comment(pull, body));
        }
    }

    private void settle(Pass pass, SavedReport saved, Comment comment) {
        pass.noteComment(pass.state().count(Keys.PULL), comment);
        pass.reports().settle(saved, commit, comment.id(), Digest.sha256(requireNonNull(saved.report())));
    }
}
