package orchestrator.fleet;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import orchestrator.config.Target;
import orchestrator.engine.Claims;
import orchestrator.engine.Peers;
import orchestrator.github.Place;
import orchestrator.text.Disk;
import org.jspecify.annotations.Nullable;

/** One repository as the hosts share it: its issues, and its limit on running agents. */
final class SharedRepository implements Peers {
    private final Target target;
    private final long id;
    private final Path stateDir;
    private final Database database;
    private final Lease lease;
    private final ClaimTable claims;

    /** The issues on which this host was refused a pass, and has not had one since. */
    private final Set<Integer> awaited = ConcurrentHashMap.newKeySet();

    private volatile @Nullable Listener listener;

    SharedRepository(Target target, long id, Path stateDir, Database database, Lease lease, ClaimTable claims) {
        this.target = target;
        this.id = id;
        this.stateDir = stateDir;
        this.database = database;
        this.lease = lease;
        this.claims = claims;
    }

    @Override
    public Optional<String> self() {
        return Optional.of(lease.me.host());
    }

    @Override
    public void serve(Listener scheduler, Supplier<List<Integer>> checkedOut) {
        lease.serve(id);
        // Only what it brings from its time alone. A later checkout may be of an issue that has moved on since.
        var adopted = stateDir.resolve("adopted").resolve(Long.toString(id));
        if (!Files.exists(adopted)) {
            claims.adopt(id, target.slug(), checkedOut.get());
            Disk.write(adopted, "");
        }
        listener = scheduler;
    }

    @Override
    public <T> T exclusively(Purpose purpose, int issue, Supplier<T> work) {
        var claim = new ClaimTable.Claim(id, issue, purpose);
        if (purpose != Purpose.PASS) {
            return claims.holding(claim, target.slug(), false, work)
                    .orElseThrow(() -> new Claims.Taken(
                            "another host is working on " + (purpose == Purpose.LABELS ? "the labels" : "#" + issue)));
        }
        awaited.remove(issue);
        return claims.holding(claim, target.slug(), true, work)
                .orElseThrow(() -> elsewhere(issue, claims.ownedElsewhere(claim)));
    }

    @Override
    public void deferTo(int issue, String host) {
        claims.setOwner(claims.ofPass(), host);
        if (!claims.oursToTake(claims.ofPass())) {
            throw elsewhere(issue, true);
        }
    }

    @Override
    public void own(int issue, boolean stays) {
        claims.setOwner(claims.ofPass(), stays ? lease.me.host() : "");
    }

    @Override
    public boolean takeSlot(int issue) {
        return claims.takeSlot(claims.ofPass(), target.parallelLimit());
    }

    @Override
    public void releaseSlot(int issue) {
        claims.releaseSlot(claims.ofPass());
    }

    /** Tells the scheduler what the other hosts have taken and given up since it was last told. */
    void refresh() {
        var scheduler = listener;
        if (scheduler == null) {
            return;
        }
        scheduler.slotsElsewhere(slotsElsewhere(scheduler.firstWaiting()));
        var asked = new TreeSet<>(awaited);
        if (!asked.isEmpty()) {
            asked.removeAll(claims.refused(id, asked));
            awaited.removeAll(asked);
            asked.forEach(scheduler::available);
        }
    }

    void resumed() {
        Optional.ofNullable(listener).ifPresent(Listener::resumed);
    }

    private Claims.Elsewhere elsewhere(int issue, boolean owned) {
        awaited.add(issue);
        return new Claims.Elsewhere(issue, owned);
    }

    /** Those that wait ahead of us count too, or a host with a backlog would hand each slot on to itself for ever. */
    @SuppressWarnings("EnumOrdinal") // the rank is written anew every few seconds, and only orders the queue
    private int slotsElsewhere(Optional<Place> first) {
        return database.call(handle -> {
            first.ifPresentOrElse(
                    place -> handle.execute(
                            """
                            INSERT INTO fleet_queue VALUES (?, ?, ?, ?)
                            ON CONFLICT (daemon, repo) DO UPDATE SET urgency = excluded.urgency, issue = excluded.issue""", lease.me.daemon(), id, place.urgency().ordinal(), place.issue()),
                    () -> handle.execute(
                            "DELETE FROM fleet_queue WHERE daemon = ? AND repo = ?", lease.me.daemon(), id));
            return lease.bound(handle.createQuery("""
                    SELECT (SELECT count(*) FROM fleet_claims c JOIN fleet_daemons d ON d.id = c.holder
                            WHERE c.repo = :repo AND c.slot AND d.id <> :daemon AND d.alive_until > now())
                        + (SELECT count(*) FROM fleet_queue q JOIN fleet_daemons d ON d.id = q.daemon
                            WHERE q.repo = :repo AND d.id <> :daemon AND d.alive_until > now()
                                AND d.seen_at > now() - make_interval(secs => :term / 5.0)
                                AND (q.urgency, q.issue) < (:urgency, :issue))"""))
                    .bind("repo", id)
                    .bind(
                            "urgency",
                            first.map(place -> place.urgency().ordinal()).orElse(Integer.MAX_VALUE))
                    .bind("issue", first.map(Place::issue).orElse(0))
                    .mapTo(Integer.class)
                    .one();
        });
    }
}
