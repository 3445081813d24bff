package orchestrator.workflow.effect;

import orchestrator.process.Unavailable;
import orchestrator.state.Evidence;
import orchestrator.state.Keys;
import orchestrator.workflow.Pass;
import orchestrator.workflow.report.ArtifactComment;
import orchestrator.workflow.report.PendingEvidence;
import org.jspecify.annotations.Nullable;

/**
 * Posts a verification artifact on the pull request, and makes it the current evidence. It is proved before the post,
 * and again on a reading taken after it.
 *
 * @param base for the evidence of an automatic rebase: the tip that the base must still have
 */
public record PublishEvidence(Evidence evidence, @Nullable String base) implements Effect {
    public PublishEvidence(Evidence evidence) {
        this(evidence, null);
    }

    /** The effects after it may have landed too, so a failed proof is left for their own last look to find. */
    @Override
    public boolean landed(Pass pass) {
        var found = pass.evidence().artifact(evidence);
        found.ifPresent(comment -> {
            pass.noteComment(evidence.pr(), comment);
            if (squashedSince(pass) || provedOrPutAside(pass)) {
                new PendingEvidence(pass, evidence).settle(comment.id());
            }
        });
        return found.isPresent();
    }

    @Override
    public void perform(Pass pass) {
        var pending = new PendingEvidence(pass, evidence);
        prove(pass);
        if (!pending.fits()) {
            throw new Unavailable("the pinned comment has no room for the verification evidence");
        }
        var comment = pass.evidence()
                .artifact(evidence)
                .orElseGet(() -> pass.project().github().comment(evidence.pr(), new ArtifactComment(evidence).body()));
        pass.noteComment(evidence.pr(), comment);
        pending.keep();
        pass.lookAgain();
        if (pass.evidence().artifact(evidence).isEmpty()) {
            putAside(pending);
            throw new Overtaken("the verification artifact was deleted");
        }
        prove(pass);
        pending.settle(comment.id());
    }

    private void prove(Pass pass) {
        if (!provedOrPutAside(pass)) {
            throw new Overtaken("something that the verification evidence is bound to has changed");
        }
    }

    private boolean provedOrPutAside(Pass pass) {
        var pending = new PendingEvidence(pass, evidence);
        boolean proved = pending.proved() && (base == null || base.equals(pass.baseTip()));
        if (!proved) {
            putAside(pending);
        }
        return proved;
    }

    private void putAside(PendingEvidence pending) {
        if (base == null) {
            pending.standDown();
        } else {
            pending.abandon();
        }
    }

    /** A squash is pushed only after the evidence of its approval was proved, by the pass that died. */
    private boolean squashedSince(Pass pass) {
        var head = pass.pull(evidence.pr()).head();
        return base == null
                && !evidence.carried()
                && !head.equals(evidence.sha())
                && pass.state().holds(Keys.APPROVED, evidence.subject())
                && pass.history().has(head)
                && pass.history().commit(head).tree().equals(evidence.tree());
    }
}
