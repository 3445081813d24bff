package orchestrator.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import orchestrator.config.Configuration;
import orchestrator.config.Confinement;
import orchestrator.config.Setting;
import orchestrator.process.Child;
import orchestrator.process.Command;
import orchestrator.process.Permit;
import orchestrator.process.Supervisor;
import orchestrator.text.Disk;

/** Runs agents and the operator's commands, each as confined as its repository's settings ask. */
public final class Sandbox {
    private final Configuration configuration;
    private final List<Path> alsoHidden;
    private final Supervisor supervisor;

    /**
     * How a job ended.
     *
     * @param refusals a line for each connection that was refused, with the setting that allows it
     */
    public record Ended(Child.Exit exit, String refusals) {}

    public Sandbox(Configuration configuration, List<Path> alsoHidden) {
        this(configuration, alsoHidden, Permit.ALWAYS);
    }

    public Sandbox(Configuration configuration, List<Path> alsoHidden, Permit permit) {
        supervisor = new Supervisor(permit);
        this.configuration = configuration;
        this.alsoHidden = alsoHidden;
    }

    /** Why nothing can be run here, with the ways out. */
    public Optional<String> problem() {
        return configuration.settingsInUse().stream()
                .flatMap(settings -> settings.valid(Setting.AGENT_SANDBOX).stream())
                .min(Comparator.naturalOrder())
                .flatMap(strictest ->
                        Bubblewrap.problem(strictest, configuration.secrets().commandEnvironment()));
    }

    /** Runs the job until it exits, runs out of time, or the watcher says that it should be stopped. */
    public Ended run(Job job, Command.Reader output, BooleanSupplier overdue) {
        checkRunning();
        var environment = environment(job);
        var confinement = job.place().confinement();
        if (confinement == Confinement.ON) {
            try (var container = new Container(configuration, job)) {
                var exit = supervisor.run(
                        command(job, container.open(environment, hidden()), environment), true, output, () -> {
                            container.watch();
                            return overdue.getAsBoolean();
                        });
                return new Ended(exit, configuration.secrets().redact(String.join("\n", container.refusals())));
            }
        }
        boolean masked = confinement == Confinement.SECRETS;
        var words = new ArrayList<>(masked ? masking(job.place()) : List.of());
        // The shell finds the program, on the PATH that the job gets.
        words.addAll(List.of("/bin/sh", "-c", "exec \"$0\" \"$@\""));
        words.addAll(job.argv());
        var exit = supervisor.run(command(job, words, environment), masked, output, overdue);
        job.agent().ifPresent(agent -> agent.files().noteSecrets(configuration));
        return new Ended(exit, "");
    }

    /** Asks every child to stop, and starts no more. */
    public void stop() {
        supervisor.stop();
    }

    /** Throws Stopping once shutdown has begun, and Unavailable without the permit. */
    public void checkRunning() {
        supervisor.checkRunning();
    }

    public void kill() {
        supervisor.kill();
    }

    private Map<String, String> environment(Job job) {
        var secrets = configuration.secrets();
        var environment = job.agent().isPresent() ? secrets.agentEnvironment() : secrets.commandEnvironment();
        environment.putAll(secrets.passed(job.place().settings()));
        environment.putAll(job.place().gitIdentity());
        job.place().worktree().ifPresent(worktree -> worktree.lfs().enableIn(environment));
        return environment;
    }

    private static Command command(Job job, List<String> words, Map<String, String> environment) {
        return new Command(words, job.place().directory(), environment, job.timeout())
                .withInput(job.input().getBytes(UTF_8));
    }

    private List<Path> hidden() {
        return Stream.concat(configuration.hidden().stream(), alsoHidden.stream())
                .toList();
    }

    /** The whole host, less the files that hold secrets. */
    private List<String> masking(Workplace place) {
        var empty = configuration.stateDir().resolve("empty");
        if (!Files.exists(empty)) {
            Disk.write(empty, "");
        }
        var mounts = new Mounts();
        mounts.bind(Path.of("/"), Path.of("/"), Mounts.Access.WITH_DEVICES);
        mounts.fresh("--dev", "/dev");
        mounts.fresh("--proc", "/proc");
        mounts.showOurs(Workplace.imagesIn(place.own()));
        mounts.hide(hidden().stream(), empty);
        return Stream.concat(Bubblewrap.MASKING.stream(), mounts.options().stream())
                .toList();
    }
}
