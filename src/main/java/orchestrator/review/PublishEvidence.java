package orchestrator.review;

import java.util.Optional;
import orchestrator.engine.Effect;
import orchestrator.engine.Pass;
import orchestrator.engine.View;
import orchestrator.github.Comment;
import orchestrator.process.Unavailable;

/**
 * Posts a verification artifact on the pull request, and makes it the current evidence. It is proved before the post,
 * and again on a reading taken after it.
 */
public record PublishEvidence(Evidence evidence) implements Effect {
    /** The effects after it may have landed too, so a failed proof is left for their own last look to find. */
    @Override
    public boolean landed(Pass pass) {
        var found = artifact(pass);
        found.ifPresent(comment -> {
            pass.record(evidence.pr(), comment);
            var pending = pending(pass);
            pass.record(
                    squashedSince(pass.view()) || pending.proved()
                            ? pending.madeCurrent(comment.id())
                            : pending.putAside());
        });
        return found.isPresent();
    }

    @Override
    public void perform(Pass pass) {
        require(pass, pending(pass).proved());
        if (!new Reports(pass.view()).roomFor(pending(pass).madeCurrent(Long.MAX_VALUE))) {
            throw new Unavailable("the pinned comment has no room for the verification evidence");
        }
        var comment = artifact(pass)
                .orElseGet(() -> pass.github().comment(evidence.pr(), new ArtifactComment(evidence).body()));
        pass.record(evidence.pr(), comment);
        pass.record(pending(pass).kept());
        pass.lookAgain();
        require(pass, artifact(pass).isPresent() && pending(pass).proved());
        pass.record(pending(pass).madeCurrent(comment.id()));
    }

    private void require(Pass pass, boolean proved) {
        if (!proved) {
            pass.record(pending(pass).putAside());
            throw new Overtaken("the verification artifact, or something that it is bound to, has changed");
        }
    }

    private PendingEvidence pending(Pass pass) {
        return new PendingEvidence(pass.view(), evidence);
    }

    private Optional<Comment> artifact(Pass pass) {
        return new EvidenceFile(pass.view()).artifact(evidence);
    }

    /** A squash is pushed only after the evidence of its approval was proved, by the pass that died. */
    private boolean squashedSince(View view) {
        var head = view.pull(evidence.pr()).head();
        var history = view.git().history();
        return !evidence.carried()
                && !head.equals(evidence.sha())
                && ReviewState.of(view).approves(evidence.subject())
                && history.has(head)
                && history.commit(head).tree().equals(evidence.tree());
    }
}
