package orchestrator.daemon;

import java.util.function.Supplier;
import orchestrator.config.Target;
import orchestrator.engine.Claims;
import orchestrator.engine.Resting;
import orchestrator.engine.Turn;
import orchestrator.event.Event;
import orchestrator.event.Events;
import orchestrator.event.LiveEvent;
import orchestrator.process.Stopping;

/** Tells the sinks what keeps a repository or one of its issues from being served. */
record HealthReport(Target target, Events events) {
    /** Until GitHub has first answered, an empty board says nothing of the repository. */
    void starting() {
        emit(0, new LiveEvent.Polled("The daemon has started, and is waiting for GitHub's first answer.", false));
    }

    /** Runs a question to GitHub, and tells how it went. */
    void asking(boolean again, Runnable question) {
        try {
            question.run();
            emit(0, new LiveEvent.Polled("", again));
        } catch (Stopping e) {
            throw e;
        } catch (RuntimeException e) {
            emit(0, new LiveEvent.Polled(cause(e), again));
            throw e;
        }
    }

    /** Runs a pass, and tells if it failed or found no issue. */
    Resting passing(int issue, Supplier<Resting> pass) {
        try {
            var resting = pass.get();
            emit(issue, new LiveEvent.Queued(false));
            if (resting.issue().isEmpty()) {
                emit(issue, new LiveEvent.Gone());
            }
            return resting;
        } catch (Turn.NoSlot e) {
            emit(issue, new LiveEvent.Queued(true));
            throw e;
        } catch (Claims.Elsewhere e) {
            emit(issue, new LiveEvent.Gone());
            throw e;
        } catch (Stopping | Claims.Taken e) {
            throw e;
        } catch (RuntimeException e) {
            emit(issue, new LiveEvent.PassFailed(cause(e)));
            throw e;
        }
    }

    private static String cause(RuntimeException failure) {
        return Poller.mayPass(failure)
                ? String.valueOf(failure.getMessage())
                : failure + ". The daemon's log has more.";
    }

    private void emit(int issue, Event event) {
        events.emit(new Events.Origin(target.slug(), issue, null), event);
    }
}
