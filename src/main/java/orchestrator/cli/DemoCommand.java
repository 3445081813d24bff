package orchestrator.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.PrintStream;
import java.time.Clock;
import java.time.ZoneId;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import orchestrator.demo.Story;
import orchestrator.process.Signals;
import orchestrator.process.Threads;
import picocli.CommandLine;

/** Runs the real daemon against a local GitHub. */
@CommandLine.Command(
        name = "demo",
        description = "Watch an issue become a merged pull request, on a local GitHub with scripted agents.")
final class DemoCommand implements Callable<Integer> {
    @Override
    public Integer call() throws InterruptedException, ExecutionException, TimeoutException {
        var story = new Story(new PrintStream(System.out, true, UTF_8));
        var wiring = new Wiring(
                story.settings(), Optional.empty(), Clock.system(ZoneId.systemDefault()), System.err::println);
        new Logging(Logging.Verbosity.WARNING, wiring.configuration().secrets()::redact).toStandardError();
        var daemon = wiring.daemon((origin, event) -> {});
        Signals.onShutdown(() -> {
            daemon.stop();
            story.close();
        });
        Threads.IO.execute(daemon::poll);
        story.tell();
        return 0;
    }
}
