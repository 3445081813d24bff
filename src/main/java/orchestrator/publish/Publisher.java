package orchestrator.publish;

import java.util.Optional;
import java.util.function.UnaryOperator;
import orchestrator.config.Setting;
import orchestrator.engine.Branch;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.github.PullRequest;
import orchestrator.state.Label;
import orchestrator.state.Park;
import orchestrator.text.Text;

/** Every push of every stage: the checkout is proved, the gate is asked, and the push is leased. */
public record Publisher(View view, Gate gate) {
    /** What decides whether a change is small enough. */
    public interface Gate {
        /** The push, given what is to be recorded once it has landed; or the hold or park that takes its place. */
        Step admit(Candidate candidate, UnaryOperator<Step> push);

        /** Parks on a candidate that cannot be measured as it stands. Nothing is pushed or discarded. */
        Step refuse(String notice, String wayOut);
    }

    /** The push and what follows it, or the park or hold that takes their place. */
    public Step publish(Candidate candidate, Step afterwards) {
        var obstacle = damagedRecord(candidate)
                .or(() -> movedCheckout(candidate))
                .or(() -> movedRemote(candidate))
                .or(() -> new PeoplesCommits(view).refuseLoss(candidate))
                .or(() -> new ForkPoint(view).refuseReturn(candidate));
        UnaryOperator<Step> push = admitted ->
                push(candidate).then(admitted).then(lastLook(candidate)).then(afterwards);
        boolean measured = candidate.kind() != Candidate.Kind.PLAN && candidate.kind() != Candidate.Kind.AUTHORIZED;
        return obstacle.orElseGet(() -> measured
                ? pushedBefore(candidate, afterwards).orElseGet(() -> gate.admit(candidate, push))
                : push.apply(Step.none()));
    }

    /** The other kinds are followed by a check of their own. */
    private static Step lastLook(Candidate candidate) {
        return switch (candidate.kind()) {
            case WORK -> Step.of(new ProveCheckout(candidate.commit(), Park.LATE_CANDIDATE_MOVED));
            case AUTHORIZED ->
                Step.of(new ProveCheckout(candidate.commit(), candidate.kind().refusal()));
            default -> Step.none();
        };
    }

    private Optional<Step> damagedRecord(Candidate candidate) {
        return Branch.damagedPull(view)
                .map(key -> refuse(
                        candidate,
                        "`" + key + "` in my pinned comment is no pull request's number, so I pushed nothing.",
                        "Repair it, and reply `/orchestrator continue`."));
    }

    private Step refuse(Candidate candidate, String notice, String wayOut) {
        return keepWaiting(candidate).then(gate.refuse(notice, wayOut));
    }

    private Optional<Step> movedCheckout(Candidate candidate) {
        var checkout = view.git().open();
        var changes = checkout.changes();
        if (checkout.head().equals(candidate.checkout()) && changes.isEmpty() && !checkout.rebasing()) {
            return Optional.empty();
        }
        var notice = Text.paragraphs(
                "I was about to push %s, but the checkout is no longer clean on it, so nothing was pushed."
                        .formatted(candidate.checkout()),
                view.quoting().paths(changes));
        if (candidate.kind() == Candidate.Kind.REBASE) {
            return Optional.of(
                    Step.park(changes.isEmpty() ? candidate.kind().refusal() : Park.AUTO_BASE_REBASE_DIRTY, notice));
        }
        return Optional.of(
                view.label().filter(Label::published).isPresent()
                        ? gate.refuse(notice, "Put it back and I will carry on, or reply with guidance.")
                        : keepWaiting(candidate).then(Step.park(Park.LATE_CANDIDATE_MOVED, notice)));
    }

    private Optional<Step> movedRemote(Candidate candidate) {
        if (view.openPull().isEmpty() || view.pull().head().equals(candidate.builtOn())) {
            return Optional.empty();
        }
        boolean work = candidate.kind() == Candidate.Kind.WORK;
        // A head that moved under a run was rewound or pushed past the size gate, even if the candidate contains it.
        boolean underTheRun =
                work && view.finishedRun().isPresent() && !candidate.builtOn().isEmpty();
        if (!underTheRun
                && view.git().history().contains(candidate.commit(), view.git().pullHead())) {
            return Optional.empty();
        }
        var notice = "Someone pushed %s to #%d while I was working, so I did not push %s over it. Both are safe."
                .formatted(view.pull().head(), view.pull().number(), candidate.commit());
        var wayOut =
                "Reply here, for example with \"rebase onto my commit\", and the developer will bring the two together.";
        return Optional.of(
                work && view.setting(Setting.DECOMPOSE)
                        ? gate.refuse(notice, wayOut)
                        : Step.park(candidate.kind().refusal(), notice, wayOut));
    }

    /** A first publication must come back to this very commit. */
    private Step keepWaiting(Candidate candidate) {
        return Step.of(WaitingPush.first(candidate.checkout()).onlyIf(view.wears(Label.IMPLEMENTING)));
    }

    /** A commit that we put on this pull request is not measured again, and never earns a second pull request. */
    private Optional<Step> pushedBefore(Candidate candidate, Step afterwards) {
        var branch = Branch.of(view);
        if (!branch.wePushed(candidate.commit())) {
            return Optional.empty();
        }
        if (Branch.damagedPush(view).isEmpty()
                && view.openPull()
                        .filter(pull -> pull.head().equals(candidate.commit())
                                && branch.pushedTo().orElse(pull.number()) == pull.number())
                        .isPresent()) {
            // The push moves nothing, and its lease proves that the branch is still there.
            return Optional.of(push(candidate).then(afterwards));
        }
        return branch.pushedTo()
                .filter(any -> view.wears(Label.IMPLEMENTING))
                .map(
                        number -> refuse(
                                candidate,
                                "I pushed %s to #%d, which is no longer this issue's open pull request at that commit."
                                        .formatted(candidate.commit(), number),
                                "Put that right and reply `/orchestrator continue`, or reply with guidance for the developer."));
    }

    private Step push(Candidate candidate) {
        var lease = view.findPull()
                .map(PullRequest::head)
                .or(Branch.of(view)::pushed)
                .orElse("");
        var push = new Push(
                view.git().branch(),
                candidate.commit(),
                lease,
                candidate.checkout(),
                view.openPull().map(PullRequest::number).orElse(0),
                candidate.kind());
        return Step.of(candidate.condition().apply(push))
                .onceLanded(
                        new ForkPoint(view).noting(candidate),
                        new PeoplesCommits(view).squashedBy(candidate),
                        candidate.bookkeeping());
    }
}
