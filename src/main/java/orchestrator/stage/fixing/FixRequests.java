package orchestrator.stage.fixing;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import orchestrator.conversation.Conversation;
import orchestrator.conversation.Input;
import orchestrator.conversation.Quoted;
import orchestrator.conversation.Surface;
import orchestrator.delivery.Answering;
import orchestrator.engine.Checkouts;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.event.Wait;
import orchestrator.reply.Declaration;
import orchestrator.review.EvidenceFile;
import orchestrator.review.FixRound;
import orchestrator.review.PingState;
import orchestrator.review.ReportState;
import orchestrator.review.ReviewState;
import orchestrator.review.ShowVerifyResult;
import orchestrator.review.Verdict;
import orchestrator.review.VerifyState;
import orchestrator.run.Developer;
import orchestrator.run.Prompts;
import orchestrator.run.Seat;
import orchestrator.run.Session;
import orchestrator.run.Task;
import orchestrator.state.Markers;
import orchestrator.text.Text;

/** The things that a fix can be for, each as a run of the developer. */
record FixRequests(View view) {
    /** The reviewer's findings, while they still describe the pull request and no developer has left work on them. */
    Optional<Step> findings() {
        return ReviewState.of(view)
                .verdict()
                .filter(verdict -> !verdict.approves()
                        && new EvidenceFile(view).stands(verdict)
                        && view.git().position() == Checkouts.Position.LEVEL
                        && (!verdict.begun(view) || view.git().open().changes().isEmpty()))
                .map(this::findings);
    }

    Optional<Step> feedbackOnceQuiet(Input input) {
        return Optional.of(input)
                .filter(Input::hasWords)
                .map(words -> new Debounce(view, words)
                        .until()
                        .map(due -> Step.none().wakeAt(due).waitingFor("more feedback, or `/orchestrator continue`"))
                        .orElseGet(() -> feedback(words)));
    }

    Step feedback(Input input) {
        return feedback("", input.words(), input);
    }

    /** Empty when no check is left to fix, or a fix for them is waiting to be pushed. */
    Optional<Step> failedChecks() {
        return FixRound.of(view)
                .checks()
                .filter(names -> !view.git().position().unpushed())
                .flatMap(names -> new FailedChecks(view)
                        .text()
                        .map(text -> new Developer(view)
                                .resume(Task.CHECKS, "checks", Map.of("checks", text), Quoted.NOTHING)
                                .with(PingState.sentToDeveloper(names))));
    }

    /** The same for VERIFY_COMMANDS. */
    Optional<Step> failedVerifyCommand() {
        return verifyFailure()
                .filter(failure -> !view.git().position().unpushed())
                .map(failure -> new Developer(view)
                        .resume(Task.CHECKS, "verify", Map.of("failure", failure), Quoted.NOTHING)
                        .with(VerifyState.sentToDeveloper(view.pull().head())));
    }

    /** The round's whole request again, with any new words, for a new session. Empty when it can't be rebuilt. */
    Optional<Step> replay(Input input) {
        var round = FixRound.of(view);
        var findings = view.thread(view.pull().number()).stream()
                .filter(comment -> round.findings().equals(Optional.of(comment.id())))
                .map(comment -> Declaration.findings(Markers.stripped(comment.body())))
                .findFirst();
        var checks = new FailedChecks(view)
                .text()
                .map(text -> new Prompts(view).render("parts/failed-checks", Map.of("checks", text)));
        var verify = verifyFailure()
                .map(failure -> new Prompts(view).render("parts/failed-verify", Map.of("failure", failure)));
        var request = Text.paragraphs(findings.orElse(""), checks.orElse(""), verify.orElse(""));
        if (request.isEmpty() && round.comments(view).isEmpty()) {
            return Optional.empty();
        }
        var comments = FixRound.of(view.with(FixRound.answering(input.words()))).comments(view);
        return Optional.of(feedback(request, comments, input).with(Session.dropped(Seat.DEVELOPER)));
    }

    private Optional<String> verifyFailure() {
        return FixRound.of(view).verifyCommands()
                ? ShowVerifyResult.failure(view).map(Text::blockquote)
                : Optional.empty();
    }

    private Step findings(Verdict verdict) {
        var anchor = verdict.anchor();
        if (anchor == null || !FixRound.of(view).findings().orElse(anchor).equals(anchor)) {
            // A run that failed would be tried again on some other comment.
            var input = new Conversation(view).unread();
            return input.hasWords()
                    ? feedback(input)
                    : Step.none()
                            .waitingFor(Wait.forPerson(
                                    "a reply, since its record of the reviewer's comment is lost",
                                    "Reply with what the developer should fix."));
        }
        return new Developer(view)
                .resume(
                        Task.FINDINGS,
                        "fix",
                        Map.of("findings", Text.blockquote(Declaration.findings(verdict.feedback()))),
                        Quoted.NOTHING)
                .with(FixRound.findingsIn(anchor));
    }

    /** After this run the requirements count as seen, so an edit made meanwhile must be shown with the comments. */
    private Step feedback(String request, List<Input.Item> comments, Input input) {
        var conversation = new Conversation(view);
        var prompts = new Prompts(view);
        boolean outdated = ReportState.of(view)
                .posted()
                .filter(report -> conversation.requirements().editedSince(report.requirements()))
                .isPresent();
        // The pull request's watermark covers the issue's comments too, once they have been feedback.
        var quoted = input.quoted();
        var upTo = new HashMap<>(quoted.upTo());
        Optional.ofNullable(upTo.get(Surface.ISSUE)).ifPresent(id -> upTo.merge(Surface.PULL, id, Math::max));
        return new Developer(view)
                .resume(
                        Task.FEEDBACK,
                        "feedback",
                        Map.of(
                                "comments",
                                Text.blockquote(Text.paragraphs(request, Input.text(comments))),
                                "answers",
                                comments.isEmpty()
                                        ? ""
                                        : prompts.render(
                                                "parts/answers", Map.of("openers", Answering.openers(comments))),
                                "edit",
                                conversation.textEdited() ? prompts.render("parts/edited") : "",
                                "outdated",
                                outdated ? prompts.render("parts/outdated-report") : ""),
                        new Quoted(upTo, quoted.ids(), quoted.requirements()))
                .with(FixRound.answering(input.words()));
    }
}
