package orchestrator.stage.fixing;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import orchestrator.github.Check;
import orchestrator.state.Keys;
import orchestrator.state.Markers;
import orchestrator.text.Text;
import orchestrator.workflow.FixRound;
import orchestrator.workflow.Pass;
import orchestrator.workflow.Seat;
import orchestrator.workflow.Step;
import orchestrator.workflow.Task;
import orchestrator.workflow.conversation.Input;
import orchestrator.workflow.conversation.Quoted;

/** The three things that a fix can be for, each as a run of the developer. */
record FixRequests(Pass pass) {
    private static final int MAX_CHECKS = 5;
    private static final int MAX_PART = 6000;

    Step findings(String findings) {
        return pass.developer()
                .resume(Task.FINDINGS, "fix", Map.of("findings", Text.blockquote(findings)), Quoted.NOTHING);
    }

    Step feedback(Input input) {
        new FixRound(pass).remember(input.words());
        return feedback(input.text(), input.quoted());
    }

    /** Empty when no check is left to fix. */
    Optional<Step> failedChecks() {
        return checksText()
                .map(text -> pass.developer().resume(Task.CHECKS, "checks", Map.of("checks", text), Quoted.NOTHING));
    }

    /** The round's whole request again, with any new words, for a new session. Empty when it can't be rebuilt. */
    Optional<Step> replay(Input input) {
        var round = new FixRound(pass);
        round.remember(input.words());
        var findings = pass.thread(pass.pull().number()).stream()
                .filter(comment -> pass.state().holds(Keys.FIX_FINDINGS, comment.id()))
                .map(comment -> Markers.stripped(comment.body()))
                .findFirst();
        var request = Text.paragraphs(findings.orElse(""), checksText().orElse(""), Input.text(round.batch()));
        if (request.isEmpty()) {
            return Optional.empty();
        }
        Seat.DEVELOPER.dropSession(pass);
        return Optional.of(feedback(request, input.quoted()));
    }

    /** Reading feedback settles the requirements, so an edit made meanwhile must be shown with it. */
    private Step feedback(String comments, Quoted quoted) {
        boolean edited = pass.state()
                .get(Keys.REQUIREMENTS)
                .filter(pass.conversation().requirements()::editedSince)
                .isPresent();
        return pass.developer()
                .resume(
                        Task.FEEDBACK,
                        "feedback",
                        Map.of(
                                "comments",
                                Text.blockquote(comments),
                                "edit",
                                edited ? pass.prompts().render("parts/edited") : ""),
                        quoted);
    }

    private Optional<String> checksText() {
        var wanted = pass.state().list(Keys.FIX_CHECKS);
        var checks = pass.project().github().checks();
        var failed = wanted.isEmpty()
                ? List.<Check>of()
                : checks.of(pass.pull().head()).checks().stream()
                        .filter(check -> check.state() == Check.State.FAILED && wanted.contains(check.name()))
                        .toList();
        var secrets = pass.quoting().secrets();
        var detailed = failed.stream()
                .limit(MAX_CHECKS)
                .map(check -> Text.codeBlock(Text.paragraphs(
                        "Check: " + Text.head(check.name(), 200),
                        Text.cut(secrets.redact(check.summary()), MAX_PART),
                        Text.cut(secrets.redact(String.join("\n", checks.annotations(check))), MAX_PART),
                        Text.tail(secrets.redact(checks.log(check)), MAX_PART))));
        var named = failed.stream()
                .skip(MAX_CHECKS)
                .map(check -> "Also failing: " + Text.code(Text.head(check.name(), 200)));
        return Optional.of(Stream.concat(detailed, named).collect(joining("\n\n")))
                .filter(text -> !text.isEmpty());
    }
}
