package orchestrator.fleet;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import orchestrator.config.BadSettings;
import orchestrator.config.Configuration;
import orchestrator.config.Setting;
import orchestrator.process.Permit;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.SqlStatement;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * This daemon's sign of life in the database. The others honour it until the database's clock says that it has run
 * out. The daemon itself stops trusting it much sooner, by its own clocks.
 */
final class Lease implements Permit {
    private static final Logger LOG = LoggerFactory.getLogger(Lease.class);
    private static final int RENEWALS = 25;
    private static final int TRUSTED_RENEWALS = 10;

    /** The monotonic clock stands still while a machine sleeps, and the wall clock can be set back, so both count. */
    private record Moment(long nanos, Instant time) {
        Duration age(Clock clock) {
            return Collections.max(
                    List.of(Duration.ofNanos(System.nanoTime() - nanos), Duration.between(time, clock.instant())));
        }
    }

    /** @param young whether the database has only just started, or been emptied */
    private record Renewed(int daemons, boolean young) {}

    final Identity me;
    private final Database database;
    private final Configuration configuration;
    private final Clock clock;
    private final Duration term;
    private final Set<Long> repositories = ConcurrentHashMap.newKeySet();
    private volatile int daemons = 1;
    private volatile boolean young = true;
    private final AtomicInteger joins = new AtomicInteger();
    private @Nullable Moment renewed;
    private @Nullable Moment cameBack;
    private String trouble = "it has not reached the database yet";
    private boolean withdrawn = true;
    private boolean ended;
    private int working;

    Lease(Database database, Identity me, Configuration configuration, Clock clock) {
        this.database = database;
        this.me = me;
        this.configuration = configuration;
        this.clock = clock;
        term = configuration.settings().get(Setting.CLUSTER_TAKEOVER_SECONDS);
    }

    Duration betweenRenewals() {
        return term.dividedBy(RENEWALS);
    }

    private Duration trusted() {
        return betweenRenewals().multipliedBy(TRUSTED_RENEWALS);
    }

    /** Once withdrawn it stays so until all work that began before has ended, since that may be on issues that are lost. */
    @Override
    public synchronized boolean withdrawn() {
        if (!withdrawn && !fresh()) {
            withdraw(
                    trouble.isEmpty()
                            ? "it has not reached the database for " + trusted().toSeconds() + " s"
                            : trouble);
        }
        return withdrawn;
    }

    @Override
    public synchronized void require() {
        if (withdrawn()) {
            throw new Paused(trouble.isEmpty() ? "its earlier work has yet to stop" : trouble);
        }
    }

    <T> T during(Supplier<T> work) {
        synchronized (this) {
            require();
            working++;
        }
        try {
            return work.get();
        } finally {
            synchronized (this) {
                working--;
            }
        }
    }

    /** After an outage the other hosts get time to come back too. */
    synchronized boolean mayTakeOver() {
        return !young && (cameBack == null || cameBack.age(clock).compareTo(trusted()) > 0);
    }

    /** How many daemons are polling. */
    int daemons() {
        return daemons;
    }

    /** Changes whenever the database may have forgotten what this daemon told it. */
    int joins() {
        return joins.get();
    }

    /** An earlier daemon of this host that stopped no longer stands in for it there. */
    void serve(long repository) {
        repositories.add(repository);
        database.call(handle ->
                bound(handle.createUpdate("""
                UPDATE fleet_daemons SET repos = CASE WHEN stopped THEN array_remove(repos, :repo) ELSE :repos END
                WHERE id = :daemon OR (host = :host AND stopped)""")).bind("repo", repository).execute());
    }

    /**
     * True when this ends a pause or an outage. Throws BadSettings, with the host paused, for a schema that is too new.
     */
    boolean renew() {
        var asked = new Moment(System.nanoTime(), clock.instant());
        try {
            var answer = database.call(this::extend).orElseGet(this::join);
            daemons = Math.max(1, answer.daemons);
            young = answer.young;
            return succeeded(asked);
        } catch (Paused e) {
            failed(e.reason);
            return false;
        } catch (BadSettings e) {
            withdraw(String.valueOf(e.getMessage()));
            throw e;
        }
    }

    /** The host keeps its issues for as long as it may take to come back. Claims of work that has not ended run out. */
    void end() {
        boolean idle;
        synchronized (this) {
            ended = true;
            withdrawn = true;
            trouble = "it is stopping";
            idle = working == 0;
        }
        database.call(handle -> bound(handle.createUpdate("""
                UPDATE fleet_daemons SET stopped = true, owns_until = now() + make_interval(secs => :away),
                    alive_until = CASE WHEN :idle THEN now() ELSE alive_until END
                WHERE id = :daemon"""))
                .bind(
                        "away",
                        configuration
                                .settings()
                                .get(Setting.CLUSTER_RETURN_SECONDS)
                                .toSeconds())
                .bind("idle", idle)
                .execute());
    }

    /** The statement with the names that say who is asking. */
    <S extends SqlStatement<S>> S bound(S statement) {
        return statement
                .bind("daemon", me.daemon())
                .bind("host", me.host())
                .bind("term", term.toSeconds())
                .bindArray("repos", Long.class, List.copyOf(repositories));
    }

    /** Empty when the lease has run out, or the database has lost it. */
    private Optional<Renewed> extend(Handle handle) {
        var version = Schema.version(handle);
        version.ifPresent(Schema::requireKnown);
        return version.flatMap(known -> bound(handle.createQuery("""
                UPDATE fleet_daemons SET seen_at = now(), repos = :repos,
                    alive_until = now() + make_interval(secs => :term), owns_until = now() + make_interval(secs => :term)
                WHERE id = :daemon AND alive_until > now() AND NOT stopped
                RETURNING (SELECT count(*) FROM fleet_daemons WHERE alive_until > now() AND repos <> '{}'),
                    now() < make_interval(secs => :trusted)
                        + greatest(pg_postmaster_start_time(), (SELECT max(created_at) FROM fleet_schema))"""))
                .bind("trusted", trusted().toSeconds())
                .map((row, context) -> new Renewed(row.getInt(1), row.getBoolean(2)))
                .findOne());
    }

    private Renewed join() {
        synchronized (this) {
            if (ended) {
                throw new Paused(trouble);
            }
            if (!withdrawn) {
                withdraw("the database no longer has its lease");
            }
        }
        var answer = database.inTurn("joining", handle -> {
            Schema.prepare(handle);
            refuseTwin(handle);
            bound(handle.createUpdate("""
                    INSERT INTO fleet_daemons (id, host, name, machine, repos, seen_at, alive_until, owns_until)
                    VALUES (:daemon, :host, :name, :machine, :repos, now(), 'infinity', now())
                    ON CONFLICT (id) DO UPDATE SET alive_until = 'infinity' WHERE NOT fleet_daemons.stopped"""))
                    .bind("name", me.name())
                    .bind("machine", me.machine())
                    .execute();
            return extend(handle).orElseThrow(() -> new Paused("it is stopping"));
        });
        joins.incrementAndGet();
        return answer;
    }

    private void refuseTwin(Handle handle) {
        handle.select(
                        "SELECT name FROM fleet_daemons WHERE host = ? AND machine <> ? AND alive_until > now()",
                        me.host(),
                        me.machine())
                .mapTo(String.class)
                .findFirst()
                .ifPresent(twin -> {
                    throw new Paused(
                            "%s has the same host id. If this machine is a copy of that one, delete %s here and start again"
                                    .formatted(twin, Identity.file(configuration)));
                });
    }

    private synchronized boolean succeeded(Moment asked) {
        // Before the lease is extended, so that a freeze is noticed whichever thread wakes first.
        boolean wasWithdrawn = withdrawn();
        if (ended) {
            return false;
        }
        boolean hadTrouble = !trouble.isEmpty();
        if (wasWithdrawn && renewed != null) {
            cameBack = asked;
        }
        renewed = asked;
        trouble = "";
        withdrawn = wasWithdrawn && (working > 0 || !fresh());
        boolean resumed = !withdrawn && (wasWithdrawn || hadTrouble);
        if (resumed) {
            LOG.info("This host, {}, is at work with the others at {}", me.name(), database);
        }
        return resumed;
    }

    private synchronized void failed(String reason) {
        if (!ended && (trouble.isEmpty() || (renewed == null && !reason.equals(trouble)))) {
            LOG.warn("Paused, since {}. Work goes on by itself once that is over", reason);
        }
        trouble = reason;
    }

    private synchronized void withdraw(String reason) {
        if (!withdrawn) {
            LOG.warn("Stopping this host's agents, and writing nothing, since {}", reason);
        }
        withdrawn = true;
        trouble = reason;
    }

    private boolean fresh() {
        return renewed != null && renewed.age(clock).compareTo(trusted()) < 0;
    }
}
