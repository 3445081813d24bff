package orchestrator.stage;

import java.util.Optional;
import orchestrator.agent.Ending;
import orchestrator.state.Keys;
import orchestrator.state.Label;
import orchestrator.state.Park;
import orchestrator.state.PinnedState;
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
import orchestrator.workflow.reply.OneLiners;
import orchestrator.workflow.reply.ReportReply;

/** Implementing: the developer builds the change, and its commits and report become a pull request. */
public final class Implementing implements Stage {
    @Override
    public Step next(Pass pass) {
        var state = pass.state();
        if (pass.conversation().edited() && !state.parked(Park.STALE_RECOVERED_WORK)) {
            return onEdit(pass);
        }
        if (state.parked()) {
            return pass.developer()
                    .onReply(
                            Task.REPLY,
                            () -> committedAfterTimeout(pass)
                                    .map(head -> pass.parks().retry(() -> publishUnfinished(pass, head)))
                                    .orElse(
                                            state.parked(Park.AGENT_TIMEOUT)
                                                    ? Step.none().retryLater()
                                                    : Step.none()));
        }
        return work(pass)
                .filter(head -> state.count(Keys.RETRIES_GRANTED) == 0)
                .map(head -> publish(pass, head))
                .orElseGet(() -> start(pass));
    }

    @Override
    public Step after(Run run, Pass pass) {
        var developer = pass.developer();
        var reply = ReportReply.of(run.outcome());
        var work = work(pass).filter(head -> run.committed() || !(reply instanceof ReportReply.None));
        if (run.committed() && pass.reports().saved().isPresent()) {
            pass.reports().oweForNewWork();
        }
        if (work.isEmpty()
                || run.ended(Ending.OUT_OF_QUOTA, Ending.UNFINISHED_STEPS)
                || (run.ended(Ending.TIMED_OUT)
                        && !pass.checkouts().open().changes().isEmpty())) {
            if (!run.ended(Ending.FINISHED)) {
                pass.state().set(Keys.BEFORE_IMPLEMENTING, run.headBefore());
            }
            boolean nothingToChange = OneLiners.ack(run.outcome()).isPresent()
                    && pass.reports().saved().isPresent();
            return nothingToChange
                    ? pass.reports()
                            .parkUndeliverable(
                                    "The developer's report was written before the issue changed, and it gave no new one.")
                    : developer.parkOn(run);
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
        if (Seat.DEVELOPER.session(state).isPresent() || pass.reports().saved().isPresent()) {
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

    private static Optional<String> committedAfterTimeout(Pass pass) {
        var before = pass.state()
                .get(Keys.BEFORE_IMPLEMENTING)
                .filter(head -> pass.state().parked(Park.AGENT_TIMEOUT));
        return before.flatMap(old -> work(pass)
                .filter(head ->
                        !head.equals(old) && pass.checkouts().open().changes().isEmpty()));
    }

    /** A run that did not complete can give no report, and its commit needs none to be published. */
    private static Step publishUnfinished(Pass pass, String head) {
        pass.state().set(Keys.INCOMPLETE_RUN, head);
        return publish(pass, head);
    }

    private static Step publish(Pass pass, String head) {
        var state = pass.state();
        var reports = pass.reports();
        boolean reported = reports.saved().isPresent()
                || state.holds(Keys.INCOMPLETE_RUN, head)
                || state.get(Keys.REPORT)
                        .filter(report -> report.sha().equals(head))
                        .isPresent();
        if (!reported || state.is(Keys.UNREPORTED_WORK)) {
            return unreported(pass, "The branch has commits that no report covers.");
        }
        boolean stale = reports.saved().isPresent() && !reports.publishable();
        if (stale && !pass.conversation().drifted()) {
            return unreported(pass, "The developer's report was written before the issue changed.");
        }
        // After an edit during the run the work is pushed, and its report waits for the developer to see the edit.
        var onward = stale
                ? Step.none().goOn(pass)
                : reports.publish(head).pin(Implementing::handOver).moveTo(Label.VALIDATING);
        var candidate = Candidate.of(head, state.get(Keys.PUSHED).orElse("")).refusedAs(Park.FIRST_PUSH_FAILED);
        return pass.publisher()
                .publish(candidate, Step.none().then(pullRequest(pass, head)).then(onward));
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
        state.clear(Keys.BEFORE_IMPLEMENTING, Keys.INHERITED, Keys.PLAN_COMMIT);
    }

    private static Step unreported(Pass pass, String why) {
        return pass.reports()
                .parkUndeliverable(Text.paragraphs(why, "Nothing was pushed. The commits are safe in the worktree."));
    }
}
