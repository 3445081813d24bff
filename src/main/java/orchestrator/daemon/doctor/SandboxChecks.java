package orchestrator.daemon.doctor;

import java.nio.file.Files;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import orchestrator.agent.Descriptor;
import orchestrator.config.AgentSpec;
import orchestrator.config.Backend;
import orchestrator.config.Configuration;
import orchestrator.config.Confinement;
import orchestrator.config.Setting;
import orchestrator.config.Settings;
import orchestrator.process.Command;
import orchestrator.process.Tail;
import orchestrator.sandbox.Job;
import orchestrator.sandbox.Sandbox;
import orchestrator.sandbox.Workplace;
import orchestrator.text.Disk;
import orchestrator.text.Text;

/**
 * Checks the sandbox, and runs each agent CLI inside it as a repository's runs would.
 *
 * @param scratch the configuration, with its worktrees in a scratch folder
 */
record SandboxChecks(Configuration scratch, Consumer<Finding> report) {
    private static final List<Setting<?>> SHAPING = List.of(
            Setting.AGENT_SANDBOX,
            Setting.SANDBOX_READ,
            Setting.SANDBOX_WRITE,
            Setting.SANDBOX_HOSTS,
            Setting.SANDBOX_NETWORK,
            Setting.PASS_ENV);

    void run() {
        var usable = scratch.settingsInUse().stream()
                .filter(settings -> SHAPING.stream()
                        .allMatch(setting -> settings.valid(setting).isPresent()))
                .toList();
        var trouble = Finding.of(
                "sandbox",
                "install util-linux",
                () -> new Sandbox(scratch, List.of())
                        .problem()
                        .map(problem -> new Finding(Finding.Grade.FAIL, "sandbox", problem))
                        .orElse(Finding.ok("sandbox", "")));
        boolean works = trouble.grade() == Finding.Grade.OK;
        var findings = new LinkedHashSet<>(works ? List.of() : List.of(trouble));
        var tried = new HashSet<List<Object>>();
        for (var settings : usable) {
            if (works) {
                findings.add(confinement(settings.get(Setting.AGENT_SANDBOX)));
            }
            absent(settings).forEach(findings::add);
            var shape = SHAPING.stream().map(settings::text).toList();
            backends(settings)
                    .filter(backend -> works && tried.add(List.of(backend, shape)))
                    .forEach(backend -> findings.add(agent(backend, settings)));
        }
        findings.forEach(report);
    }

    private static Finding confinement(Confinement confinement) {
        return switch (confinement) {
            case ON -> Finding.ok("sandbox", "bubblewrap works");
            case SECRETS ->
                Finding.warn(
                        "sandbox",
                        "with AGENT_SANDBOX=secrets, agents can read and write nearly all that you can",
                        "keep that to the repositories that need it");
            case OFF ->
                Finding.warn(
                        "sandbox",
                        "it is off, so agents can read the token",
                        "install bubblewrap and unset AGENT_SANDBOX");
        };
    }

    /** What is listed and is not there. */
    private Stream<Finding> absent(Settings settings) {
        var host = scratch.host();
        return Stream.concat(
                Stream.of(Setting.SANDBOX_READ, Setting.SANDBOX_WRITE)
                        .flatMap(setting -> settings.get(setting).stream()
                                .map(host::path)
                                .filter(path -> !Files.exists(path))
                                .map(path -> Finding.warn(
                                        setting.name(),
                                        path + " does not exist",
                                        "create it, or take it off the list"))),
                settings.get(Setting.PASS_ENV).stream()
                        .filter(name -> !host.environment().containsKey(name))
                        .map(name -> Finding.warn(
                                "PASS_ENV", name + " is not set", "set it in the environment or in " + host.dotEnv())));
    }

    private static Stream<Backend> backends(Settings settings) {
        var roles = Stream.of(Setting.DEV_AGENT, Setting.REVIEW_AGENT, Setting.DECOMPOSE_AGENT)
                .flatMap(role -> settings.valid(role).stream());
        return Stream.concat(roles, settings.valid(Setting.AGENT_PROFILES).orElse(Map.of()).values().stream())
                .map(AgentSpec::backend)
                .sorted();
    }

    private Finding agent(Backend backend, Settings settings) {
        var name = backend.toString();
        var descriptor = Descriptor.of(backend);
        var program = descriptor.program(scratch.host());
        boolean contained = settings.get(Setting.AGENT_SANDBOX) == Confinement.ON;
        var fix = "install it, set %s to its path, %sor name another CLI in DEV_AGENT, REVIEW_AGENT and DECOMPOSE_AGENT"
                .formatted(descriptor.programSetting().name(), contained ? "list what it needs in SANDBOX_READ, " : "");
        return Finding.of(name, fix, () -> {
            var version = run(descriptor, settings, List.of("--version"));
            if (!version.ok()) {
                return Finding.fail(
                        name, "it does not run (" + Text.tail(version.errors().strip(), 200) + ")", fix);
            }
            var known = Text.head(version.output().strip().lines().findFirst().orElse(program), 80);
            return descriptor.loginCheck().isEmpty()
                            || run(descriptor, settings, descriptor.loginCheck())
                                    .ok()
                    ? Finding.ok(name, known)
                    : Finding.warn(
                            name,
                            known + " says that it is not logged in",
                            "run " + program + " and log in, unless it uses an API key"
                                    + (contained
                                            ? ". A login in the desktop's keyring needs AGENT_SANDBOX=secrets"
                                            : ""));
        });
    }

    private Command.Result run(Descriptor descriptor, Settings settings, List<String> arguments) {
        var folder = scratch.worktreesDir();
        var directory = Disk.unchecked(() -> Files.createDirectories(folder.resolve("work")));
        var job = new Job(
                Workplace.plain(settings, directory, folder.resolve("own")),
                Stream.concat(Stream.of(descriptor.program(scratch.host())), arguments.stream())
                        .toList(),
                "",
                HostChecks.PATIENCE,
                Optional.of(new Job.Agent(descriptor.files(), Optional.empty())));
        var output = new Tail();
        var ended = new Sandbox(scratch, List.of()).run(job, output::drain, () -> false);
        return new Command.Result(
                ended.exit().status(),
                output.text(),
                Text.paragraphs(ended.exit().errors(), ended.refusals()));
    }
}
