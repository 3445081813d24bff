package orchestrator.stage.validating;

import java.util.Optional;
import java.util.stream.IntStream;
import orchestrator.agent.Ending;
import orchestrator.conversation.Conversation;
import orchestrator.conversation.Quoted;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.event.Event;
import orchestrator.publish.MoveCheckout;
import orchestrator.reply.Declaration;
import orchestrator.reply.OneLiners;
import orchestrator.reply.VerdictKind;
import orchestrator.review.Evidence;
import orchestrator.review.EvidenceFile;
import orchestrator.review.PublishEvidence;
import orchestrator.review.ReportState;
import orchestrator.review.ReviewState;
import orchestrator.review.Subject;
import orchestrator.review.Verdict;
import orchestrator.run.Developer;
import orchestrator.run.Launch;
import orchestrator.run.Run;
import orchestrator.run.Slip;
import orchestrator.run.Task;
import orchestrator.state.Park;
import orchestrator.text.Text;

/** One round: a fresh reviewer, the evidence that it declares, and its findings. */
record Reviewing(View view) {
    private static final int MAX_FINDINGS = 40_000;
    private static final int MIN_FINDINGS = 500;
    private static final int ROOM_FOR_LATER_WRITES = 6000;

    /** The report is sound by now, so no rewrite is left that lacks one. */
    Step start() {
        var report = ReportState.of(view).posted().orElseThrow();
        var subject = new Subject(
                view.pull().number(),
                view.pull().head(),
                new Conversation(view).requirements().hash(),
                report.revision(),
                report.content());
        return Step.of(ReportState.rewrittenAs(Optional.empty()))
                .then(new Developer(view)
                        .parkIfUntidy(Park.UNTIDY_RUN)
                        .orElseGet(() -> Step.start(Launch.fresh(
                                        Task.REVIEW,
                                        new ReviewPrompt(view).of(subject, report),
                                        Quoted.ofRequirements(subject.requirements())))
                                .with(ReviewState.startedOn(subject))));
    }

    Step after(Run run) {
        var subject = ReviewState.of(view).started().orElseThrow();
        return view.after(ReviewState.returnedFrom(subject), next -> new Reviewing(next).judge(run, subject));
    }

    /** Acts on a pinned verdict, with no new reviewer. */
    Step actOn(Verdict verdict) {
        var file = new EvidenceFile(view);
        if (!file.stands(verdict) || verdict.begun(view)) {
            return Step.of(ReviewState.verdictDropped()).continueSoon();
        }
        return verdict.approves()
                ? new Approving(view).approve(verdict, file.claimedBy(verdict))
                : new ChangeRequest(view, verdict).handOver();
    }

    private Step judge(Run run, Subject subject) {
        if (run.committed()) {
            return Step.of(new MoveCheckout(run.headAfter(), run.headBefore()))
                    .then(Step.park(
                            Park.REVIEWER_UNVERIFIED,
                            "The reviewer must not commit, but it made " + run.headAfter()
                                    + ". I took that off the branch and ignored its verdict."));
        }
        if (run.ended(Ending.TIMED_OUT)) {
            return Step.park(Park.REVIEWER_TIMEOUT, run.trouble(view));
        }

        var judgement = OneLiners.verdict(run.outcome().reply());
        return judgement
                .map(given -> subject.unmoved(view)
                        ? record(subject, given, Declaration.of(run.outcome()))
                        : Step.none().continueSoon())
                .orElseGet(() -> noVerdict(run))
                .emitAtOnce(new Event.ReviewVerdict(
                        judgement.map(given -> Text.lower(given.kind().name())).orElse("unknown"),
                        ReviewState.of(view).round(),
                        subject.pr(),
                        run.outcome().session()));
    }

    private Step noVerdict(Run run) {
        if (run.spoke() || run.outcome().completed()) {
            return Step.park(
                            Park.REVIEWER_NO_VERDICT,
                            "The reviewer gave no verdict:\n\n" + run.words(view),
                            "Reply `/orchestrator continue` for a new review, or tell the developer what to change.")
                    .then(
                            Slip.of(
                                    "Your reply has no verdict. Its last line must be `VERDICT: APPROVED` or `VERDICT: CHANGES_REQUESTED`, outside any quote or code block. Give your findings and your declaration again above it."));
        }
        return Step.park(Park.REVIEWER_FAILED, run.trouble(view));
    }

    /** Pins the verdict and posts its evidence. An approval goes on in the same step. */
    private Step record(Subject subject, OneLiners.Judgement judgement, Declaration declaration) {
        var evidence = evidence(subject, declaration);
        boolean approved = judgement.kind() == VerdictKind.APPROVED;
        if (approved && evidence.isEmpty()) {
            var why = declaration instanceof Declaration.Unusable unusable
                    ? unusable.why()
                    : "its verification is of another commit or older evidence, or cannot be posted";
            return new Approving(view).unverified(why).then(slipOfEvidence(subject, why));
        }
        boolean fresh = declaration instanceof Declaration.Executed;
        var claim = evidence.map(found ->
                new EvidenceFile(view).claim(found, fresh ? Verdict.Claim.Use.PUBLISHED : Verdict.Claim.Use.REUSED));
        var findings = approved ? "" : Declaration.findings(judgement.findings());
        var posted =
                Step.of(evidence.filter(found -> fresh).stream().map(found -> Step.of(new PublishEvidence(found))));
        return IntStream.iterate(MAX_FINDINGS, most -> most >= MIN_FINDINGS, most -> most / 2)
                .mapToObj(most -> new Verdict(
                        ReviewState.of(view).round(),
                        judgement.kind(),
                        subject,
                        Text.cut(findings, most),
                        claim.orElse(null),
                        null,
                        null))
                .filter(verdict ->
                        ReviewState.decided(verdict).apply(view.state()).excess(ROOM_FOR_LATER_WRITES) <= 0)
                .findFirst()
                .map(verdict -> view.after(
                        posted.with(ReviewState.decided(verdict)),
                        next -> approved
                                ? new Approving(next)
                                        .approve(verdict, evidence)
                                        .then(claim.filter(made -> made.passed() && !made.covers())
                                                .map(
                                                        made -> slipOfEvidence(
                                                                subject,
                                                                "it does not list each required check exactly as the task gave it"))
                                                .orElse(Step.none()))
                                : Step.none().continueNow()))
                .orElseGet(() -> Step.park(
                                Park.REVIEWER_UNRECORDED,
                                "The reviewer's verdict does not fit my pinned comment, so nothing was published. Make room in that comment first.")
                        .with(ReviewState.verdictSpent()));
    }

    private static Step slipOfEvidence(Subject subject, String why) {
        return Slip.of(
                "Your review approves, but %s. Declare what you really ran, from `VERIFICATION: RUN %s` to `VERIFICATION: END`, with a `COMMAND:` and an `EXIT:` line for each command, and then give your verdict."
                        .formatted(why, subject.sha()));
    }

    private Optional<Evidence> evidence(Subject subject, Declaration declaration) {
        var file = new EvidenceFile(view);
        if (declaration instanceof Declaration.Executed executed && executed.ranOn(subject.sha())) {
            return file.reported(subject, executed.commands());
        }
        return declaration instanceof Declaration.Reused reused
                ? file.of(subject).filter(current -> reused.digest().equals(current.content()))
                : Optional.empty();
    }
}
