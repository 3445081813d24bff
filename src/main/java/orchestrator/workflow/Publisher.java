package orchestrator.workflow;

import java.util.Optional;
import orchestrator.github.PullRequest;
import orchestrator.state.Keys;
import orchestrator.state.Park;
import orchestrator.text.Text;
import orchestrator.workflow.effect.Provided;
import orchestrator.workflow.effect.Push;
import orchestrator.workflow.late.SizeGate;

/** Every push of every stage: the checkout is proved, the size is measured, and the push is leased. */
public record Publisher(Pass pass) {
    /** The push and what follows it, or the park or hold that takes their place. */
    public Step publish(Candidate candidate, Step afterwards) {
        if (pass.state().holds(Keys.PUSHED, candidate.commit())
                && openPull()
                        .filter(pull -> pull.head().equals(candidate.commit()))
                        .isPresent()) {
            return unproved(candidate)
                    .orElseGet(() -> Step.none().pin(candidate.bookkeeping()).then(afterwards));
        }
        return unproved(candidate)
                .orElseGet(() -> new SizeGate(pass)
                        .admit(
                                candidate,
                                exemption -> push(candidate)
                                        .pin(candidate.bookkeeping())
                                        .then(exemption)
                                        .then(afterwards)));
    }

    /** For a plan, and for a commit that an operator has let through. */
    public Step publishUnmeasured(Candidate candidate, Step afterwards) {
        return unproved(candidate)
                .orElseGet(() -> push(candidate).pin(candidate.bookkeeping()).then(afterwards));
    }

    private Optional<Step> unproved(Candidate candidate) {
        if (pass.state().damaged(Keys.PULL)) {
            return Optional.of(
                    pass.parks()
                            .park(
                                    Park.LATE_MEASUREMENT_FAILED,
                                    "`" + Keys.PULL
                                            + "` in my pinned comment is no pull request's number, so I pushed nothing. Repair it."));
        }
        var worktree = pass.checkouts().open();
        var changes = worktree.changes();
        if (!worktree.head().equals(candidate.checkout()) || !changes.isEmpty() || worktree.rebasing()) {
            return Optional.of(pass.parks()
                    .park(
                            Park.LATE_CANDIDATE_MOVED,
                            Text.paragraphs(
                                    "I was about to push %s, but the checkout is no longer clean on it, so nothing was pushed."
                                            .formatted(candidate.checkout()),
                                    pass.quoting().paths(changes))));
        }
        if (openPull().isPresent()
                && !pass.pull().head().equals(candidate.builtOn())
                && !pass.history().contains(candidate.commit(), pass.checkouts().pullHead())) {
            return Optional.of(
                    pass.parks()
                            .park(
                                    candidate.refusal(),
                                    "Someone pushed %s to #%d while I was working, so I did not push %s over it. Both are safe."
                                            .formatted(
                                                    pass.pull().head(),
                                                    pass.pull().number(),
                                                    candidate.commit()),
                                    "Reply here, for example with \"rebase onto my commit\", and the developer will bring the two together."));
        }
        return Optional.empty();
    }

    private Step push(Candidate candidate) {
        var lease = pass.findPull()
                .map(PullRequest::head)
                .or(() -> pass.state().get(Keys.PUSHED))
                .orElse("");
        var push = new Push(
                pass.branch(),
                candidate.commit(),
                lease,
                candidate.checkout(),
                openPull().map(PullRequest::number).orElse(0),
                candidate.refusal());
        return Step.none().then(candidate.onApproval() ? Provided.unchanged(pass, push) : push);
    }

    private Optional<PullRequest> openPull() {
        return pass.findPull().filter(PullRequest::open);
    }
}
