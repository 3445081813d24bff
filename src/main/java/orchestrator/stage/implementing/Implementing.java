package orchestrator.stage.implementing;

import java.util.Optional;
import orchestrator.agent.Ending;
import orchestrator.conversation.Conversation;
import orchestrator.engine.Parking;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.publish.WorkState;
import orchestrator.reply.OneLiners;
import orchestrator.review.ReportState;
import orchestrator.review.Reports;
import orchestrator.run.Developer;
import orchestrator.run.FreshStarts;
import orchestrator.run.Launch;
import orchestrator.run.Prompts;
import orchestrator.run.Run;
import orchestrator.run.Seat;
import orchestrator.run.Session;
import orchestrator.run.Task;
import orchestrator.stage.Stage;
import orchestrator.state.Park;

/** Implementing: the developer builds the change, and its commits and report become a pull request. */
public final class Implementing implements Stage {
    @Override
    public Step next(View view) {
        if (new Conversation(view).edited() && !view.parked(Park.STALE_RECOVERED_WORK)) {
            return onEdit(view);
        }
        if (view.parked()) {
            return new Developer(view).onReply(() -> afterTimeout(view));
        }
        var work = FirstPush.work(view);
        var onItsWay = WorkState.of(view).onItsWay();
        if (onItsWay.isPresent() && !(onItsWay.equals(work) && view.git().tidy())) {
            return Step.park(
                    Park.LATE_CANDIDATE_MOVED,
                    "I was taking %s to review, but the checkout is no longer clean on it.".formatted(onItsWay.get()),
                    "Put the checkout back on that commit, with no other changes, and I will carry on, or reply here to have the developer look at it.");
        }
        return work.map(head -> new FirstPush(view, head).publish()).orElseGet(() -> start(view));
    }

    @Override
    public Step after(Run run, View view) {
        var outdated = ReportState.newWork()
                .onlyIf(run.committed() && ReportState.of(view).saved().isPresent());
        return view.after(WorkState.goingToReview(Optional.empty()).and(outdated), next -> judge(run, next));
    }

    private static Step judge(Run run, View view) {
        var work = FirstPush.work(view).filter(head -> run.committed() || run.reported());
        if (work.isEmpty()
                || run.outcome().commandRunning()
                || (run.ended(Ending.TIMED_OUT) && !view.git().tidy())) {
            return nothingToPublish(run, view);
        }
        var push = new FirstPush(view, work.get());
        return new Developer(view)
                .parkIfUntidy(Park.UNTIDY_RUN)
                .orElseGet(() -> run.outcome().completed()
                        ? new Reports(view)
                                .save(run.report(), run)
                                .then(view, next -> new FirstPush(next, work.get()).publish(), push::unreported)
                        : push.publishUnfinished());
    }

    private static Step nothingToPublish(Run run, View view) {
        var developer = new Developer(view);
        return OneLiners.ack(run.outcome())
                .filter(reason -> run.task() == Task.DRIFT)
                .map(reason -> Step.of(Session.developerAnswered(), new Reports(view).keptByAck(run))
                        .say(developer.acknowledgement(run))
                        .continueSoon())
                .orElseGet(() -> developer
                        .parkOn(run)
                        .with(WorkState.firstRunCutShort(run.headBefore()).onlyIf(!run.ended(Ending.FINISHED))));
    }

    private static Step start(View view) {
        return Step.start(Launch.fresh(
                        Task.IMPLEMENT,
                        new Prompts(view).render("implement"),
                        new Conversation(view).unread().quoted())
                .onDailyBudget());
    }

    private static Step onEdit(View view) {
        if (FreshStarts.of(view).oneIsGranted()) {
            return start(view);
        }
        if (Seat.DEVELOPER.session(view).isPresent()
                || ReportState.of(view).saved().isPresent()
                || WorkState.of(view).onItsWay().isPresent()) {
            return new Developer(view).onEdit(view.number());
        }
        return FirstPush.work(view).isEmpty()
                ? start(view)
                : Step.park(
                        Park.STALE_RECOVERED_WORK,
                        "The issue has changed, and the branch has commits that were made before that, by a session that is gone.",
                        "Reply here to say whether the developer should build on them or start again.");
    }

    /** A command that outlived its run may still commit. That is published with no word from anyone. */
    private static Step afterTimeout(View view) {
        if (!view.parked(Park.AGENT_TIMEOUT)) {
            return Step.none();
        }
        return WorkState.of(view)
                .beforeFirstRun()
                .flatMap(before -> FirstPush.work(view)
                        .filter(head -> !head.equals(before) && view.git().tidy()))
                .map(head -> view.after(Parking.lifted(), next -> new FirstPush(next, head).publishUnfinished()))
                .orElse(Step.none().retryLater());
    }
}
