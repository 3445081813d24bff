package orchestrator.world;

import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import orchestrator.demo.github.Exchange;

/** Reads that lag behind writes: each address is answered twice more as it was before. */
public final class Lag {
    private static final int STALE_ANSWERS = 2;

    private Lag() {}

    public static void fromNow(World world) {
        var replica = world.repo.replica();
        var asked = new ConcurrentHashMap<String, Integer>();
        world.github.lag = read -> Optional.of(replica)
                .filter(old -> asked.merge(read.path() + read.query(), 1, Integer::sum) <= STALE_ANSWERS);
    }

    /** From the first write that matches until the next daemon asks who it is, since a restart outlasts a lag. */
    public static void behind(World world, Predicate<Exchange> write) {
        world.before(write, () -> {
            fromNow(world);
            world.before(request -> request.path().equals("/user"), () -> world.github.lag = read -> Optional.empty());
        });
    }
}
