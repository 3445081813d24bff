package orchestrator.workflow;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import orchestrator.git.GitFailure;
import orchestrator.github.PullRequest;
import orchestrator.state.Keys;
import orchestrator.state.Markers;
import orchestrator.state.Park;
import orchestrator.text.Text;
import orchestrator.workflow.conversation.Input;
import orchestrator.workflow.conversation.Quoted;
import orchestrator.workflow.conversation.Surface;
import orchestrator.workflow.effect.PostComment;

/** The issue's one developer session, which implements, fixes, documents and resolves conflicts. */
public record Developer(Pass pass) {
    private static final String ASKS = "The developer needs your input:";

    /** Resumes the session on a prompt. Where there is none to resume, a new one is first told where things stand. */
    public Step resume(Task task, String promptName, Map<String, ?> values, Quoted quoted) {
        var prompts = pass.prompts();
        var prompt = Text.paragraphs(
                prompts.render(promptName, values), diverged(task) ? prompts.render("parts/diverged") : "");
        var afresh = Text.paragraphs(
                prompts.render("parts/new-session"), prompt.replace(prompts.issue(), "(The issue is shown above.)"));
        return Step.none().launch(Launch.resume(task, prompt, afresh, quoted));
    }

    /** Answers a park with people's replies, or retries it on a bare continue. */
    public Step onReply(Task task, Supplier<Step> silent) {
        return pass.parks()
                .await(
                        input -> resume(
                                task,
                                "reply",
                                Map.of("replies", Text.blockquote(input.text()), "notice", whyStopped()),
                                input.quoted()),
                        input -> resume(task, "retry", Map.of(), input.leadingControls()),
                        silent);
    }

    /** Says that the issue changed, on the issue or its pull request, and shows the developer what it now says. */
    public Step onDrift(int noticeOn, Input unread) {
        var elsewhere = unread.words().stream()
                .filter(item -> item.surface() != Surface.ISSUE)
                .toList();
        var change = pass.state().get(Keys.REQUIREMENTS).orElse("") + unread.requirements();
        return PostComment.once(
                        pass,
                        noticeOn,
                        ":pencil2: issue body changed; resuming dev session (requirements `"
                                + Text.head(unread.requirements(), 8) + "`).",
                        Markers.receipt("drift " + change))
                .then(resume(
                        Task.DRIFT,
                        "drift",
                        Map.of("pull_comments", Text.blockquote(Input.text(elsewhere))),
                        unread.quoted()));
    }

    /** What is posted when the developer answers that nothing needs to change. */
    public String acknowledgement(String reason) {
        return ":speech_balloon: The developer sees nothing to change (run %d):\n\n%s"
                .formatted(new Ledger(pass).used(), pass.quoting().words(reason));
    }

    /** Parks on a run that left nothing to publish: it asked a question, or it failed. */
    public Step parkOn(Run run) {
        var state = pass.state();
        if (run.spoke()) {
            state.set(Keys.SILENT_PARKS, 0);
            return pass.parks()
                    .park(
                            Park.AGENT_QUESTION,
                            ASKS + "\n\n" + pass.quoting().words(run.outcome().reply()),
                            "Reply here to answer.");
        }
        state.increment(Keys.SILENT_PARKS);
        var park = switch (run.outcome().ending()) {
            case TIMED_OUT -> Park.AGENT_TIMEOUT;
            case OUT_OF_QUOTA -> Park.AGENT_SESSION_LIMIT;
            case PROVIDER_FAILED -> Park.AGENT_PROVIDER_UNAVAILABLE;
            case UNFINISHED_STEPS -> Park.AGENT_EXECUTION_FAILED;
            default -> Park.AGENT_SILENT;
        };
        return pass.parks().park(park, run.trouble(pass));
    }

    /** Whether git can show that the checkout has no uncommitted changes. */
    public boolean tidy() {
        try {
            return pass.checkouts().open().changes().isEmpty();
        } catch (GitFailure unreadable) {
            return false;
        }
    }

    /** Parks when the checkout has uncommitted changes, which are never published and never thrown away. */
    public Optional<Step> parkIfUntidy(Park park) {
        var worktree = pass.checkouts().open();
        List<String> changes;
        try {
            changes = worktree.changes();
        } catch (GitFailure e) {
            return Optional.of(pass.parks()
                    .park(
                            park == Park.UNTIDY_RUN ? Park.UNREADABLE_RUN : park,
                            "Git can't tell whether the checkout is clean, so I published nothing:\n\n"
                                    + pass.quoting().output(String.valueOf(e.getMessage())),
                            "Reply here to have the developer repair it."));
        }
        return changes.isEmpty()
                ? Optional.empty()
                : Optional.of(pass.parks()
                        .park(
                                park,
                                "The checkout has uncommitted changes, so I published nothing:\n\n"
                                        + pass.quoting().paths(changes),
                                "Reply here to have the developer commit or remove them.",
                                changes.size()));
    }

    /** A reply such as "please fix that" means nothing to a developer who never saw the notice that it answers. */
    private String whyStopped() {
        return pass.conversation()
                .lastNotice()
                .filter(notice -> !notice.startsWith(ASKS)
                        && pass.state().park().map(Park::lift).equals(Optional.of(Park.Lift.ANSWER)))
                .map(notice -> pass.prompts().render("parts/notice", Map.of("text", Text.blockquote(notice))))
                .orElse("");
    }

    private boolean diverged(Task task) {
        return task != Task.CONFLICT
                && task != Task.REVISE
                && pass.findPull().filter(PullRequest::open).isPresent()
                && pass.checkouts().worktree().exists()
                && !pass.state().holds(Keys.PUSHED, pass.pull().head())
                && pass.checkouts().position() == Checkouts.Position.DIVERGED;
    }
}
