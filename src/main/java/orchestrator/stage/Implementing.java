package orchestrator.stage;

import java.util.Optional;
import orchestrator.agent.Ending;
import orchestrator.state.Key;
import orchestrator.state.Keys;
import orchestrator.state.Label;
import orchestrator.state.Park;
import orchestrator.state.PinnedState;
import orchestrator.state.PostedReport;
import orchestrator.state.SavedReport;
import orchestrator.text.Text;
import orchestrator.workflow.Budgets;
import orchestrator.workflow.Candidate;
import orchestrator.workflow.Launch;
import orchestrator.workflow.Pass;
import orchestrator.workflow.Run;
import orchestrator.workflow.Seat;
import orchestrator.workflow.Stage;
import orchestrator.workflow.Step;
import orchestrator.workflow.Subjects;
import orchestrator.workflow.Task;
import orchestrator.workflow.effect.OpenPull;
import orchestrator.workflow.effect.Unchanged;
import orchestrator.workflow.reply.OneLiners;
import orchestrator.workflow.reply.ReportReply;

/** Implementing: the developer builds the change, and its commits and report become a pull request. */
public final class Implementing implements Stage {
    /** The pushed commit that is on its way to review. Until it is there, no other takes its place without a run. */
    private static final Key<String> ON_ITS_WAY =
            Key.of("implementing_handoff_sha", String.class).removable();

    @Override
    public Step next(Pass pass) {
        var state = pass.state();
        if (pass.conversation().edited() && !state.parked(Park.STALE_RECOVERED_WORK)) {
            return onEdit(pass);
        }
        if (state.parked()) {
            return pass.developer().onReply(Task.REPLY, () -> afterTimeout(pass));
        }
        var work = work(pass);
        var owed = state.get(ON_ITS_WAY);
        if (owed.isPresent() && !(owed.equals(work) && pass.developer().tidy())) {
            return pass.parks()
                    .park(
                            Park.LATE_CANDIDATE_MOVED,
                            "I was taking %s to review, but the checkout is no longer clean on it."
                                    .formatted(owed.get()),
                            "Put the checkout back on that commit, with no other changes, and I will carry on, or reply here to have the developer look at it.");
        }
        return work.map(head -> publish(pass, head)).orElseGet(() -> start(pass));
    }

    @Override
    public Step after(Run run, Pass pass) {
        var developer = pass.developer();
        var reply = ReportReply.of(run.outcome());
        var work = work(pass).filter(head -> run.committed() || !(reply instanceof ReportReply.None));
        pass.state().clear(ON_ITS_WAY);
        if (run.committed() && pass.reports().saved().isPresent()) {
            pass.reports().oweForNewWork();
        }
        if (work.isEmpty()
                || run.ended(Ending.OUT_OF_QUOTA)
                || run.outcome().commandRunning()
                || (run.ended(Ending.TIMED_OUT) && !developer.tidy())) {
            return nothingToPublish(run, pass);
        }
        return developer
                .parkIfUntidy(Park.UNTIDY_RUN)
                .orElseGet(() -> run.outcome().completed()
                        ? pass.reports()
                                .save(reply, run)
                                .map(why -> unreported(pass, why))
                                .orElseGet(() -> publish(pass, work.get()))
                        : publishUnfinished(pass, work.get()));
    }

    private static Step nothingToPublish(Run run, Pass pass) {
        var ack = OneLiners.ack(run.outcome()).filter(reason -> run.task() == Task.DRIFT);
        if (ack.isPresent()) {
            pass.state().set(Keys.SILENT_PARKS, 0);
            return Step.none().say(pass.developer().acknowledgement(ack.get())).goOn(pass);
        }
        if (!run.ended(Ending.FINISHED)) {
            pass.state().set(Keys.BEFORE_IMPLEMENTING, run.headBefore());
        }
        return pass.developer().parkOn(run);
    }

    private static Step start(Pass pass) {
        return Step.none()
                .launch(Launch.fresh(
                                Task.IMPLEMENT,
                                pass.prompts().render("implement"),
                                pass.conversation().unread().quoted())
                        .onDailyBudget());
    }

    private static Step onEdit(Pass pass) {
        var state = pass.state();
        if (state.count(Keys.RETRIES_GRANTED) > 0) {
            return start(pass);
        }
        if (Seat.DEVELOPER.session(state).isPresent() || pass.reports().saved().isPresent() || state.has(ON_ITS_WAY)) {
            return pass.developer().onDrift(pass.number(), pass.conversation().unread());
        }
        return work(pass).isEmpty()
                ? start(pass)
                : pass.parks()
                        .park(
                                Park.STALE_RECOVERED_WORK,
                                "The issue has changed, and the branch has commits that were made before that, by a session that is gone.",
                                "Reply here to say whether the developer should build on them or start again.");
    }

    /** The branch's head, if it has commits that neither the base nor a discussion made. */
    private static Optional<String> work(Pass pass) {
        return pass.checkouts().work().filter(head -> !pass.state().holds(Keys.INHERITED, head));
    }

    /** A command that outlived its run may still commit. That is published with no word from anyone. */
    private static Step afterTimeout(Pass pass) {
        var state = pass.state();
        if (!state.parked(Park.AGENT_TIMEOUT)) {
            return Step.none();
        }
        return state.get(Keys.BEFORE_IMPLEMENTING)
                .flatMap(before -> work(pass)
                        .filter(head -> !head.equals(before) && pass.developer().tidy()))
                .map(head -> {
                    state.unpark();
                    return publishUnfinished(pass, head);
                })
                .orElse(Step.none().retryLater());
    }

    /** A run that did not complete can give no report, and its commit needs none to be published. */
    private static Step publishUnfinished(Pass pass, String head) {
        if (pass.reports().saved().isPresent()) {
            pass.reports().oweForNewWork();
        }
        pass.state().set(Keys.INCOMPLETE_RUN, head);
        return publish(pass, head);
    }

    private static Step publish(Pass pass, String head) {
        var state = pass.state();
        var unreported = whyUnreported(pass, head);
        if (unreported.isPresent()) {
            return unreported(pass, unreported.get());
        }
        // After an edit during the run the work is pushed, and its report waits for the developer to see the edit.
        var onward = pass.conversation().drifted() ? Step.none().goOn(pass) : toReview(pass, head);
        var candidate = Candidate.of(head, state.get(Keys.PUSHED).orElse("")).refusedAs(Park.FIRST_PUSH_FAILED);
        return pass.publisher()
                .publish(
                        candidate,
                        Step.none()
                                .pin(next -> next.set(ON_ITS_WAY, head))
                                .then(pullRequest(pass, head))
                                .then(onward));
    }

    private static Step toReview(Pass pass, String head) {
        var unchanged = new Unchanged(head, pass.conversation().requirements().hash());
        return Step.none()
                .then(unchanged)
                .then(pass.reports().publish(head))
                .then(unchanged)
                .pin(Implementing::handOver)
                .moveTo(Label.VALIDATING);
    }

    private static Optional<String> whyUnreported(Pass pass, String head) {
        var state = pass.state();
        var reports = pass.reports();
        var posted = state.get(Keys.REPORT).filter(report -> report.sha().equals(head));
        var writtenFor =
                reports.saved().map(SavedReport::requirements).or(() -> posted.map(PostedReport::requirements));
        if (state.is(Keys.UNREPORTED_WORK) || (writtenFor.isEmpty() && !state.holds(Keys.INCOMPLETE_RUN, head))) {
            return Optional.of("The branch has commits that no report covers.");
        }
        if (reports.saved().isEmpty() && posted.isPresent() && reports.text().isEmpty()) {
            return Optional.of("The developer's report has been edited or removed.");
        }
        var conversation = pass.conversation();
        return writtenFor
                .filter(requirements -> !conversation.requirements().are(requirements) && !conversation.drifted())
                .map(older -> "The developer's report was written before the issue changed.");
    }

    private static OpenPull pullRequest(Pass pass, String head) {
        var subjects = new Subjects(pass);
        var body = "Resolves #%d\n\nGenerated by orchestrator (%s session `%s`)."
                .formatted(
                        pass.number(),
                        Seat.DEVELOPER.spec(pass).backend(),
                        Seat.DEVELOPER.session(pass.state()).orElse("?"));
        return new OpenPull(subjects.title(subjects.ofBranch(head)), body, OpenPull.Kind.IMPLEMENTATION);
    }

    private static void handOver(PinnedState state) {
        state.set(Keys.REVIEW_ROUND, 0);
        state.set(Keys.DEV_RESUMES, 0);
        Budgets.resetRetries(state);
        state.clear(ON_ITS_WAY, Keys.BEFORE_IMPLEMENTING, Keys.INHERITED, Keys.PLAN_COMMIT);
    }

    private static Step unreported(Pass pass, String why) {
        boolean pushed = pass.findPull().isPresent()
                && work(pass).equals(Optional.of(pass.pull().head()));
        return pass.reports()
                .parkUndeliverable(Text.paragraphs(
                        why,
                        pushed
                                ? "The commits are on #" + pass.pull().number() + ", and its review waits."
                                : "Nothing was pushed. The commits are safe in the worktree."));
    }
}
