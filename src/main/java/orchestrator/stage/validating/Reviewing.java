package orchestrator.stage.validating;

import static java.util.stream.Collectors.joining;

import java.util.Map;
import java.util.Optional;
import orchestrator.config.Setting;
import orchestrator.event.Event;
import orchestrator.state.Evidence;
import orchestrator.state.Keys;
import orchestrator.state.Label;
import orchestrator.state.Park;
import orchestrator.state.PinnedCodec;
import orchestrator.state.PostedReport;
import orchestrator.state.Subject;
import orchestrator.state.Verdict;
import orchestrator.text.Text;
import orchestrator.workflow.Launch;
import orchestrator.workflow.Pass;
import orchestrator.workflow.Run;
import orchestrator.workflow.Seat;
import orchestrator.workflow.Step;
import orchestrator.workflow.Task;
import orchestrator.workflow.conversation.Quoted;
import orchestrator.workflow.effect.PostComment;
import orchestrator.workflow.effect.PublishEvidence;
import orchestrator.workflow.reply.Declaration;
import orchestrator.workflow.reply.OneLiners;
import orchestrator.workflow.report.ArtifactComment;

/** One round: a fresh reviewer, the evidence that it declares, and its findings. */
record Reviewing(Pass pass) {
    private static final int MAX_FINDINGS = 40_000;
    private static final int MIN_FINDINGS = 500;
    private static final int ROOM_FOR_LATER_WRITES = 6000;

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
            return Step.none().launch(Launch.fresh(Task.REVIEW, prompt(subject, report), Quoted.NOTHING));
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
        if (!run.spoke()) {
            return failed(run);
        }
        var judgement = OneLiners.verdict(run.outcome().reply());
        var event = new Event.ReviewVerdict(
                judgement.map(found -> Text.lower(found.kind().name())).orElse("unknown"),
                state.count(Keys.REVIEW_ROUND),
                subject.pr(),
                run.outcome().session());
        if (judgement.isEmpty()) {
            return pass.parks()
                    .park(
                            Park.REVIEWER_NO_VERDICT,
                            "The reviewer gave no verdict:\n\n"
                                    + pass.quoting().words(run.outcome().reply()))
                    .emit(event);
        }
        return (stillIs(subject)
                        ? record(
                                subject,
                                judgement.get(),
                                Declaration.parse(run.outcome().reply()))
                        : Step.none().goOn(pass))
                .emit(event);
    }

    /** Whether nothing that a review was of has moved. */
    boolean stillIs(Subject subject) {
        return pass.state().holds(Keys.PULL, subject.pr())
                && pass.pull().head().equals(subject.sha())
                && pass.conversation().requirements().are(subject.requirements())
                && subject.covers(pass.state().get(Keys.REPORT))
                && pass.reports().text().isPresent();
    }

    Step requestChanges(Verdict verdict) {
        var text = ":eyes: %s review (round %d/%d) requested changes:\n\n%s"
                .formatted(
                        Seat.REVIEWER.spec(pass).backend(),
                        verdict.round() + 1,
                        pass.setting(Setting.MAX_REVIEW_ROUNDS),
                        pass.quoting().inert(verdict.feedback()));
        var findings = new PostComment(verdict.subject().pr(), text, verdict.receipt(), PostComment.Purpose.FINDINGS);
        pass.state().clear(Keys.FIX_ASKED_AT);
        return (findings.landed(pass) ? Step.none() : Step.none().then(findings))
                .moveTo(Label.FIXING)
                .again();
    }

    private Step failed(Run run) {
        var trouble = run.trouble(pass);
        return switch (run.outcome().ending()) {
            case TIMED_OUT -> pass.parks().park(Park.REVIEWER_TIMEOUT, trouble);
            case OUT_OF_QUOTA -> pass.parks().park(Park.REVIEWER_USAGE_LIMIT, trouble);
            case SIGNED_OUT -> {
                pass.state().set(Keys.NEEDS_SIGN_IN, true);
                yield pass.parks().park(Park.REVIEWER_FAILED, trouble, "Then reply `/orchestrator continue`.");
            }
            default -> pass.parks().park(Park.REVIEWER_FAILED, trouble);
        };
    }

    /** Pins the verdict and posts its evidence. The next step acts on it. */
    private Step record(Subject subject, OneLiners.Judgement judgement, Declaration declaration) {
        var file = pass.evidence();
        Optional<Evidence> evidence = Optional.empty();
        var lacking = declaration instanceof Declaration.Unusable unusable
                ? unusable.why()
                : "its verification is of another commit or older evidence, or cannot be posted";
        if (declaration instanceof Declaration.Executed executed
                && executed.commit().equals(subject.sha())) {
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
            pass.state()
                    .set(
                            Keys.VERDICT,
                            new Verdict(
                                    pass.state().count(Keys.REVIEW_ROUND),
                                    judgement.kind(),
                                    subject,
                                    Text.cut(findings, most),
                                    claim.orElse(null),
                                    null,
                                    null));
            if (PinnedCodec.render(pass.state()).length() + ROOM_FOR_LATER_WRITES <= PinnedCodec.LIMIT) {
                return evidence.filter(found -> fresh)
                        .map(found -> Step.none().then(new PublishEvidence(found)))
                        .orElse(Step.none())
                        .again();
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
