package orchestrator.analytics;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import orchestrator.config.Configuration;
import orchestrator.config.LogPaths;
import orchestrator.event.IssueKey;

/** The one source of what is wrong on this host. It asks GitHub nothing. */
public final class Warnings {
    /** Less than this is not enough for a checkout or a commit. */
    private static final long FULL_BELOW_BYTES = 1 << 20;

    private Warnings() {}

    /** The disks are looked at from here, since a daemon cannot write down that it cannot write. */
    public static List<Warning> read(Configuration configuration, List<Board.Snapshot> daemons, Instant now) {
        var warnings = new ArrayList<Warning>();
        var folders = Stream.concat(
                Stream.of(configuration.worktreesDir(), configuration.host().logDir()),
                LogPaths.of(configuration.host()).analytics().stream());
        var full = folders.filter(Warnings::full).map(Path::toString).toList();
        if (!full.isEmpty()) {
            warnings.add(new Warning(
                    Warning.Kind.DISK_FULL,
                    "",
                    0,
                    "No space is left for " + String.join(" or ", full)
                            + ". Work stops, and what is shown may be out of date, until some is freed.",
                    now));
        }
        var subjects = new HashSet<IssueKey>();
        for (var daemon : daemons) {
            Health.read(configuration.stateDir(), daemon.pid()).ifPresent(report -> {
                if (report.dueBy() != null && now.isAfter(report.dueBy())) {
                    warnings.add(new Warning(
                            Warning.Kind.DAEMON_SILENT,
                            "",
                            0,
                            "The daemon (process %d) has stopped reporting: it is frozen, or cannot write in %s."
                                    .formatted(daemon.pid(), configuration.stateDir()),
                            report.writtenAt()));
                }
                report.warnings().stream()
                        .filter(warning -> subjects.add(new IssueKey(warning.repo(), warning.issue())))
                        .forEach(warnings::add);
            });
        }
        // While a repository cannot be reached, its issues fail for that same reason.
        warnings.removeIf(warning -> warning.issue() != 0 && subjects.contains(new IssueKey(warning.repo(), 0)));
        warnings.sort(
                Comparator.comparing(Warning::kind).thenComparing(Warning::repo).thenComparing(Warning::issue));
        return warnings;
    }

    /** A file that is yet to be made goes where its folder is. */
    private static boolean full(Path path) {
        var present = Stream.iterate(path.toAbsolutePath(), Objects::nonNull, Path::getParent)
                .filter(Files::exists)
                .findFirst()
                .map(Path::toFile);
        return present.filter(file -> file.getTotalSpace() > 0 && file.getUsableSpace() < FULL_BELOW_BYTES)
                .isPresent();
    }
}
