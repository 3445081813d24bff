package orchestrator.run;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import orchestrator.conversation.Conversation;
import orchestrator.conversation.Input;
import orchestrator.conversation.Parks;
import orchestrator.conversation.Quoted;
import orchestrator.conversation.ReadState;
import orchestrator.conversation.Surface;
import orchestrator.engine.Branch;
import orchestrator.engine.Checkouts;
import orchestrator.engine.Journal;
import orchestrator.engine.PostComment;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.git.GitFailure;
import orchestrator.reply.Answers;
import orchestrator.state.Markers;
import orchestrator.state.Park;
import orchestrator.text.Text;

/** The issue's one developer session, which implements, fixes, documents and resolves conflicts. */
public record Developer(View view) {
    private static final String ASKS = "The developer needs your input:";

    /** Resumes the session on a prompt. Where there is none to resume, a new one is first told where things stand. */
    public Step resume(Task task, String promptName, Map<String, ?> values, Quoted quoted) {
        var prompts = new Prompts(view);
        var prompt = Text.paragraphs(
                prompts.render(promptName, values), diverged(task) ? prompts.render("parts/diverged") : "");
        var afresh = Text.paragraphs(
                prompts.render("parts/new-session"), prompt.replace(prompts.issue(), "(The issue is shown above.)"));
        return Step.start(Launch.resume(task, prompt, afresh, quoted));
    }

    /** Answers a park with people's replies, or retries it on a bare continue. */
    public Step onReply(Supplier<Step> silent) {
        return new Parks(view)
                .await(
                        input -> resume(
                                Task.REPLY,
                                "reply",
                                Map.of("replies", Text.blockquote(input.text()), "notice", whyStopped()),
                                input.quoted()),
                        input -> resume(Task.REPLY, "retry", Map.of(), input.leadingControls()),
                        silent);
    }

    /** Says that the issue changed, on the issue or its pull request, and shows the developer what it now says. */
    public Step onEdit(int noticeOn) {
        var unread = new Conversation(view).unread();
        var elsewhere = unread.words().stream()
                .filter(item -> item.surface() != Surface.ISSUE)
                .toList();
        var change = ReadState.of(view).requirements().orElse("") + unread.requirements();
        return Journal.progress(
                        view,
                        "The issue changed, and the developer was shown what it says now.",
                        PostComment.once(
                                view,
                                noticeOn,
                                ":pencil2: issue body changed; resuming dev session (requirements `"
                                        + Text.head(unread.requirements(), 8) + "`).",
                                Markers.receipt("drift " + change)))
                .then(resume(
                        Task.DRIFT,
                        "drift",
                        Map.of("pull_comments", Text.blockquote(Input.text(elsewhere))),
                        unread.quoted()));
    }

    /** What is posted when the developer answers that nothing needs to change. */
    public String acknowledgement(Run run) {
        return ":speech_balloon: The developer sees nothing to change (run %d):\n\n%s"
                .formatted(
                        Ledger.of(view).used(),
                        view.quoting()
                                .words(Answers.of(run.outcome().reply(), List.of())
                                        .general()));
    }

    /** Parks on a run that left nothing to publish: it asked a question, or it failed. */
    public Step parkOn(Run run) {
        if (run.spoke()) {
            return Step.park(Park.AGENT_QUESTION, ASKS + "\n\n" + run.words(view), "Reply here to answer.")
                    .with(Session.developerAnswered());
        }
        var park = switch (run.outcome().ending()) {
            case TIMED_OUT -> Park.AGENT_TIMEOUT;

            case UNFINISHED_STEPS -> Park.AGENT_EXECUTION_FAILED;
            default -> Park.AGENT_SILENT;
        };
        return Step.park(park, run.trouble(view)).with(Session.developerFailed());
    }

    /** Parks when the checkout has uncommitted changes, which are never published and never thrown away. */
    public Optional<Step> parkIfUntidy(Park park) {
        var checkout = view.git().open();
        try {
            return Optional.of(checkout.changes())
                    .filter(changes -> !changes.isEmpty())
                    .map(changes -> Step.of(new Step.Parked(
                            park,
                            "The checkout has uncommitted changes, so I published nothing:\n\n"
                                    + view.quoting().paths(changes),
                            "Reply here to have the developer commit or remove them.",
                            false,
                            changes.size())));
        } catch (GitFailure e) {
            return Optional.of(Step.park(
                    park == Park.UNTIDY_RUN ? Park.UNREADABLE_RUN : park,
                    "Git can't tell whether the checkout is clean, so I published nothing:\n\n"
                            + view.quoting().output(String.valueOf(e.getMessage())),
                    "Reply here to have the developer repair it."));
        }
    }

    /** A reply such as "please fix that" means nothing to a developer who never saw the notice that it answers. */
    private String whyStopped() {
        return new Conversation(view)
                .lastNotice()
                .filter(notice -> !notice.startsWith(ASKS) && new Parks(view).lift() == Park.Lift.ANSWER)
                .map(notice -> new Prompts(view).render("parts/notice", Map.of("text", Text.blockquote(notice))))
                .orElse("");
    }

    private boolean diverged(Task task) {
        return task != Task.CONFLICT
                && task != Task.REVISE
                && view.openPull().isPresent()
                && view.git().checkout().exists()
                && !Branch.of(view).wePushed(view.pull().head())
                && view.git().position() == Checkouts.Position.DIVERGED;
    }
}
