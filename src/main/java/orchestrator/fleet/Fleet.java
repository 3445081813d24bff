package orchestrator.fleet;

import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import orchestrator.agent.UsageLimits;
import orchestrator.analytics.DailySpend;
import orchestrator.analytics.Overview;
import orchestrator.config.BadSettings;
import orchestrator.config.Configuration;
import orchestrator.config.Target;
import orchestrator.engine.Peers;
import orchestrator.git.Clone;
import orchestrator.git.KeptWork;
import orchestrator.github.GitHubRepository;
import orchestrator.github.OtherHosts;
import orchestrator.process.Permit;
import orchestrator.process.Threads;
import orchestrator.text.Json;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** This daemon's part in several hosts that serve the same repositories. It exists only where CLUSTER_DB_URL is set. */
final class Fleet implements Company {
    private static final Logger LOG = LoggerFactory.getLogger(Fleet.class);
    private static final int ROUNDS_BETWEEN_TIDYINGS = 15;

    private final Configuration configuration;
    private final Clock clock;
    private final Database database;
    private final Lease lease;
    private final ClaimTable claims;
    private final DailySpend spend;
    private final Map<Long, SharedRepository> repositories = new ConcurrentHashMap<>();
    private final Map<String, String> logins = new ConcurrentHashMap<>();
    private final Map<String, KeptWork> clones = new ConcurrentHashMap<>();

    /** Apart from the other, so that nothing slow delays the lease. */
    private final ScheduledExecutorService renewing = Threads.timer("lease");

    private final ScheduledExecutorService exchanging = Threads.timer("fleet");
    private List<Object> published = List.of();
    private int tidiedAtJoin;
    private long rounds;

    /** Throws BadSettings for an address that cannot be read or a schema that is too new. A database that is down is waited for. */
    Fleet(Configuration configuration, Clock clock) {
        this.configuration = configuration;
        this.clock = clock;
        database = new Database(configuration);
        try {
            lease = new Lease(database, Identity.of(configuration), configuration, clock);
            lease.renew();
        } catch (RuntimeException e) {
            database.close();
            throw e;
        }
        claims = new ClaimTable(database, lease);
        spend = new DailySpend(configuration, clock, new SharedSpending(database, lease.me.host()));
        repeat(renewing, () -> {
            if (lease.renew()) {
                repositories.values().forEach(SharedRepository::resumed);
            }
        });
        repeat(exchanging, this::exchange);
    }

    @Override
    public Permit permit() {
        return lease;
    }

    @Override
    public OtherHosts writes() {
        return new SharedWrites(database, lease, claims);
    }

    @Override
    public DailySpend spend() {
        return spend;
    }

    @Override
    public Overview overview() {
        return new FleetReader(configuration, clock, database).get();
    }

    @Override
    public UsageLimits limits(UsageLimits local) {
        return new SharedLimits(database, SharedLimits.account(configuration), local);
    }

    @Override
    public Peers peers(Target target, GitHubRepository github) {
        logins.put(target.slug(), github.login());
        clones.computeIfAbsent(target.slug(), slug -> new KeptWork(new Clone(target, configuration)));
        return repositories.computeIfAbsent(
                github.id(), id -> new SharedRepository(target, id, configuration.stateDir(), database, lease, claims));
    }

    @Override
    public void leave() {
        if (renewing.isShutdown()) {
            return;
        }
        renewing.shutdown();
        exchanging.shutdown();
        try (database) {
            lease.end();
            claims.releaseLeftovers();
        } catch (Paused e) {
            LOG.warn("The other hosts were not told of this stop, and will take its issues over: {}", e.reason);
        }
    }

    private void repeat(ScheduledExecutorService timer, Runnable work) {
        long pause = lease.betweenRenewals().toMillis();
        var unused = timer.scheduleWithFixedDelay(
                () -> {
                    try {
                        work.run();
                    } catch (Paused | BadSettings e) {
                        LOG.debug("{}", e.getMessage());
                    } catch (RuntimeException e) {
                        if (!timer.isShutdown()) {
                            LOG.error("The exchange with the other hosts failed", e);
                        }
                    }
                },
                pause,
                pause,
                TimeUnit.MILLISECONDS);
    }

    private void exchange() {
        lease.require();
        claims.releaseLeftovers();
        repositories.values().forEach(SharedRepository::refresh);
        int joins = lease.joins();
        if (rounds++ % ROUNDS_BETWEEN_TIDYINGS == 0 || joins != tidiedAtJoin) {
            spend.today();
            tidy();
            tidiedAtJoin = joins;
        }
        publish(joins);
    }

    private void publish(int joins) {
        var report = Report.of(configuration, clock, clones.values());
        var now = List.of(joins, Map.copyOf(logins), report);
        if (!now.equals(published)) {
            database.call(handle -> handle.execute(
                    "UPDATE fleet_daemons SET profile = ?, report = ? WHERE id = ?",
                    Json.tree(Profile.of(configuration, clock, logins)).toString(),
                    Json.tree(report).toString(),
                    lease.me.daemon()));
            published = now;
        }
    }

    private void tidy() {
        database.inTurn(
                "tidying",
                handle -> handle.createBatch()
                        .add(
                                "DELETE FROM fleet_daemons WHERE greatest(alive_until, owns_until) < now() - interval '1 day'")
                        .add("""
                        DELETE FROM fleet_claims c WHERE owner IS NULL AND settles_at < now()
                            AND (holder IS NULL OR holder NOT IN (SELECT id FROM fleet_daemons))""")
                        .add("DELETE FROM fleet_spending WHERE day < current_date - 2")
                        .add("DELETE FROM fleet_creations WHERE sent_at < now() - interval '1 hour'")
                        .execute());
    }
}
