package orchestrator.workflow.effect;

import orchestrator.github.Comment;
import orchestrator.state.Evidence;
import orchestrator.workflow.Pass;
import orchestrator.workflow.report.ArtifactComment;

/** Posts a verification artifact on the pull request, and makes it the current evidence. */
public record PublishEvidence(Evidence evidence) implements Effect {
    @Override
    public boolean landed(Pass pass) {
        var found = pass.said(evidence.pr(), ArtifactComment.searchPrefix(evidence.receipt()));
        found.ifPresent(comment -> settle(pass, comment));
        return found.isPresent();
    }

    @Override
    public void perform(Pass pass) {
        if (!landed(pass)) {
            settle(pass, pass.project().github().comment(evidence.pr(), new ArtifactComment(evidence).body()));
        }
    }

    private void settle(Pass pass, Comment comment) {
        pass.noteComment(evidence.pr(), comment);
        pass.evidence().settle(evidence, comment.id());
    }
}
