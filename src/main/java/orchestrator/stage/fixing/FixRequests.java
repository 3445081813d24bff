package orchestrator.stage.fixing;

import static java.util.stream.Collectors.joining;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import orchestrator.github.Check;
import orchestrator.state.Keys;
import orchestrator.state.Markers;
import orchestrator.state.Verdict;
import orchestrator.text.Text;
import orchestrator.workflow.Checkouts;
import orchestrator.workflow.FixRound;
import orchestrator.workflow.Pass;
import orchestrator.workflow.Seat;
import orchestrator.workflow.Step;
import orchestrator.workflow.Task;
import orchestrator.workflow.conversation.Input;
import orchestrator.workflow.conversation.Quoted;
import orchestrator.workflow.conversation.Surface;
import orchestrator.workflow.reply.Declaration;

/** The three things that a fix can be for, each as a run of the developer. */
record FixRequests(Pass pass) {
    private static final int MAX_CHECKS = 5;
    private static final int MAX_PART = 6000;

    /** The reviewer's findings, while they still describe the pull request and no developer has left work on them. */
    Optional<Step> findings() {
        var round = new FixRound(pass);
        return pass.state()
                .get(Keys.VERDICT)
                .filter(verdict -> verdict.verdict() == Verdict.Kind.CHANGES_REQUESTED
                        && pass.evidence().stands(verdict)
                        && pass.checkouts().position() == Checkouts.Position.LEVEL
                        && (!round.begun(verdict)
                                || pass.checkouts().open().changes().isEmpty()))
                .map(this::findings);
    }

    private Step findings(Verdict verdict) {
        var state = pass.state();
        var anchor = verdict.anchor();
        if (anchor == null || (state.has(Keys.FIX_FINDINGS) && !state.holds(Keys.FIX_FINDINGS, anchor))) {
            // A run that failed would be tried again on some other comment.
            var input = pass.conversation().unread();
            return input.hasWords()
                    ? feedback(input)
                    : Step.none().waitingFor("a reply, since its record of the reviewer's comment is lost");
        }
        state.set(Keys.FIX_FINDINGS, anchor);
        var findings = Text.blockquote(Declaration.findings(verdict.feedback()));
        return pass.developer().resume(Task.FINDINGS, "fix", Map.of("findings", findings), Quoted.NOTHING);
    }

    Step feedback(Input input) {
        new FixRound(pass).remember(input.words());
        return feedback(input.text(), input.quoted());
    }

    /** Empty when no check is left to fix. */
    Optional<Step> failedChecks() {
        return checksText().map(text -> {
            var state = pass.state();
            var names = state.list(Keys.FIX_CHECKS);
            state.get(Keys.CHECKS)
                    .filter(watch -> !watch.sent().containsAll(names))
                    .ifPresent(watch -> state.set(
                            Keys.CHECKS,
                            new Keys.CheckWatch(
                                    watch.head(),
                                    watch.since(),
                                    Stream.concat(watch.sent().stream(), names.stream())
                                            .toList(),
                                    watch.rounds() + 1)));
            return pass.developer().resume(Task.CHECKS, "checks", Map.of("checks", text), Quoted.NOTHING);
        });
    }

    /** The round's whole request again, with any new words, for a new session. Empty when it can't be rebuilt. */
    Optional<Step> replay(Input input) {
        var round = new FixRound(pass);
        var findings = pass.thread(pass.pull().number()).stream()
                .filter(comment -> pass.state().holds(Keys.FIX_FINDINGS, comment.id()))
                .map(comment -> Declaration.findings(Markers.stripped(comment.body())))
                .findFirst();
        var checks = checksText().map(text -> pass.prompts().render("parts/failed-checks", Map.of("checks", text)));
        var request = Text.paragraphs(findings.orElse(""), checks.orElse(""));
        if (request.isEmpty() && round.batch().isEmpty()) {
            return Optional.empty();
        }
        Seat.DEVELOPER.dropSession(pass);
        round.remember(input.words());
        return Optional.of(feedback(Text.paragraphs(request, Input.text(round.batch())), input.quoted()));
    }

    /** Reading feedback settles the requirements, so an edit made meanwhile must be shown with it. */
    private Step feedback(String comments, Quoted quoted) {
        var requirements = pass.conversation().requirements();
        boolean edited = pass.state()
                .get(Keys.REQUIREMENTS)
                .filter(requirements::editedSince)
                .isPresent();
        boolean outdated = pass.state()
                .get(Keys.REPORT)
                .filter(report -> !requirements.are(report.requirements()))
                .isPresent();
        // The pull request's watermark covers the issue's comments too, once they have been feedback.
        var upTo = new HashMap<>(quoted.upTo());
        Optional.ofNullable(upTo.get(Surface.ISSUE)).ifPresent(id -> upTo.merge(Surface.PULL, id, Math::max));
        return pass.developer()
                .resume(
                        Task.FEEDBACK,
                        "feedback",
                        Map.of(
                                "comments", Text.blockquote(comments),
                                "edit", edited ? pass.prompts().render("parts/edited") : "",
                                "outdated", outdated ? pass.prompts().render("parts/outdated-report") : ""),
                        new Quoted(upTo, quoted.ids(), quoted.requirements()));
    }

    private Optional<String> checksText() {
        var wanted = pass.state().list(Keys.FIX_CHECKS);
        var checks = pass.project().github().checks();
        var failed = wanted.isEmpty()
                ? List.<Check>of()
                : checks.of(pass.pull().head()).in(Check.State.FAILED).stream()
                        .filter(check -> check.among(wanted))
                        .toList();
        var secrets = pass.quoting().secrets();
        var detailed = failed.stream()
                .limit(MAX_CHECKS)
                .map(check -> Text.codeBlock(Text.paragraphs(
                        "Check: " + Text.head(check.title(), 200),
                        Text.cut(secrets.redact(check.summary()), MAX_PART),
                        Text.cut(secrets.redact(String.join("\n", checks.annotations(check))), MAX_PART),
                        Text.tail(secrets.redact(checks.log(check)), MAX_PART))));
        var named = failed.stream()
                .skip(MAX_CHECKS)
                .map(check -> "Also failing: " + Text.code(Text.head(check.title(), 200)));
        return Optional.of(Stream.concat(detailed, named).collect(joining("\n\n")))
                .filter(text -> !text.isEmpty());
    }
}
