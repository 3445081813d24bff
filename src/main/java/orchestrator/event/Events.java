package orchestrator.event;

import org.jspecify.annotations.Nullable;

/** Hears what happens. A listener never throws: no failure of its own may affect an issue. */
public interface Events {
    /**
     * Where an event happened.
     *
     * @param stage the label without its prefix
     */
    record Origin(String repo, int issue, @Nullable String stage) {}

    void emit(Origin origin, Event event);
}
