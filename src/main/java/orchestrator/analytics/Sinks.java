package orchestrator.analytics;

import java.time.Clock;
import java.util.Optional;
import orchestrator.config.Configuration;
import orchestrator.config.LogPaths;
import orchestrator.config.Setting;
import orchestrator.event.Event;
import orchestrator.event.Events;
import orchestrator.text.CanonicalJson;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Hands each event to whoever keeps a record of it. */
public final class Sinks implements Events {
    private static final Logger LOG = LoggerFactory.getLogger(Sinks.class);

    private final Clock clock;
    private final Optional<Board> board;
    private final EventFiles files;
    private final Optional<Retention> retention;

    public Sinks(Configuration configuration, Clock clock) {
        this(configuration, clock, Optional.of(new Board(configuration.stateDir(), clock)));
    }

    private Sinks(Configuration configuration, Clock clock, Optional<Board> board) {
        this.clock = clock;
        this.board = board;
        files = new EventFiles(configuration.host(), (file, record) -> file.append(CanonicalJson.spaced(record)));
        retention = LogPaths.of(configuration.host())
                .analytics()
                .map(path -> new Retention(path, configuration.settings().get(Setting.ANALYTICS_RETENTION_DAYS)));
    }

    /** For a process that does not poll, and that status must not take for a daemon. */
    public static Sinks withoutBoard(Configuration configuration, Clock clock) {
        return new Sinks(configuration, clock, Optional.empty());
    }

    /** Ends the writing that goes on between events, so that the folder can be deleted. */
    public void close() {
        board.ifPresent(Board::close);
    }

    @Override
    public void emit(Origin origin, Event event) {
        try {
            board.ifPresent(live -> live.emit(origin, event));
            files.write(clock.instant(), origin, event);
            if (event instanceof Event.Ticked) {
                retention.ifPresent(old -> old.pruneIfDue(clock.instant()));
            }
        } catch (RuntimeException e) {
            LOG.warn("{}: {} was not recorded in full: {}", origin.repo(), EventFields.name(event), e.toString());
        }
    }
}
