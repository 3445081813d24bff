package orchestrator.stage.validating;

import static java.util.stream.Collectors.joining;

import java.util.Map;
import orchestrator.config.Setting;
import orchestrator.conversation.Conversation;
import orchestrator.engine.View;
import orchestrator.reply.Ran;
import orchestrator.review.ArtifactComment;
import orchestrator.review.EvidenceFile;
import orchestrator.review.PostedReport;
import orchestrator.review.Reports;
import orchestrator.review.Subject;
import orchestrator.run.Prompts;
import orchestrator.run.Seat;
import orchestrator.text.Text;

/** What a reviewer is told. */
record ReviewPrompt(View view) {
    String of(Subject subject, PostedReport report) {
        var prompts = new Prompts(view);
        var commands = view.setting(Setting.VERIFY_COMMANDS);
        var feedback = new Conversation(view).feedbackHad();
        var evidence = new EvidenceFile(view)
                .of(subject)
                .map(ArtifactComment::new)
                .map(artifact -> prompts.render(
                        "parts/evidence",
                        Map.of(
                                "digest", artifact.digest(),
                                "result", Ran.allPassed(artifact.evidence().ran()) ? "passed" : "did not pass",
                                "transcript", Text.blockquote(artifact.text()))));
        return prompts.render(
                "review",
                Map.of(
                        "developer", Seat.DEVELOPER.spec(view).backend(),
                        "head", subject.sha(),
                        "report_revision", report.revision(),
                        "feedback",
                                feedback.isEmpty()
                                        ? ""
                                        : prompts.render(
                                                "parts/feedback-had", Map.of("comments", Text.blockquote(feedback))),
                        "report", Text.blockquote(new Reports(view).text().orElseThrow()),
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
