package orchestrator.analytics;

import java.time.Clock;
import orchestrator.config.Configuration;
import orchestrator.event.Event;
import orchestrator.event.Events;

/** Hands each event to whoever keeps a record of it. */
public final class Sinks implements Events {
    private final Board board;

    public Sinks(Configuration configuration, Clock clock) {
        board = new Board(configuration.stateDir(), clock);
    }

    @Override
    public void emit(Origin origin, Event event) {
        board.emit(origin, event);
    }
}
