package orchestrator.fleet;

import java.time.Clock;
import java.util.Collection;
import java.util.List;
import orchestrator.analytics.Board;
import orchestrator.analytics.Warning;
import orchestrator.analytics.Warnings;
import orchestrator.config.Configuration;
import orchestrator.config.Setting;
import orchestrator.git.KeptWork;
import org.jspecify.annotations.Nullable;

/**
 * What a daemon shows the other hosts of itself.
 *
 * @param slots how many agents it may run at once
 * @param kept the refs under which it keeps unpushed commits of issues that were taken from it
 */
record Report(int slots, Board.@Nullable Snapshot board, List<Warning> warnings, List<String> kept) {
    private static final int MAX_KEPT = 50;

    static Report of(Configuration configuration, Clock clock, Collection<KeptWork> clones) {
        var board = Board.read(configuration.stateDir()).stream()
                .filter(snapshot -> snapshot.pid() == ProcessHandle.current().pid())
                .toList();
        return new Report(
                configuration.settings().get(Setting.MAX_PARALLEL_ISSUES_GLOBAL),
                board.isEmpty() ? null : board.get(0),
                Warnings.read(configuration, board, clock.instant()),
                clones.stream()
                        .flatMap(clone -> clone.refs().stream())
                        .limit(MAX_KEPT)
                        .toList());
    }
}
