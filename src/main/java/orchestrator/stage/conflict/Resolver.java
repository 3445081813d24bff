package orchestrator.stage.conflict;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import orchestrator.agent.Ending;
import orchestrator.conversation.Conversation;
import orchestrator.conversation.Input;
import orchestrator.conversation.Parks;
import orchestrator.conversation.Quoted;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.git.Checkout;
import orchestrator.publish.Candidate;
import orchestrator.review.ConflictState;
import orchestrator.review.ReportState;
import orchestrator.run.Developer;
import orchestrator.run.Run;
import orchestrator.run.Task;
import orchestrator.state.Park;
import orchestrator.text.Text;

/** The developer's runs in a conflict: on the conflicted files, on an edit, and on people's replies. */
record Resolver(View view) {
    private static final int MAX_FILES = 20;

    Step resolve(List<String> files) {
        var listed = files.stream()
                        .limit(MAX_FILES)
                        .map(file -> "- " + Text.code(file))
                        .collect(joining("\n"))
                + (files.size() > MAX_FILES ? "\n- and " + (files.size() - MAX_FILES) + " more" : "");
        return new Developer(view)
                .resume(
                        Task.CONFLICT,
                        files.isEmpty() ? "conflict-retry" : "conflict",
                        Map.of("count", files.size(), "files", listed),
                        Quoted.NOTHING);
    }

    Optional<Step> showEdit() {
        return new Conversation(view).edited() && new Placement(view).branchIsLevel()
                ? Optional.of(resuming(new Developer(view).onEdit(view.pull().number())))
                : Optional.empty();
    }

    /** A reply to a refused push has lifted its park already, and the developer hears it before that commit is tried again. */
    Optional<Step> hearReplies() {
        var conversation = new Conversation(view);
        return view.parked() || (conversation.drifted() && conversation.unread().hasWords())
                ? Optional.of(new Parks(view)
                        .await(
                                input -> onReply(input, "conflict-reply", "drift"),
                                input -> onReply(input, "conflict-retry", "conflict-retry-report"),
                                Step::none))
                : Optional.empty();
    }

    Optional<Step> finishOpenRebase() {
        return Optional.of(view.git().open())
                .filter(Checkout::rebasing)
                .map(checkout -> ConflictState.of(view).mayReplace(view.pull().head())
                        ? resolve(checkout.conflictedFiles())
                        : parkOpenRebase(""));
    }

    Step after(Run run) {
        var developer = new Developer(view);
        var git = view.git();
        var checkout = git.open();
        boolean lacking = ReportState.of(view).lacking();
        boolean mustReport = run.task() == Task.DRIFT || lacking;

        if (run.ended(Ending.TIMED_OUT)) {
            return developer.parkOn(run).with(ReportState.newWork().onlyIf(run.committed() && lacking));
        }
        if (checkout.rebasing()) {
            return parkOpenRebase(run.words(view));
        }
        var head = checkout.head();
        var round = new Round(view);
        boolean unpushed = git.position().unpushed();
        if (unpushed && git.onBase(head)) {
            git.confirmPull();
            return round.parkEmptied();
        }
        var builtOn = new Placement(view).replaceableBy(run);
        if (mustReport || (run.reported() && run.task() == Task.REPLY && !unpushed)) {
            return Step.of(ConflictState.reportedAs(head).onlyIf(run.reported()))
                    .then(round.delivery(ConflictState.Ending.DRIFT_RESOLVED).after(run, builtOn));
        }
        // Skipping the last conflicted commit ends the rebase where the run found HEAD.
        return unpushed && (run.committed() || run.task() == Task.CONFLICT)
                ? developer
                        .parkIfUntidy(Park.UNTIDY_RUN)
                        .orElseGet(() -> round.push(
                                Candidate.of(Candidate.Kind.WORK, head, builtOn), ConflictState.Ending.AGENT_RESOLVED))
                : developer.parkOn(run);
    }

    private Step onReply(Input input, String prompt, String promptWithReport) {
        boolean mustReport = ReportState.of(view).lacking();
        var read = input.hasWords() || mustReport ? input.quoted() : input.leadingControls();
        // Only the prompts that ask for a report show an edit, so after the others it is still to be answered.
        var quoted = new Conversation(view).edited() && !mustReport ? read.commentsOnly() : read;
        return resuming(new Developer(view)
                .resume(
                        Task.REPLY,
                        mustReport ? promptWithReport : prompt,
                        Map.of("replies", Text.blockquote(input.text()), "pull_comments", ""),
                        quoted));
    }

    /** A dirty tree is the developer's to tidy, but it is not resumed over one that can't be read. */
    private Step resuming(Step launch) {
        view.git().open().changes();
        return launch.with(ConflictState.begunOn(view.pull().head()));
    }

    private static Step parkOpenRebase(String words) {
        return Step.park(
                Park.REBASE_IN_PROGRESS,
                Text.paragraphs("The rebase is left half done, so nothing was pushed.", words));
    }
}
