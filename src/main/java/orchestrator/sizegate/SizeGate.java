package orchestrator.sizegate;

import java.util.Optional;
import java.util.function.UnaryOperator;
import orchestrator.config.Setting;
import orchestrator.conversation.Conversation;
import orchestrator.conversation.IssueText;
import orchestrator.conversation.ReadState;
import orchestrator.conversation.Surface;
import orchestrator.engine.Branch;
import orchestrator.engine.Journal;
import orchestrator.engine.Parking;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.event.LateEvent;
import orchestrator.github.Comment;
import orchestrator.github.PullRequest;
import orchestrator.publish.Candidate;
import orchestrator.publish.MoveCheckout;
import orchestrator.publish.Publisher;
import orchestrator.publish.WaitingPush;
import orchestrator.review.ReviewState;
import orchestrator.run.Run;
import orchestrator.split.Descent;
import orchestrator.state.Change;
import orchestrator.state.Label;
import orchestrator.state.Markers;
import orchestrator.state.Park;
import orchestrator.text.Text;
import org.jspecify.annotations.Nullable;

/** No pull request grows past MAX_ADDED_LINES unless an operator agrees. A count that can't be taken is never small. */
public record SizeGate(View view) implements Publisher.Gate {
    /** The push and what follows it, or the park or hold that takes their place. */
    public Step publish(Candidate candidate, Step afterwards) {
        return new Publisher(view, this).publish(candidate, afterwards);
    }

    @Override
    public Step admit(Candidate candidate, UnaryOperator<Step> push) {
        var gate = GateState.of(view);
        var commit = candidate.commit();
        var damage =
                Branch.damagedPush(view).or(() -> gate.missingKey(view.number()).filter(key -> gate.isAbout(commit)));
        if (damage.isPresent()) {
            return refuse(
                    "`%s` in my pinned comment cannot be used, so I have not pushed %s."
                            .formatted(damage.get(), commit),
                    "Restore it from that comment's edit history and reply `/orchestrator continue`, or reply with guidance.");
        }
        var counted = Step.of(Parking.liftedFrom(Park.LATE_MEASUREMENT_FAILED));
        var exemption = new Exemption(view);
        var transfer = exemption.transferTo(candidate);
        if (transfer.isPresent()
                || exemption.covers(commit)
                || passedBefore(commit)
                || (!gate.isAbout(commit) && !view.setting(Setting.DECOMPOSE))) {
            return counted.with(GateState.cycleRetired())
                    .then(transfer.map(moved ->
                                    push.apply(Step.none().onceLanded(moved)).then(new ReportTransfer()))
                            .orElseGet(() -> push.apply(Step.none())));
        }
        return new Count(view, candidate).take(measured -> counted.then(judge(candidate, measured, push)));
    }

    @Override
    public Step refuse(String notice, String wayOut) {
        // A retry would no longer know what the run was built on.
        var moved = view.finishedRun()
                .map(View.FinishedRun::builtOn)
                .filter(builtOn -> !builtOn.isEmpty())
                .flatMap(builtOn -> view.findPull().map(PullRequest::head).filter(head -> !head.equals(builtOn)));
        return Step.parkOnce(Park.LATE_MEASUREMENT_FAILED, notice, wayOut)
                .with(GateState.bypassedBy(moved).onlyIf(moved.isPresent()))
                .emit(failure(null, null));
    }

    /** The park for a run whose commit is on the pull request already, where no count let it through. */
    public Optional<Step> refuseIfBypassed(Run run, String builtOn) {
        var head = view.pull().head();
        if (!run.committed()
                || !head.equals(run.headAfter())
                || head.equals(builtOn)
                || Branch.of(view).wePushed(head)) {
            return Optional.empty();
        }
        return Optional.of(refuse(
                        "#%d moved to the developer's commit %s during its run. I did not push it, so it has not been measured."
                                .formatted(view.pull().number(), head),
                        "Check who pushed it. Then reply `/orchestrator continue` to have it reviewed, or reply with guidance.")
                .with(GateState.bypassedBy(Optional.of(head))));
    }

    /** What a notice says about letting a commit through. */
    public static String howToAuthorize(String commit) {
        return "To publish it whole, reply with this line alone:\n\n`/orchestrator authorize-oversized %s`\n\nOr reply with guidance, and the developer will revise it."
                .formatted(commit);
    }

    /** What the whole pull request would add with this commit at its head. */
    public Measurement measure(String commit) {
        var base = view.git().base();
        return new Measurement(
                commit,
                base,
                view.setting(Setting.MAX_ADDED_LINES),
                view.git().changes(base, commit).addedLines());
    }

    /** The title, the body and the comments up to a watermark, as a cycle keeps them. */
    public Baseline baseline(long watermark) {
        var comments = new Conversation(view)
                .counted().stream()
                        .filter(comment -> comment.id() <= watermark)
                        .map(Comment::body)
                        .toList();
        return Baseline.of(new IssueText(view).title(), new IssueText(view).body(), comments, watermark);
    }

    /** Takes all that has been read as the new baseline. */
    public Change baselineRenewed() {
        return GateState.withBaseline(Optional.of(baseline(ReadState.of(view).upTo(Surface.ISSUE))));
    }

    Change begunFor(String commit) {
        return GateState.begun(cycleFor(commit), commit, view.setting(Setting.MAX_ADDED_LINES), publication());
    }

    LateEvent failure(@Nullable String step, @Nullable String detail) {
        var gate = GateState.of(view);
        return new LateEvent.LateFailure(
                GateEvents.facts(
                        cycleFor(gate.candidate().orElse("")),
                        gate.measurement(),
                        publication(),
                        Optional.of(CyclePhase.MEASURING)),
                "measurement_failed",
                step,
                detail);
    }

    /** The cycle and generation that a commit is in, or those that it would begin. */
    CycleId cycleFor(String commit) {
        var gate = GateState.of(view);
        var descent = Descent.of(view);
        return gate.idOf(view.number())
                .map(id -> gate.isAbout(commit) ? id : id.nextGeneration())
                .orElse(new CycleId(
                        gate.retired().orElse(0) + 1,
                        1,
                        descent.rootOr(view.number()),
                        view.number(),
                        descent.damaged() ? null : descent.depth()));
    }

    private Step judge(Candidate candidate, Measurement measured, UnaryOperator<Step> push) {
        var id = cycleFor(candidate.commit());
        var event = new LateEvent.LateMeasurement(
                GateEvents.facts(id, Optional.of(measured), publication(), Optional.of(CyclePhase.MEASURING)));
        if (!measured.oversized()) {
            return Step.of(GateState.passed(id)).then(push.apply(Step.none().emit(event)));
        }
        var exemption = ExemptionState.of(view);
        return (exemption.names(candidate.commit()) && exemption.authorization().isEmpty()
                        ? askOperator(measured)
                        : hold(candidate, measured))
                .emit(event);
    }

    /** An exemption is asked again each time, so a commit that passed on one does not count here. */
    private boolean passedBefore(String commit) {
        var waiting = WaitingPush.of(view);
        return waiting.is(commit)
                && waiting.lease().isPresent()
                && !ExemptionState.of(view).names(commit);
    }

    private Step askOperator(Measurement measured) {
        return Step.park(
                Park.LATE_UNAUTHORIZED_EXEMPTION,
                ":straight_ruler: %s adds %d lines and the limit is %d. The planner would not split it, and nobody has allowed it whole yet."
                        .formatted(measured.candidateSha(), measured.additions(), measured.threshold()),
                Text.paragraphs(
                        howToAuthorize(measured.candidateSha()),
                        Markers.of("unauthorized-exemption-parked:issue=%d:candidate=%s"
                                .formatted(view.number(), measured.candidateSha()))));
    }

    private Step hold(Candidate candidate, Measurement measured) {
        var where = publication()
                .map(over -> " #%d stays at %s.".formatted(over.publishedPrNumber(), over.publishedSha()))
                .orElse("");
        return Step.of(
                        begunFor(candidate.commit()),
                        ExemptionState.unauthorized(),
                        ReviewState.verdictSpent(),
                        GateState.measured(measured),
                        baselineRenewed(),
                        candidate.kind() == Candidate.Kind.REBASE
                                ? GateState.holdingRebase(candidate.commit())
                                : candidate.bookkeeping())
                .then(new MoveCheckout(candidate.checkout(), candidate.commit()))
                .then(Journal.progress(
                        view,
                        "The change adds %d lines and the limit is %d, so it was not pushed."
                                .formatted(measured.additions(), measured.threshold()),
                        Step.none()
                                .say(
                                        ":straight_ruler: With %s this change adds %d lines, and the limit is %d, so I have not pushed it.%s The planner will now see whether it can be split."
                                                .formatted(
                                                        candidate.commit(),
                                                        measured.additions(),
                                                        measured.threshold(),
                                                        where))))
                .moveTo(Label.DECOMPOSING);
    }

    private Optional<Publication> publication() {
        return view.label()
                .filter(Label::published)
                .flatMap(
                        stage -> view.findPull().map(pull -> new Publication(true, stage, pull.number(), pull.head())));
    }
}
