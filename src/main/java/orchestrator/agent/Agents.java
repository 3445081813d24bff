package orchestrator.agent;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Files;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;
import orchestrator.config.Backend;
import orchestrator.config.Configuration;
import orchestrator.config.Setting;
import orchestrator.event.Event;
import orchestrator.event.LiveEvent;
import orchestrator.process.Child;
import orchestrator.sandbox.Job;
import orchestrator.sandbox.Sandbox;
import orchestrator.text.Colours;
import orchestrator.text.Disk;
import orchestrator.text.JsonLines;
import orchestrator.text.Text;

/** Runs an agent's CLI in the sandbox and reads its output as it streams. */
public final class Agents {
    private static final int MAX_LINE_BYTES = 8 << 20;
    private static final Duration LINGER = Duration.ofSeconds(5);
    private static final Duration HEARD_EVERY = Duration.ofSeconds(10);

    private final Configuration configuration;
    private final Sandbox sandbox;

    public Agents(Configuration configuration, Sandbox sandbox) {
        this.configuration = configuration;
        this.sandbox = sandbox;
        Stream.of(Backend.values())
                .forEach(backend -> Descriptor.of(backend).files().noteSecrets(configuration));
    }

    /** Every text in the outcome is redacted. The listener hears what the agent is doing, as it happens. */
    public Outcome run(Request request, Consumer<Event> listener) {
        return run(request, listener, soFar -> {}, () -> false);
    }

    /**
     * The same, for a caller that must know of the run after its own crash.
     *
     * @param soFar hears what the outcome would be if the daemon died now: once the session is known, and as tokens are used
     * @param calledOff asked often; once true, the run is ended as a shutdown would end it
     */
    public Outcome run(Request request, Consumer<Event> listener, Consumer<Outcome> soFar, BooleanSupplier calledOff) {
        var scratchFile = Disk.unchecked(() -> Files.createTempFile("orchestrator-", ".txt"));
        try {
            var descriptor = Descriptor.of(request.spec());
            var folder = descriptor.files().prepare(configuration, request.place(), request.session());
            return run(
                    descriptor.reader().open(request, scratchFile, folder, configuration.secrets()),
                    listener,
                    soFar,
                    calledOff);
        } finally {
            Disk.delete(scratchFile);
        }
    }

    private Outcome run(Cli cli, Consumer<Event> listener, Consumer<Outcome> soFar, BooleanSupplier calledOff) {
        var secrets = configuration.secrets();
        var stall = configuration.settings().get(Setting.AGENT_STALL_TIMEOUT);
        long began = System.nanoTime();
        var lastOutput = new AtomicLong(began);
        var progress = new Progress(cli, soFar, began);
        var recorder = Recorder.of(cli.request, configuration, listener);
        var lastTold = new AtomicLong(began);
        var ended = sandbox.run(
                job(cli),
                output -> JsonLines.read(output, MAX_LINE_BYTES, line -> {
                    synchronized (cli) {
                        boolean wasClosed = cli.closed();
                        cli.read(line)
                                .ifPresent(doing -> listener.accept(new Event.AgentActivity(Text.head(
                                        secrets.redact(Colours.stripped(doing)).strip(), 200))));
                        recorder.accept(line);
                        progress.tell();
                        // Chatter after the result must not keep a finished run alive.
                        if (!(wasClosed && cli.closed()) && !cli.reconnecting()) {
                            lastOutput.set(System.nanoTime());
                            if (lastOutput.get() - lastTold.get() > HEARD_EVERY.toNanos()) {
                                lastTold.set(lastOutput.get());
                                listener.accept(new LiveEvent.AgentHeard());
                            }
                        }
                    }
                }),
                () -> {
                    synchronized (cli) {
                        var patience = cli.closed() ? LINGER : stall;
                        return calledOff.getAsBoolean()
                                || cli.astray()
                                || (!patience.isZero()
                                        && !cli.awaitsTask()
                                        && System.nanoTime() - lastOutput.get() > patience.toNanos());
                    }
                });
        synchronized (cli) {
            recorder.finish(cli.messages()).ifPresent(listener);
            boolean stopped = ended.exit().cause() == Child.Cause.OVERDUE && calledOff.getAsBoolean();
            return outcome(
                    cli,
                    stopped ? new Sandbox.Ended(ended.exit().interrupted(), ended.refusals()) : ended,
                    Progress.secondsSince(began));
        }
    }

    private Job job(Cli cli) {
        var request = cli.request;
        var argv = new ArrayList<>(List.of(Descriptor.of(request.spec()).program(configuration.host())));
        argv.addAll(request.spec().arguments());
        argv.addAll(cli.arguments());
        var agent = new Job.Agent(Descriptor.of(request.spec()).files(), Optional.of(cli.scratchFile));
        return new Job(request.place(), argv, cli.input(), request.timeout(), Optional.of(agent));
    }

    private Outcome outcome(Cli cli, Sandbox.Ended ended, double seconds) {
        var exit = ended.exit();
        var secrets = configuration.secrets();
        boolean stopped = exit.cause() != Child.Cause.ITSELF;
        int status = stopped && cli.closed() ? 0 : exit.status();
        var errors = secrets.redact(Colours.stripped(exit.errors()));
        var result = cli.result(stopped && !cli.closed() ? -1 : status, errors);
        var ending = result.ending();
        if (!cli.closed() && ending != Ending.OUT_OF_QUOTA) {
            if (exit.cause() == Child.Cause.OVERDUE) {
                ending = cli.reconnecting() ? Ending.PROVIDER_FAILED : Ending.TIMED_OUT;
            } else if (stopped || status == 137 || status == 143) {
                ending = Ending.INTERRUPTED;
            }
        }
        if (exit.cause() == Child.Cause.SHUTDOWN && ending != Ending.FINISHED) {
            ending = Ending.INTERRUPTED;
        }
        // Through UTF-8 and back, which replaces what no comment could carry.
        var text = new String(secrets.redact(result.text()).getBytes(UTF_8), UTF_8).replace("\0", "");
        boolean finished = ending == Ending.FINISHED;
        return new Outcome(
                ending,
                finished ? text : "",
                finished ? "" : Text.cut(text, 2000),
                ending == Ending.SESSION_LOST ? null : cli.session(),
                finished ? status : cli.failedExit(status),
                Text.tail(errors.strip(), 1024),
                ended.refusals().isEmpty() ? null : ended.refusals(),
                result.ending() == Ending.UNFINISHED_STEPS || (cli.awaitsTask() && !finished),
                cli.usage(),
                seconds,
                ending == Ending.OUT_OF_QUOTA
                        ? cli.resetsAt()
                                .or(() -> ResetTime.in(text, ZonedDateTime.now(ZoneId.systemDefault())))
                                .orElse(null)
                        : null,
                stopped || finished || (status < 128 && ending != Ending.INTERRUPTED)
                        ? null
                        : cli.signal(status).orElse(null),
                exit.cause() == Child.Cause.SHUTDOWN && !finished);
    }
}
