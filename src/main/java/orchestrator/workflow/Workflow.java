package orchestrator.workflow;

import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import orchestrator.conversation.Parks;
import orchestrator.conversation.ShowSeen;
import orchestrator.engine.Branch;
import orchestrator.engine.Effect;
import orchestrator.engine.Outbox;
import orchestrator.engine.Parking;
import orchestrator.engine.Pass;
import orchestrator.engine.PinnedComment;
import orchestrator.engine.PostComment;
import orchestrator.engine.Project;
import orchestrator.engine.Resting;
import orchestrator.engine.Step;
import orchestrator.engine.Superseded;
import orchestrator.engine.Turn;
import orchestrator.engine.View;
import orchestrator.event.Event;
import orchestrator.legacy.OldKeys;
import orchestrator.process.Unavailable;
import orchestrator.review.ReviewState;
import orchestrator.run.Launch;
import orchestrator.run.Runs;
import orchestrator.run.Verification;
import orchestrator.sizegate.Closes;
import orchestrator.sizegate.Cycle;
import orchestrator.sizegate.GateState;
import orchestrator.sizegate.NoteClose;
import orchestrator.split.Blockers;
import orchestrator.split.Descent;
import orchestrator.split.Family;
import orchestrator.split.SplitLedger;
import orchestrator.standing.Standings;
import orchestrator.state.Label;
import orchestrator.state.Markers;
import orchestrator.state.Park;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes an issue as far as it can go now: claim, read, finish what a dead pass left, then guards, stage and commit in turn. */
public final class Workflow {
    private static final Logger LOG = LoggerFactory.getLogger(Workflow.class);
    private static final int MAX_RESTARTS = 3;
    private static final int MAX_STEPS = 200;

    private final Dispatcher dispatcher;

    private record Taken(Step step, Outbox.Result result) {}

    public Workflow(Dispatcher dispatcher) {
        this.dispatcher = dispatcher;
    }

    /** Throws when something could not be read or written. Nothing is lost then, and the caller tries again later. */
    public Resting pass(Project project, Intake intake, int number, Turn turn) {
        return project.claims()
                .owning(number, () -> claimed(project, intake, number, turn), () -> Ownership.lost(project, number));
    }

    private Resting claimed(Project project, Intake intake, int number, Turn turn) {
        for (int restarts = 0; ; restarts++) {
            try {
                return steps(new Pass(project, number, turn, AllFeatures.INSTANCE), intake);
            } catch (Pass.Gone e) {
                project.claims().peers().own(number, false);
                return new Resting(Optional.empty(), Set.of(), Optional.empty(), false);
            } catch (Superseded e) {
                if (restarts == MAX_RESTARTS) {
                    throw new Unavailable(String.valueOf(e.getMessage()), e);
                }
                LOG.info("{}#{}: starting over: {}", project.target().slug(), number, e.getMessage());
            }
        }
    }

    /** For a close that a poll has seen and no pass can record now. It takes no claim, and is safe to repeat. */
    public static void noteClose(Project project, int number) {
        if (PinnedComment.read(project.github(), number).flatMap(Cycle::of).isPresent()) {
            performAlone(
                    project,
                    number,
                    view -> Optional.<Effect>of(new NoteClose()).filter(note -> new Closes(view).toBeRecorded()));
        }
    }

    /** Shows people that their comments were seen, on an issue whose pass is busy. It takes no claim. */
    public static void showSeen(Project project, int number) {
        performAlone(project, number, view -> Optional.of(new ShowSeen()));
    }

    /** Performs an effect outside any pass, and writes no state. */
    static void performAlone(Project project, int number, Function<View, Optional<Effect>> decision) {
        try {
            var pass = new Pass(project, number, Turn.ASIDE, AllFeatures.INSTANCE);
            decision.apply(pass.view()).ifPresent(new Outbox(pass)::performAlone);
        } catch (Pass.Gone e) {
            LOG.info("{}#{} is gone", project.target().slug(), number);
        }
    }

    private Resting steps(Pass pass, Intake intake) {
        pass.readings().expect(Branch.of(pass).pull());
        var outbox = new Outbox(pass);
        if (pass.view().found().isEmpty()) {
            return leaveCorrupt(pass, outbox);
        }
        var ownership = new Ownership(pass);
        ownership.establish();
        ownership.fetchForOutbox();
        var drained = pass.view().paused() ? Outbox.Result.QUIET : outbox.drain();
        if (drained != Outbox.Result.QUIET) {
            pass.reread();
        }
        ownership.takeOver();
        var sequel = Step.Sequel.REST;
        boolean more = drained != Outbox.Result.PARKED;
        for (int steps = 0; more && !pass.view().paused(); steps++) {
            var view = pass.view();
            if (steps == MAX_STEPS) {
                throw new IllegalStateException(pass + " took " + MAX_STEPS + " steps in one pass");
            }
            if (!view.hasPinnedComment() && !intake.askedFor(view.issue(), view.thread(pass.number()))) {
                LOG.info("{}: left alone, since no trusted person has asked for it", pass);
                return new Resting(Optional.of(view.issue()), Set.of(), Optional.empty(), false);
            }
            outbox.performAlone(new ShowSeen());
            var label = view.label();
            var taken = timedStep(pass, outbox, steps == 0);
            sequel = (taken.result == Outbox.Result.POSTPONED ? Step.none().retryLater() : taken.step).sequel();
            more = switch (taken.result) {
                case PARKED, POSTPONED -> false;
                case OVERTAKEN -> true;
                case QUIET, LANDED ->
                    taken.step.job(Launch.class).isPresent()
                            || sequel.continues(pass.turn())
                            || (!pass.turn().once() && !pass.view().label().equals(label));
            };
        }
        if (!pass.view().paused()) {
            pass.record(ownership.noted(false));
            outbox.rest(sequel.waitsFor());
            ownership.confirm();
        } else {
            runs(pass).discard();
            var noted = dispatcher.whilePaused(pass.view());
            if (!noted.isEmpty()) {
                outbox.commit(noted);
            }
        }
        return rest(pass, sequel);
    }

    private Taken timedStep(Pass pass, Outbox outbox, boolean first) {
        var origin = pass.origin();
        long began = System.nanoTime();
        var outcome = "error";
        try {
            var taken = step(pass, outbox, first);
            outcome = "ok";
            return taken;
        } catch (Turn.NoSlot e) {
            // The step is dropped, and what the steps before it returned is saved.
            outbox.rest(Standings.SLOT);
            outcome = "ok";
            pass.emit(Standings.of(pass.view(), Standings.SLOT));
            throw e;
        } finally {
            pass.emit(origin, new Event.StageEvaluation(Math.round((System.nanoTime() - began) / 1e6) / 1e3, outcome));
        }
    }

    private Taken step(Pass pass, Outbox outbox, boolean first) {
        pass.record(OldKeys.translated(pass.view()));
        var runs = runs(pass);
        var collected = runs.collect();
        pass.judge(collected.toJudge().map(run -> run));
        var view = pass.view().with(collected.change());
        var decided = collected.instead().orElseGet(() -> dispatcher.decide(view, collected.toJudge(), first));
        if (decided.job(Step.Job.class).isPresent()) {
            // Setup and verify commands run before the commit.
            pass.emit(Standings.working(view));
        }
        // A park over a failed run stands until the run that tried again has been judged.
        var retried = Parking.of(pass)
                .park()
                .filter(park -> park.retriedByARun() && collected.toJudge().isPresent());
        var step = new Parks(view)
                .concludeRetry(Verification.carriedOut(
                        pass, retried.map(decided::asRetryOf).orElse(decided)));
        try (var admission = runs.admit(view, step)) {
            boolean launching = admission.step().job(Launch.class).isPresent();
            var ownership = new Ownership(pass);
            var result = outbox.commit(
                    Step.of(collected.change()).then(admission.step()).with(ownership.noted(launching)));
            runs.spent();
            ownership.confirm();
            pass.judge(Optional.empty());
            if (launching && (result == Outbox.Result.QUIET || result == Outbox.Result.LANDED)) {
                pass.emit(Standings.working(pass.view()));
                admission.start();
                pass.reread();
            } else if (result != Outbox.Result.QUIET) {
                pass.rereadAfterEffects();
            }
            return new Taken(admission.step(), result);
        }
    }

    private static Runs runs(Pass pass) {
        return new Runs(pass, view -> ReviewState.of(view).round());
    }

    /** There is no state to commit to, so this one comment is posted by its receipt alone. */
    private static Resting leaveCorrupt(Pass pass, Outbox outbox) {
        var pinned = pass.readings().pinned().orElseThrow();
        LOG.warn("{}: the pinned comment does not parse", pass);
        if (!pass.view().paused()) {
            outbox.performAlone(PostComment.plain(
                    pass.number(),
                    (":warning: %s The state that is hidden in my status comment on this issue (comment %d) is not a JSON object, so I am leaving the issue alone. "
                                    + "Restore the comment from its edit history and I will carry on.")
                            .formatted(pass.view().mentions(), pinned.id()),
                    Markers.receipt("corrupt " + pinned.body())));
        }
        return rest(pass, Step.Sequel.REST);
    }

    private static Resting rest(Pass pass, Step.Sequel sequel) {
        var view = pass.view();
        pass.emit(Standings.of(view, sequel.waitsFor()));
        if (view.wears(Label.DONE, Label.REJECTED)) {
            Descent.of(view).parent().ifPresent(pass.turn()::wake);
        }
        var watching = new HashSet<>(Family.of(view).children());
        Branch.of(view).pull().ifPresent(watching::add);
        watching.addAll(SplitLedger.of(view).consumers());
        watching.addAll(Blockers.of(view).numbers());
        GateState.of(view).publication().ifPresent(over -> watching.add(over.publishedPrNumber()));
        return new Resting(
                Optional.of(view.issue()),
                watching,
                sequel.wakeAt(),
                sequel.retry() || new Parks(view).lift() == Park.Lift.RETRY);
    }
}
