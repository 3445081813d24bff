package orchestrator.analytics;

import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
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

    private final Optional<Board> board;
    private final List<Events> listeners = new ArrayList<>();

    public Sinks(Configuration configuration, Clock clock) {
        this(configuration, clock, Optional.of(new Board(configuration.stateDir(), clock)));
    }

    private Sinks(Configuration configuration, Clock clock, Optional<Board> board) {

        this.board = board;
        var files = new EventFiles(configuration.host(), (file, record) -> file.append(CanonicalJson.spaced(record)));
        listeners.add((origin, event) -> files.write(clock.instant(), origin, event));
        board.ifPresent(live ->
                listeners.addAll(List.of(live, new Health(configuration, clock), new StepLogs(configuration, clock))));
        Stream.concat(
                        LogPaths.of(configuration.host()).analytics().stream(),
                        EventFiles.failures(configuration.host()).stream())
                .map(path -> new Retention(path, configuration.settings().get(Setting.ANALYTICS_RETENTION_DAYS)))
                .forEach(old -> listeners.add((origin, event) -> {
                    if (event instanceof Event.Ticked) {
                        old.pruneIfDue(clock.instant());
                    }
                }));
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
        for (var listener : listeners) {
            try {
                listener.emit(origin, event);
            } catch (RuntimeException e) {
                LOG.warn("{}: {} was not recorded in full: {}", origin.repo(), EventFields.name(event), e.toString());
            }
        }
    }
}
