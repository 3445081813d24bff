package orchestrator.dashboard.data;

import java.time.Clock;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import orchestrator.analytics.Board;
import orchestrator.analytics.postgres.Libpq;
import orchestrator.config.Configuration;
import orchestrator.config.LogPaths;

/**
 * Everything that the pages read.
 *
 * @param analytics empty, like the trajectories, when it is switched off
 */
public record Sources(
        Configuration configuration,
        Optional<RecordStore> analytics,
        Optional<TrajectoryFile> trajectories,
        Clock clock) {
    public static Sources of(Configuration configuration, Optional<Libpq> database, Clock clock) {
        var paths = LogPaths.of(configuration.host());
        return new Sources(
                configuration,
                database.<RecordStore>map(address -> new DatabaseRecords(address, clock))
                        .or(() -> paths.analytics().map(FileRecords::new)),
                paths.trajectories().map(TrajectoryFile::new),
                clock);
    }

    public Stream<RecordStore> stores() {
        return Stream.concat(analytics.stream(), trajectories.stream());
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

    public List<Board.Snapshot> boards() {
        return findsBoards() ? Board.read(configuration.stateDir()) : List.of();
    }

    public Stream<Board.Card> cards() {
        return boards().stream().flatMap(board -> board.cards().stream());
    }
}
