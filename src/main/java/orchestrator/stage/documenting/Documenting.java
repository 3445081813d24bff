package orchestrator.stage.documenting;

import java.util.Optional;
import java.util.function.Function;
import orchestrator.agent.Ending;
import orchestrator.conversation.Conversation;
import orchestrator.conversation.Parks;
import orchestrator.conversation.Quoted;
import orchestrator.conversation.ReadState;
import orchestrator.engine.Branch;
import orchestrator.engine.Checkouts;
import orchestrator.engine.Journal;
import orchestrator.engine.Parking;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.git.GitFailure;
import orchestrator.publish.Candidate;
import orchestrator.publish.Finishing;
import orchestrator.publish.ResetCheckout;
import orchestrator.reply.OneLiners;
import orchestrator.review.Approval;
import orchestrator.review.DocsState;
import orchestrator.review.Reports;
import orchestrator.review.ReviewState;
import orchestrator.review.SamePatch;
import orchestrator.run.Developer;
import orchestrator.run.Launch;
import orchestrator.run.Prompts;
import orchestrator.run.Run;
import orchestrator.run.Session;
import orchestrator.run.Slip;
import orchestrator.run.Task;
import orchestrator.sizegate.SizeGate;
import orchestrator.stage.Stage;
import orchestrator.state.Label;
import orchestrator.state.Park;
import orchestrator.text.Text;

/**
 * Documenting: the developer brings the docs in line with the approved change, once. A docs commit is pushed, and the
 * issue goes to people. An edit, or an approval that no longer stands, sends it back to review.
 */
public final class Documenting implements Stage {
    @Override
    public Step next(View view) {
        return new Reports(view)
                .awaitReportOfRewrite()
                .or(() -> backForAnEdit(view))
                .or(() -> backWithoutApproval(view))
                .or(() -> view.parked() ? Optional.of(awaitReply(view)) : fetch(view))
                .or(() -> pushedByOthers(view))
                .or(() -> publishEarlierDocs(view))
                .orElseGet(() -> document(view, Quoted.NOTHING));
    }

    @Override
    public Step after(Run run, View view) {
        return Step.of(new Conversation(view).pullWatermarkCarried()).then(judge(run, view));
    }

    private static Step judge(Run run, View view) {
        var developer = new Developer(view);
        if (run.ended(Ending.TIMED_OUT, Ending.UNFINISHED_STEPS)) {
            return developer.parkOn(run);
        }
        var head = run.headAfter();
        var noChange = OneLiners.noDocsChange(run.outcome().reply());
        boolean hasDocs = !head.equals(view.pull().head()) && (run.committed() || noChange.isPresent());
        return developer
                .parkIfUntidy(Park.UNTIDY_RUN)
                .or(() -> pushedByOthers(view))
                .or(() -> hasDocs
                        ? Optional.of(publish(view, head))
                        : noChange.map(reason -> unchanged(view, head, reason)))
                .orElseGet(
                        () -> developer
                                .parkOn(run)
                                .then(
                                        Slip.of(
                                                "You made no commit, and your reply does not end on the line `DOCS: NO_CHANGE`. It needs one or the other, or else a question.")));
    }

    /** What an unfinished docs run left in the checkout describes the old requirements, so it goes. */
    private static Optional<Step> backForAnEdit(View view) {
        var conversation = new Conversation(view);
        boolean announced = DocsState.of(view).abandoned();
        if (!announced && !conversation.drifted()) {
            return Optional.empty();
        }
        var noted = Step.of(
                DocsState.abandoning(),
                conversation.requirementsSeen(),
                ReadState.awaitingAnswerToEdit(true),
                ReviewState.resetForEdit(),
                Parking.lifted());
        var notice = ":pencil2: issue content changed; routing back to validating before any docs (requirements `%s`)."
                .formatted(Text.head(conversation.requirements().hash(), 8));
        return Optional.of(view.after(
                announced
                        ? noted
                        : noted.then(Journal.progress(
                                view,
                                "The issue changed, so the work goes back to review.",
                                Step.none().say(notice))),
                next -> fetch(next)
                        .orElseGet(() -> Step.of(new ResetCheckout(view.pull().head()))
                                .onceLanded(DocsState.clearedAway())
                                .moveTo(Label.VALIDATING))));
    }

    private static Optional<Step> backWithoutApproval(View view) {
        return ReviewState.of(view).inProgress() || !Approval.stands(view)
                ? Optional.of(Step.none().moveTo(Label.VALIDATING))
                : Optional.empty();
    }

    private static Step awaitReply(View view) {
        Function<Quoted, Step> again = quoted -> pushedByOthers(view)
                .map(instead -> Step.of(quoted.commentsOnly().markedRead()).then(instead))
                .orElseGet(() -> document(view, quoted));
        return new Parks(view)
                .await(input -> again.apply(input.quoted()), input -> again.apply(input.leadingControls()), Step::none);
    }

    private static Optional<Step> fetch(View view) {
        return view.git()
                .parkIfItFails(
                        view.git()::pullHead,
                        Park.FETCH_FAILED,
                        "I could not fetch `" + view.git().branch() + "`.");
    }

    /** Nobody has reviewed what a person pushed since the approval, so it must not reach the ping this way. */
    private static Optional<Step> pushedByOthers(View view) {
        var head = view.pull().head();
        var position = view.git().position();
        boolean foreign = !Branch.of(view).wePushed(head)
                && ReviewState.of(view)
                        .approved()
                        .map(approved -> !SamePatch.holds(view, approved.sha(), head))
                        .orElse(position == Checkouts.Position.BEHIND);
        if (foreign && !position.unpushed()) {
            return Optional.of(
                    Step.of(Parking.lifted(), ReviewState.approvalWithdrawn()).moveTo(Label.VALIDATING));
        }
        return foreign || position == Checkouts.Position.DIVERGED
                ? Optional.of(Step.park(
                        Park.DIVERGED_BRANCH,
                        "The pull request is at " + head
                                + ", which is not what was approved or what the checkout was built on.",
                        "Reply here, and I will take it through review again."))
                : Optional.empty();
    }

    /** Docs that a run has committed already need no second run. */
    private static Optional<Step> publishEarlierDocs(View view) {
        if (view.git().catchUp() == Checkouts.Position.AHEAD) {
            return new Developer(view)
                    .parkIfUntidy(Park.UNTIDY_RUN)
                    .or(() -> Optional.of(publish(view, view.git().open().head())));
        }
        return DocsState.of(view).pushed().filter(view.pull().head()::equals).map(commit -> pushed(view, commit));
    }

    private static Step document(View view, Quoted quoted) {
        var prompt = new Prompts(view).render("docs");
        // The prompt has the issue in it, so a new session needs nothing more.
        return Step.start(Launch.resume(Task.DOCS, prompt, prompt, quoted))
                .with(DocsState.begunOn(view.git().open().head()));
    }

    private static Step publish(View view, String head) {
        String commit;
        try {
            commit = new Finishing(view).added(head);
        } catch (GitFailure e) {
            return view.git()
                    .parkOn(
                            e,
                            Park.SUBJECT_AMEND_FAILED,
                            "I could not finish the message or the signature of " + head + ", so nothing was pushed.")
                    .with(DocsState.voided());
        }
        var candidate = SamePatch.rewrite(Candidate.Kind.WORK, head, commit, "")
                .recording(DocsState.pushedAs(Optional.of(commit)));
        return Step.of(DocsState.voided()).then(new SizeGate(view).publish(candidate, pushed(view, commit)));
    }

    private static Step pushed(View view, String commit) {
        return toPeople(
                view,
                commit,
                DocsState.Result.UPDATED,
                ":books: documenting pass: pushed docs commit. (" + commit + ")");
    }

    private static Step unchanged(View view, String head, String reason) {
        return toPeople(
                view,
                head,
                DocsState.Result.NO_CHANGE,
                Text.paragraphs(
                        ":books: no docs changes required. (" + head + ")",
                        view.quoting().words(Text.tail(reason, 1000))));
    }

    private static Step toPeople(View view, String head, DocsState.Result result, String notice) {
        return Step.none()
                .onceLanded(DocsState.finished(head, result), Session.developerAnswered())
                .then(Journal.progress(
                        view,
                        result == DocsState.Result.UPDATED
                                ? "The developer updated the docs."
                                : "The docs needed no change.",
                        Step.none().sayOnPull(notice)))
                .moveTo(Label.IN_REVIEW);
    }
}
