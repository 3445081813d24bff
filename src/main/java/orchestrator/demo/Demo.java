package orchestrator.demo;

import java.nio.file.Path;
import java.util.List;
import orchestrator.demo.github.LocalRepository;
import orchestrator.event.Event;

/** Something to watch on the local GitHub while the real daemon polls it. */
public interface Demo extends AutoCloseable {
    /** Plays the maintainer's part. False when the issue did not get to the end. */
    boolean play() throws InterruptedException;

    LocalRepository repository();

    /** What the daemon emits. */
    default void hear(Event event) {}

    /** What agents must not see, beyond the usual secrets. */
    default List<Path> hidden() {
        return List.of();
    }

    /** Called once the daemon has stopped. */
    @Override
    void close();
}
