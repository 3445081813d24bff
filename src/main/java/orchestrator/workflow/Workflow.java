package orchestrator.workflow;

import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import orchestrator.event.Event;
import orchestrator.process.Unavailable;
import orchestrator.state.Family;
import orchestrator.state.Keys;
import orchestrator.state.Label;
import orchestrator.state.Markers;
import orchestrator.state.Park;
import orchestrator.state.late.Late;
import orchestrator.workflow.effect.PostComment;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes an issue as far as it can go now: claim, read, finish what is owed, then guards, stage and commit in turn. */
public final class Workflow {
    private static final Logger LOG = LoggerFactory.getLogger(Workflow.class);
    private static final int MAX_RESTARTS = 3;
    private static final int MAX_STEPS = 200;

    private final Dispatcher dispatcher;

    public Workflow(Dispatcher dispatcher) {
        this.dispatcher = dispatcher;
    }

    /** Throws when something could not be read or written. Nothing is lost then, and the caller tries again later. */
    public Resting pass(Project project, Intake intake, int number, Turn turn) {
        return project.claims().holding(number, () -> {
            for (int restarts = 0; ; restarts++) {
                try {
                    return steps(new Pass(project, number, turn), intake);
                } catch (Pass.Gone e) {
                    return new Resting(Optional.empty(), Set.of(), Optional.empty(), false);
                } catch (Superseded e) {
                    if (restarts == MAX_RESTARTS) {
                        throw new Unavailable(String.valueOf(e.getMessage()), e);
                    }
                    LOG.info("{}#{}: starting over: {}", project.target().slug(), number, e.getMessage());
                }
            }
        });
    }

    private Resting steps(Pass pass, Intake intake) {
        if (pass.corrupt()) {
            return holdCorrupt(pass);
        }
        var outbox = new Outbox(pass);
        var drained = pass.held() ? Outbox.Result.QUIET : outbox.drain();
        if (drained != Outbox.Result.QUIET) {
            pass.reread();
        }
        var sequel = Step.Sequel.REST;
        boolean more = drained != Outbox.Result.PARKED;
        for (int steps = 0; more && !pass.held(); steps++) {
            if (steps == MAX_STEPS) {
                throw new IllegalStateException(pass + " took " + MAX_STEPS + " steps in one pass");
            }
            if (!pass.hasPinnedComment() && !intake.askedFor(pass.issue(), pass.thread(pass.number()))) {
                LOG.info("{}: left alone, since no trusted person has asked for it", pass);
                return new Resting(Optional.of(pass.issue()), Set.of(), Optional.empty(), false);
            }
            var label = pass.label();
            var taken = step(pass, outbox, steps == 0);
            sequel = (taken.result == Outbox.Result.POSTPONED ? Step.none().retryLater() : taken.step).sequel();
            more = switch (taken.result) {
                case PARKED, POSTPONED -> false;
                case OVERTAKEN -> true;
                case QUIET, LANDED ->
                    taken.step.launch().isPresent()
                            || sequel.again()
                            || (!pass.turn().once() && !pass.label().equals(label));
            };
        }
        if (pass.held()) {
            new Runs(pass).withhold();
            dispatcher.whileHeld(pass, outbox);
        } else {
            outbox.commit(Step.none());
        }
        return rest(pass, sequel);
    }

    private record Taken(Step step, Outbox.Result result) {}

    private Taken step(Pass pass, Outbox outbox, boolean first) {
        var origin = pass.origin();
        long began = System.nanoTime();
        var outcome = "error";
        try {
            var taken = take(pass, outbox, first);
            outcome = "ok";
            return taken;
        } catch (Turn.NoSlot e) {
            outcome = "ok";
            pass.emit(Standings.of(pass, "a free slot"));
            throw e;
        } finally {
            pass.project()
                    .services()
                    .events()
                    .emit(
                            origin,
                            new Event.StageEvaluation(Math.round((System.nanoTime() - began) / 1e6) / 1e3, outcome));
        }
    }

    private Taken take(Pass pass, Outbox outbox, boolean first) {
        var runs = new Runs(pass);
        var saved = pass.state().copy();
        var interim = runs.collect();
        var undecided = pass.state().copy();
        try {
            var decided = interim.orElseGet(() -> dispatcher.decide(pass, first));
            try (var admission = runs.admit(decided, undecided)) {
                var result = outbox.commit(admission.step());
                runs.spent();
                boolean starts = admission.step().launch().isPresent()
                        && (result == Outbox.Result.QUIET || result == Outbox.Result.LANDED);
                if (starts) {
                    admission.start();
                    pass.reread();
                } else if (result != Outbox.Result.QUIET) {
                    pass.rereadAfterEffects();
                }
                return new Taken(admission.step(), result);
            }
        } catch (Turn.NoSlot e) {
            // What the steps before this one returned is saved; nothing of this one is.
            pass.state().revertTo(saved);
            outbox.commit(Step.none());
            throw e;
        }
    }

    /** There is no state to commit to, so this one comment is posted by its receipt alone. */
    private static Resting holdCorrupt(Pass pass) {
        var pinned = pass.view().pinned().orElseThrow();
        var notice = new PostComment(
                pass.number(),
                (":warning: %s My pinned state on this issue (comment %d) is not a JSON object, so I am leaving the issue alone. "
                                + "Restore the comment from its edit history and I will carry on.")
                        .formatted(pass.project().target().settings().mentions(), pinned.id()),
                Markers.receipt("corrupt " + pinned.body()),
                PostComment.Purpose.PLAIN);
        LOG.warn("{}: the pinned comment does not parse", pass);
        if (!pass.held() && !notice.landed(pass)) {
            notice.perform(pass);
        }
        return rest(pass, Step.Sequel.REST);
    }

    private static Resting rest(Pass pass, Step.Sequel sequel) {
        var state = pass.state();
        pass.emit(Standings.of(pass, sequel.waitsFor()));
        if (pass.label().filter(Label::ended).isPresent()) {
            state.get(Family.PARENT).ifPresent(pass.turn()::wake);
        }
        var watching = new HashSet<>(state.list(Family.CHILDREN));
        state.get(Keys.PULL).ifPresent(watching::add);
        watching.addAll(state.list(Late.CONSUMERS));
        state.get(Late.PUBLICATION).ifPresent(over -> watching.add(over.publishedPrNumber()));
        boolean retry = sequel.retry()
                || state.park().filter(park -> park.lift() == Park.Lift.RETRY).isPresent();
        return new Resting(Optional.of(pass.issue()), watching, sequel.wakeAt(), retry);
    }
}
