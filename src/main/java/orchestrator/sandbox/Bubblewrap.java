package orchestrator.sandbox;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.stream.Stream;
import orchestrator.config.Confinement;
import orchestrator.process.Command;
import orchestrator.text.Disk;
import orchestrator.text.Text;

/** The start of bubblewrap's command line, and what to do on a host where that is refused. */
final class Bubblewrap {
    static final List<String> CONTAINING =
            List.of("bwrap", "--unshare-all", "--as-pid-1", "--die-with-parent", "--cap-drop", "ALL");

    static final List<String> MASKING = List.of("bwrap", "--unshare-pid", "--die-with-parent", "--cap-drop", "ALL");

    private Bubblewrap() {}

    /** Empty when bubblewrap can make what this confinement needs. */
    static Optional<String> problem(Confinement confinement, Map<String, String> environment) {
        var words = new ArrayList<>(List.of("setsid"));
        if (confinement != Confinement.OFF) {
            words.addAll(confinement == Confinement.ON ? CONTAINING : MASKING);
            words.addAll(List.of("--ro-bind", "/", "/", "--proc", "/proc", "--dev", "/dev"));
        }
        words.addAll(List.of("/bin/sh", "-c", ":"));
        var probe = new Command(words, Path.of("/"), environment, Duration.ofSeconds(30)).run();
        return probe.ok()
                ? Optional.empty()
                : Optional.of(
                        "AGENT_SANDBOX is %s, but bubblewrap does not work here (%s). %s Or set AGENT_SANDBOX=off, and agents can read the token"
                                .formatted(
                                        Text.lower(confinement.name()),
                                        Text.tail(probe.errors().strip(), 300),
                                        probe.exit() == 127
                                                ? "Install it: the package is named bubblewrap."
                                                : steps(Path.of("/"), program(environment))));
    }

    /** For a host, whose files are under the root, that has bubblewrap and refuses to run it. */
    static String steps(Path root, String program) {
        BiPredicate<String, String> reads = (file, value) ->
                Disk.read(root.resolve("proc/sys/" + file)).map(String::strip).equals(Optional.of(value));
        var steps = new ArrayList<String>();
        boolean container = Stream.of(".dockerenv", "run/.containerenv", "run/secrets/kubernetes.io")
                .map(root::resolve)
                .anyMatch(Files::exists);
        if (container) {
            steps.add("This is a container, which must be allowed to make namespaces. Start it with"
                    + " `--security-opt seccomp=unconfined --security-opt apparmor=unconfined"
                    + " --security-opt systempaths=unconfined` (Podman: `--security-opt unmask=ALL`; Kubernetes:"
                    + " Unconfined seccomp and AppArmor profiles, `procMount: Unmasked` and `hostUsers: false`).");
        }
        if (reads.test("kernel/apparmor_restrict_unprivileged_userns", "1")) {
            steps.add("AppArmor lets only programs with a profile make user namespaces. As root"
                    + (container ? " on the container's host" : "") + ", save"
                    + " `abi <abi/4.0>, profile bwrap " + program + " flags=(unconfined) { userns, }`"
                    + " as /etc/apparmor.d/bwrap, and run `apparmor_parser -r /etc/apparmor.d/bwrap`.");
        }
        if (reads.test("kernel/unprivileged_userns_clone", "0")) {
            steps.add(turnOn("kernel.unprivileged_userns_clone=1"));
        }
        if (reads.test("user/max_user_namespaces", "0")) {
            steps.add(turnOn("user.max_user_namespaces=15000"));
        }
        return steps.isEmpty()
                ? "Let this user make namespaces: look for RestrictNamespaces or SystemCallFilter in the daemon's"
                        + " systemd unit, and for denials in the kernel's log."
                : String.join(" ", steps);
    }

    private static String turnOn(String setting) {
        return "User namespaces are turned off. As root, save `%s` in /etc/sysctl.d/60-userns.conf, and run `sysctl --system`."
                .formatted(setting);
    }

    private static String program(Map<String, String> environment) {
        return Command.find("bwrap", environment)
                .map(file -> Disk.unchecked(file::toRealPath).toString())
                .orElse("/usr/bin/bwrap");
    }
}
