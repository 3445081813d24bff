package orchestrator.dashboard.data;

import java.time.Clock;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import orchestrator.analytics.EventFiles;
import orchestrator.analytics.Overview;
import orchestrator.analytics.StepLog;
import orchestrator.analytics.postgres.Libpq;
import orchestrator.config.Configuration;
import orchestrator.config.LogPaths;
import orchestrator.event.IssueKey;
import orchestrator.fleet.Company;

/**
 * Everything that the pages read.
 *
 * @param analytics empty, like the other files, when it is switched off
 * @param failures the failed runs, as trajectories with no steps
 */
public record Sources(
        Configuration configuration,
        Optional<RecordStore> analytics,
        Optional<TrajectoryFile> trajectories,
        Optional<TrajectoryFile> failures,
        Supplier<Overview> daemons,
        Clock clock) {
    public static Sources of(Configuration configuration, Optional<Libpq> database, Clock clock) {
        var paths = LogPaths.of(configuration.host());
        return new Sources(
                configuration,
                database.<RecordStore>map(address -> new DatabaseRecords(address, clock))
                        .or(() -> paths.analytics().map(FileRecords::new)),
                paths.trajectories().map(TrajectoryFile::new),
                EventFiles.failures(configuration.host()).map(TrajectoryFile::new),
                Company.observer(configuration, clock),
                clock);
    }

    public Stream<RecordStore> stores() {
        return Stream.concat(analytics.stream(), runFiles());
    }

    /** The files that have whole runs, the fuller one first. */
    public Stream<TrajectoryFile> runFiles() {
        return Stream.concat(trajectories.stream(), failures.stream());
    }

    /** Whether the settings say where a daemon keeps its board. */
    public boolean findsBoards() {
        return !configuration.targets().isEmpty()
                || !configuration
                        .host()
                        .environment()
                        .getOrDefault("WORKTREES_DIR", "")
                        .isBlank();
    }

    public Overview overview() {
        return findsBoards() ? daemons.get() : Overview.NONE;
    }

    public Present present() {
        var overview = overview();
        var served = new HashSet<>(overview.quota().keySet());
        overview.cards().keySet().forEach(issue -> served.add(issue.repo()));
        return new Present(overview, served, clock.instant());
    }

    public List<StepLog.Line> steps(IssueKey issue) {
        return findsBoards() ? StepLog.of(configuration.stateDir(), issue).lines() : List.of();
    }
}
