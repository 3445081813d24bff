package orchestrator.fleet;

import java.time.Duration;
import java.util.List;
import orchestrator.github.OtherHosts;

/** GitHub's write budget for all hosts together, and the last check before each write. */
record SharedWrites(Database database, Lease lease, ClaimTable claims) implements OtherHosts {
    @Override
    public int sharing() {
        return lease.daemons();
    }

    @Override
    public Duration reserveCreation(String account, List<Allowance> allowances) {
        return database.inTurn("creations " + account, handle -> {
            // An allowance is used up for as long as the oldest of its last so many requests is inside its span.
            var wait = allowances.stream()
                    .flatMap(allowance -> handle
                            .select("""
                            SELECT ceil(1000 * extract(epoch FROM sent_at + make_interval(secs => ?) - clock_timestamp()))
                            FROM fleet_creations WHERE account = ? ORDER BY sent_at DESC OFFSET ? LIMIT 1""", allowance.span().toSeconds(), account, allowance.units() - 1)
                            .mapTo(Long.class)
                            .findOne()
                            .stream())
                    .reduce(0L, Math::max);
            if (wait == 0) {
                handle.execute("INSERT INTO fleet_creations VALUES (?, clock_timestamp())", account);
            }
            return Duration.ofMillis(wait);
        });
    }

    @Override
    public void beforeWrite() {
        claims.confirmForWrite();
    }
}
