package orchestrator.run;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.BooleanSupplier;
import orchestrator.config.Setting;
import orchestrator.conversation.Steering;
import orchestrator.engine.Pass;
import orchestrator.process.Threads;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Looks at the issue once a watch while one of its jobs runs, and says when people have called that job off. */
final class Lookout implements BooleanSupplier {
    private static final Logger LOG = LoggerFactory.getLogger(Lookout.class);

    private final Pass pass;
    private final Duration interval;
    private long lastLook = System.nanoTime();
    private Future<?> look = CompletableFuture.completedFuture(null);
    private volatile boolean calledOff;

    Lookout(Pass pass) {
        this.pass = pass;
        var watch = pass.view().setting(Setting.WATCH_INTERVAL);
        var tick = pass.view().setting(Setting.POLL_INTERVAL);
        interval = watch.isZero() ? tick : Collections.min(List.of(watch, tick));
    }

    /** Never waits for GitHub, since the same thread enforces the job's timeout. */
    @Override
    public boolean getAsBoolean() {
        if (!calledOff && look.isDone() && System.nanoTime() - lastLook >= interval.toNanos()) {
            lastLook = System.nanoTime();
            look = Threads.IO.submit(this::look);
        }
        return calledOff;
    }

    boolean calledOff() {
        return calledOff;
    }

    private void look() {
        try {
            var aside = pass.aside();
            calledOff = new Steering(aside.view()).callsOffTheJob();
            if (!calledOff) {
                aside.answerMeanwhile();
            }
        } catch (Pass.Gone deleted) {
            calledOff = true;
        } catch (RuntimeException e) {
            LOG.debug("{}: could not be looked at during its job: {}", pass, e.toString());
        }
    }
}
