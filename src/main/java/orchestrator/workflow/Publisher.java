package orchestrator.workflow;

import java.util.Optional;
import orchestrator.config.Setting;
import orchestrator.github.PullRequest;
import orchestrator.state.Keys;
import orchestrator.state.Label;
import orchestrator.state.Park;
import orchestrator.state.late.Late;
import orchestrator.text.Text;
import orchestrator.workflow.effect.ProveCheckout;
import orchestrator.workflow.effect.Provided;
import orchestrator.workflow.effect.Push;
import orchestrator.workflow.late.SizeGate;

/** Every push of every stage: the checkout is proved, the size is measured, and the push is leased. */
public record Publisher(Pass pass) {
    /** The push and what follows it, or the park or hold that takes their place. */
    public Step publish(Candidate candidate, Step afterwards) {
        return unproved(candidate)
                .or(() -> pushedBefore(candidate, afterwards))
                .orElseGet(() -> new SizeGate(pass)
                        .admit(
                                candidate,
                                exemption -> push(candidate)
                                        .pin(candidate.bookkeeping())
                                        .then(exemption)
                                        .then(proof(candidate))
                                        .then(afterwards)));
    }

    /** For a plan, and for a commit that an operator has let through. */
    public Step publishUnmeasured(Candidate candidate, Step afterwards) {
        return unproved(candidate)
                .orElseGet(() -> push(candidate)
                        .pin(candidate.bookkeeping())
                        .then(proof(candidate))
                        .then(afterwards));
    }

    /** A first publication, a plan, a squash and an automatic rebase have their own last look. */
    private static Step proof(Candidate candidate) {
        return switch (candidate.refusal()) {
            case PUSH_FAILED -> Step.none().then(new ProveCheckout(candidate.commit(), Park.LATE_CANDIDATE_MOVED));
            case LATE_PR_UNRECONCILED -> Step.none().then(new ProveCheckout(candidate.commit(), candidate.refusal()));
            default -> Step.none();
        };
    }

    private Optional<Step> unproved(Candidate candidate) {
        return damagedRecord(candidate)
                .or(() -> movedCheckout(candidate))
                .or(() -> movedRemote(candidate))
                .or(() -> lostOrRevived(candidate));
    }

    private Optional<Step> lostOrRevived(Candidate candidate) {
        return new PeoplesCommits(pass).refuseLoss(candidate).or(() -> new ForkPoint(pass).refuseReturn(candidate));
    }

    private Optional<Step> damagedRecord(Candidate candidate) {
        if (!pass.state().damaged(Keys.PULL)) {
            return Optional.empty();
        }
        return Optional.of(refuse(
                candidate,
                "`" + Keys.PULL + "` in my pinned comment is no pull request's number, so I pushed nothing.",
                "Repair it, and reply `/orchestrator continue`."));
    }

    private Step refuse(Candidate candidate, String notice, String wayOut) {
        owePush(candidate);
        return new SizeGate(pass).refuse(notice, wayOut);
    }

    private Optional<Step> movedCheckout(Candidate candidate) {
        var worktree = pass.checkouts().open();
        var changes = worktree.changes();
        if (worktree.head().equals(candidate.checkout()) && changes.isEmpty() && !worktree.rebasing()) {
            return Optional.empty();
        }
        var notice = Text.paragraphs(
                "I was about to push %s, but the checkout is no longer clean on it, so nothing was pushed."
                        .formatted(candidate.checkout()),
                pass.quoting().paths(changes));
        if (candidate.refusal() == Park.AUTO_BASE_REBASE_PUSH_FAILED) {
            return Optional.of(
                    pass.parks().park(changes.isEmpty() ? candidate.refusal() : Park.AUTO_BASE_REBASE_DIRTY, notice));
        }
        owePush(candidate);
        return Optional.of(
                pass.label().filter(Label::published).isPresent()
                        ? new SizeGate(pass).refuse(notice, "Put it back and I will carry on, or reply with guidance.")
                        : pass.parks().park(Park.LATE_CANDIDATE_MOVED, notice));
    }

    private Optional<Step> movedRemote(Candidate candidate) {
        if (openPull().isEmpty() || pass.pull().head().equals(candidate.builtOn())) {
            return Optional.empty();
        }
        boolean ordinary = candidate.refusal() == Park.PUSH_FAILED;
        // A head that moved under a run was rewound or pushed past the size gate, even if the candidate contains it.
        boolean underTheRun = ordinary
                && pass.finishedRun().isPresent()
                && !candidate.builtOn().isEmpty();
        if (!underTheRun
                && pass.history().contains(candidate.commit(), pass.checkouts().pullHead())) {
            return Optional.empty();
        }
        var notice = "Someone pushed %s to #%d while I was working, so I did not push %s over it. Both are safe."
                .formatted(pass.pull().head(), pass.pull().number(), candidate.commit());
        var wayOut =
                "Reply here, for example with \"rebase onto my commit\", and the developer will bring the two together.";
        return Optional.of(
                ordinary && pass.setting(Setting.DECOMPOSE)
                        ? new SizeGate(pass).refuse(notice, wayOut)
                        : pass.parks().park(candidate.refusal(), notice, wayOut));
    }

    /** A first publication must come back to this very commit. */
    private void owePush(Candidate candidate) {
        if (pass.wears(Label.IMPLEMENTING)) {
            pass.state().set(Late.OWED_PUSH, candidate.checkout());
        }
    }

    /** A commit that we put on this pull request is not measured again, and never earns a second pull request. */
    private Optional<Step> pushedBefore(Candidate candidate, Step afterwards) {
        var state = pass.state();
        if (!state.holds(Keys.PUSHED, candidate.commit())) {
            return Optional.empty();
        }
        if (openPull()
                .filter(pull -> pull.head().equals(candidate.commit())
                        && (!state.has(Keys.PUSHED_TO) || state.holds(Keys.PUSHED_TO, pull.number())))
                .isPresent()) {
            // The push moves nothing, and its lease proves that the branch is still there.
            return Optional.of(push(candidate).pin(candidate.bookkeeping()).then(afterwards));
        }
        return state.get(Keys.PUSHED_TO)
                .filter(any -> pass.wears(Label.IMPLEMENTING))
                .map(
                        number -> refuse(
                                candidate,
                                "I pushed %s to #%d, which is no longer this issue's open pull request at that commit."
                                        .formatted(candidate.commit(), number),
                                "Put that right and reply `/orchestrator continue`, or reply with guidance for the developer."));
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
        return Step.none()
                .then(candidate.onApproval() ? Provided.unchanged(pass, push) : push)
                .pin(new ForkPoint(pass).noting(candidate));
    }

    private Optional<PullRequest> openPull() {
        return pass.findPull().filter(PullRequest::open);
    }
}
