package orchestrator.stage.validating;

import static java.util.stream.Collectors.joining;

import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import orchestrator.agent.Ending;
import orchestrator.config.Setting;
import orchestrator.event.Event;
import orchestrator.state.Evidence;
import orchestrator.state.Keys;
import orchestrator.state.Park;
import orchestrator.state.PinnedCodec;
import orchestrator.state.PinnedState;
import orchestrator.state.PostedReport;
import orchestrator.state.Subject;
import orchestrator.state.Verdict;
import orchestrator.text.Text;
import orchestrator.workflow.FixRound;
import orchestrator.workflow.Launch;
import orchestrator.workflow.Pass;
import orchestrator.workflow.Run;
import orchestrator.workflow.Seat;
import orchestrator.workflow.Step;
import orchestrator.workflow.Task;
import orchestrator.workflow.conversation.Quoted;
import orchestrator.workflow.effect.PublishEvidence;
import orchestrator.workflow.reply.Declaration;
import orchestrator.workflow.reply.OneLiners;
import orchestrator.workflow.report.Approval;
import orchestrator.workflow.report.ArtifactComment;

/** One round: a fresh reviewer, the evidence that it declares, and its findings. */
record Reviewing(Pass pass) {
    private static final int MAX_FINDINGS = 40_000;
    private static final int MIN_FINDINGS = 500;
    private static final int ROOM_FOR_LATER_WRITES = 6000;
    private static final Pattern RESET =
            Pattern.compile("(?i)(?:try again at|resets(?: at)?) (.{1,100}?)(?:\\.\\s|\\.?$|\\n)");

    Step start() {
        return pass.developer().parkIfUntidy(Park.UNTIDY_RUN).orElseGet(() -> {
            var report = pass.state().get(Keys.REPORT).orElseThrow();
            var subject = new Subject(
                    pass.pull().number(),
                    pass.pull().head(),
                    pass.conversation().requirements().hash(),
                    report.revision(),
                    report.content());
            pass.state().set(Keys.REVIEW_SUBJECT, subject);
            return Step.none()
                    .launch(Launch.fresh(
                            Task.REVIEW, prompt(subject, report), new Quoted(Map.of(), subject.requirements())));
        });
    }

    Step after(Run run) {
        var state = pass.state();
        var subject = state.get(Keys.REVIEW_SUBJECT).orElseThrow();
        state.set(Keys.RETURNED_SUBJECT, subject);
        if (run.committed()) {
            pass.checkouts().open().move(run.headAfter(), run.headBefore());
            return pass.parks()
                    .park(
                            Park.REVIEWER_UNVERIFIED,
                            "The reviewer must not commit, but it made " + run.headAfter()
                                    + ". I took that off the branch and ignored its verdict.");
        }
        if (run.ended(Ending.TIMED_OUT)) {
            return pass.parks().park(Park.REVIEWER_TIMEOUT, run.trouble(pass));
        }
        if (run.ended(Ending.OUT_OF_QUOTA)) {
            return pass.parks().park(Park.REVIEWER_USAGE_LIMIT, Text.paragraphs(run.trouble(pass), reset(run)));
        }
        var judgement = OneLiners.verdict(run.outcome().reply());
        // Said now: the step may go on to a squash, and the verdict was given whatever becomes of that.
        pass.emit(new Event.ReviewVerdict(
                judgement.map(found -> Text.lower(found.kind().name())).orElse("unknown"),
                state.count(Keys.REVIEW_ROUND),
                subject.pr(),
                run.outcome().session()));
        if (judgement.isEmpty()) {
            return noVerdict(run);
        }
        return pass.reports().stillIs(subject)
                ? record(subject, judgement.get(), Declaration.of(run.outcome()))
                : Step.none().goOn(pass);
    }

    /** Acts on a pinned verdict, with no new reviewer. */
    Step finish(Verdict verdict) {
        if (!pass.evidence().stands(verdict) || new FixRound(pass).begun(verdict)) {
            drop(pass.state());
            return Step.none().goOn(pass);
        }
        return verdict.verdict() == Verdict.Kind.APPROVED
                ? new Approving(pass).approve(verdict, pass.evidence().claimedBy(verdict))
                : new ChangeRequest(pass, verdict).handOver();
    }

    /** Forgets a verdict that was overtaken, and the approval that it may have begun. */
    static void drop(PinnedState state) {
        state.get(Keys.VERDICT)
                .filter(verdict ->
                        verdict.verdict() == Verdict.Kind.APPROVED && state.holds(Keys.APPROVED, verdict.subject()))
                .ifPresent(verdict -> Approval.withdraw(state));
        state.clear(Keys.VERDICT);
    }

    private Step noVerdict(Run run) {
        if (run.spoke() || run.outcome().completed()) {
            var words = run.spoke() ? pass.quoting().words(run.outcome().reply()) : run.trouble(pass);
            return pass.parks().park(Park.REVIEWER_NO_VERDICT, "The reviewer gave no verdict:\n\n" + words);
        }
        if (run.ended(Ending.SIGNED_OUT)) {
            pass.state().set(Keys.NEEDS_SIGN_IN, true);
            return pass.parks().park(Park.REVIEWER_FAILED, run.trouble(pass), "Then reply `/orchestrator continue`.");
        }
        return pass.parks().park(Park.REVIEWER_FAILED, run.trouble(pass));
    }

    private String reset(Run run) {
        var time = RESET.matcher(run.outcome().failure());
        return time.find()
                ? "The provider says that the limit resets at "
                        + pass.quoting().code(time.group(1).strip()) + ", in this host's time."
                : "The provider gave no time for the reset.";
    }

    /** Pins the verdict and posts its evidence. An approval with no commands to wait for goes on in the same step. */
    private Step record(Subject subject, OneLiners.Judgement judgement, Declaration declaration) {
        var file = pass.evidence();
        Optional<Evidence> evidence = Optional.empty();
        var lacking = declaration instanceof Declaration.Unusable unusable
                ? unusable.why()
                : "its verification is of another commit or older evidence, or cannot be posted";
        if (declaration instanceof Declaration.Executed executed && executed.ranOn(subject.sha())) {
            evidence = file.mint(subject, subject.sha(), Evidence.Source.REVIEWER_REPORTED, executed.commands(), null);
        } else if (declaration instanceof Declaration.Reused reused) {
            evidence = file.of(subject).filter(current -> reused.digest().equals(current.content()));
        }
        boolean approved = judgement.kind() == Verdict.Kind.APPROVED;
        if (approved && evidence.isEmpty()) {
            return new Approving(pass).unverified(lacking);
        }
        boolean fresh = declaration instanceof Declaration.Executed;
        var claim = evidence.map(
                found -> file.claim(found, fresh ? Verdict.Claim.Use.PUBLISHED : Verdict.Claim.Use.REUSED));
        var findings = approved ? "" : Declaration.findings(judgement.findings());
        for (int most = MAX_FINDINGS; most >= MIN_FINDINGS; most /= 2) {
            var verdict = new Verdict(
                    pass.state().count(Keys.REVIEW_ROUND),
                    judgement.kind(),
                    subject,
                    Text.cut(findings, most),
                    claim.orElse(null),
                    null,
                    null);
            pass.state().set(Keys.VERDICT, verdict);
            if (PinnedCodec.render(pass.state()).length() + ROOM_FOR_LATER_WRITES <= PinnedCodec.LIMIT) {
                var posted = evidence.filter(found -> fresh)
                        .map(found -> Step.none().then(new PublishEvidence(found)))
                        .orElse(Step.none());
                return approved && pass.setting(Setting.VERIFY_COMMANDS).isEmpty()
                        ? posted.then(new Approving(pass).approve(verdict, evidence))
                        : posted.again();
            }
        }
        pass.state().clear(Keys.VERDICT);
        return pass.parks()
                .park(
                        Park.REVIEWER_UNRECORDED,
                        "The reviewer's verdict does not fit my pinned comment, so nothing was published. Make room in that comment first.");
    }

    private String prompt(Subject subject, PostedReport report) {
        var prompts = pass.prompts();
        var commands = pass.setting(Setting.VERIFY_COMMANDS);
        var evidence = pass.evidence()
                .of(subject)
                .map(ArtifactComment::new)
                .map(artifact -> prompts.render(
                        "parts/evidence",
                        Map.of(
                                "digest", artifact.digest(),
                                "result",
                                        Evidence.Ran.allPassed(
                                                        artifact.evidence().ran())
                                                ? "passed"
                                                : "did not pass",
                                "transcript", Text.blockquote(artifact.text()))));
        return prompts.render(
                "review",
                Map.of(
                        "developer", Seat.DEVELOPER.spec(pass).backend(),
                        "head", subject.sha(),
                        "report_revision", report.revision(),
                        "report_place",
                                "pull request #" + report.pr()
                                        + (report.locationComment() == null
                                                ? ""
                                                : ", comment " + report.locationComment()),
                        "report_requirements", report.requirements(),
                        "report", Text.blockquote(pass.reports().text().orElseThrow()),
                        "evidence", evidence.orElseGet(() -> prompts.render("parts/no-evidence")),
                        "checks",
                                commands.isEmpty()
                                        ? prompts.render("parts/no-verify-commands")
                                        : prompts.render(
                                                "parts/verify-commands",
                                                Map.of(
                                                        "commands",
                                                        commands.stream()
                                                                .map(command -> "    " + command)
                                                                .collect(joining("\n"))))));
    }
}
