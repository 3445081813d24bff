package orchestrator.fleet;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import orchestrator.engine.Peers;
import orchestrator.text.Digest;
import org.jdbi.v3.core.statement.SqlStatement;

/** Who is working on which issue, and who owns it. A row that is held counts only while its holder's lease does. */
final class ClaimTable {
    /** GitHub's servers lag behind each other, and only the host that wrote can tell a reading from before its write. */
    private static final Duration SETTLING = Duration.ofSeconds(3);

    /** A daemon of this host need not be waited for: the caller has the issue's file lock, so that one is dead. */
    private static final String FREE = """
            (c.settles_at <= now() OR c.writer = :host) AND NOT EXISTS (SELECT FROM fleet_daemons d
                WHERE d.id = c.holder AND d.alive_until > now() AND (d.host <> :host OR c.kind <> 'issue'))""";

    private static final String OURS_TO_TAKE = """
            (c.owner IS NULL OR c.owner = :host OR (:mayTakeOver AND NOT EXISTS (SELECT FROM fleet_daemons d
                WHERE d.host = c.owner AND c.repo = ANY (d.repos) AND d.owns_until > now())))""";

    /** One claim of this daemon's, used only by the thread that took it. */
    static final class Claim {
        final long repository;
        final int issue;
        final String kind;
        final String token = Digest.random(16);
        private String owner = "";
        private boolean slot;
        private OptionalLong wroteAt = OptionalLong.empty();

        Claim(long repository, int issue, Peers.Purpose purpose) {
            this.repository = repository;
            this.issue = issue;
            kind = switch (purpose) {
                case PASS, VISIT -> "issue";
                case CLOSE_NOTICE -> "close";
                case LABELS -> "labels";
            };
        }
    }

    private final Database database;
    private final Lease lease;
    private final ThreadLocal<Deque<Claim>> ofThisThread = ThreadLocal.withInitial(ArrayDeque::new);

    /** Claims that have ended while the database could not be told. */
    private final Set<Claim> unreleased = ConcurrentHashMap.newKeySet();

    ClaimTable(Database database, Lease lease) {
        this.database = database;
        this.lease = lease;
    }

    /** Empty when the claim cannot be had. A pass needs the issue to have no other owner, too. */
    <T> Optional<T> holding(Claim claim, String slug, boolean pass, Supplier<T> work) {
        return lease.during(() -> {
            if (!take(claim, slug, pass)) {
                return Optional.empty();
            }
            ofThisThread.get().push(claim);
            try {
                return Optional.of(work.get());
            } finally {
                ofThisThread.get().pop();
                release(claim);
            }
        });
    }

    /** The claim of the pass that this thread is taking. */
    Claim ofPass() {
        return ofThisThread.get().getLast();
    }

    /** Throws unless the database says, now, that the lease and this thread's claims still stand. */
    void confirmForWrite() {
        lease.require();
        var claims = ofThisThread.get();
        boolean stand = database.call(handle -> lease.bound(handle.createQuery("""
                SELECT EXISTS (SELECT FROM fleet_daemons WHERE id = :daemon AND alive_until > now())
                    AND cardinality(:tokens) = (SELECT count(*) FROM fleet_claims WHERE token = ANY (:tokens))"""))
                .bindArray(
                        "tokens",
                        String.class,
                        claims.stream().map(claim -> claim.token).toList())
                .mapTo(Boolean.class)
                .one());
        if (!stand) {
            throw new Paused("the database no longer has its claim");
        }
        lease.require();
        claims.forEach(claim -> claim.wroteAt = OptionalLong.of(System.nanoTime()));
    }

    /** An empty name is nobody. */
    void setOwner(Claim claim, String host) {
        if (!claim.owner.equals(host)) {
            database.call(handle -> about(
                            claim,
                            handle.createUpdate(
                                    "UPDATE fleet_claims SET owner = nullif(:owner, '') WHERE repo = :repo AND token = :token"))
                    .bind("owner", host)
                    .execute());
            claim.owner = host;
        }
    }

    boolean ownedElsewhere(Claim claim) {
        return database.call(handle -> about(
                        claim,
                        handle.createQuery(
                                "SELECT 1 FROM fleet_claims WHERE (repo, issue, kind) = (:repo, :issue, :kind) AND owner <> :host"))
                .mapTo(Integer.class)
                .findOne()
                .isPresent());
    }

    /** Whether the owner of the claim's issue, if it has one, is this host or is gone. */
    boolean oursToTake(Claim claim) {
        return database.call(handle -> about(
                        claim,
                        handle.createQuery("SELECT 1 FROM fleet_claims c WHERE repo = :repo AND token = :token AND "
                                + OURS_TO_TAKE))
                .mapTo(Integer.class)
                .findOne()
                .isPresent());
    }

    /** Those of the issues on which a pass would be refused. */
    Set<Integer> refused(long repository, Set<Integer> issues) {
        return database.call(handle -> asking(handle.createQuery(
                        "SELECT issue FROM fleet_claims c WHERE repo = :repo AND kind = 'issue' AND issue = ANY (:issues) AND NOT (%s AND %s)"
                                .formatted(FREE, OURS_TO_TAKE)))
                .bind("repo", repository)
                .bindArray("issues", Integer.class, issues)
                .mapTo(Integer.class)
                .set());
    }

    /** Makes this host the owner of those that the database knows nothing of. */
    void adopt(long repository, String slug, List<Integer> issues) {
        database.call(handle -> lease.bound(handle.createUpdate("""
                INSERT INTO fleet_claims (repo, issue, kind, slug, owner)
                SELECT :repo, issue, 'issue', :slug, :host FROM unnest(:issues) AS issue ORDER BY issue
                ON CONFLICT DO NOTHING"""))
                .bind("repo", repository)
                .bind("slug", slug)
                .bindArray("issues", Integer.class, issues)
                .execute());
    }

    /** False when all hosts together already have that many of the repository's. */
    boolean takeSlot(Claim claim, int limit) {
        claim.slot = 0
                < database.inTurn(
                        "slots " + claim.repository,
                        handle -> about(claim, handle.createUpdate("""
                UPDATE fleet_claims SET slot = true WHERE repo = :repo AND token = :token AND :limit > (
                    SELECT count(*) FROM fleet_claims c JOIN fleet_daemons d ON d.id = c.holder
                    WHERE c.repo = :repo AND c.slot AND c.token <> :token AND d.alive_until > now())"""))
                                .bind("limit", limit)
                                .execute());
        if (claim.slot) {
            database.call(handle -> handle.execute(
                    "DELETE FROM fleet_queue WHERE daemon = ? AND repo = ?", lease.me.daemon(), claim.repository));
        }
        return claim.slot;
    }

    /** If the database cannot be told, the slot goes with the claim. */
    void releaseSlot(Claim claim) {
        if (claim.slot) {
            claim.slot = false;
            tell(() -> database.call(handle -> handle.execute(
                    "UPDATE fleet_claims SET slot = false WHERE repo = ? AND token = ?",
                    claim.repository,
                    claim.token)));
        }
    }

    void releaseLeftovers() {
        List.copyOf(unreleased).forEach(this::release);
    }

    private boolean take(Claim claim, String slug, boolean pass) {
        try {
            var owner = database.call(handle -> about(claim, handle.createQuery("""
                    INSERT INTO fleet_claims AS c (repo, issue, kind, slug, holder, token)
                    VALUES (:repo, :issue, :kind, :slug, :daemon, :token)
                    ON CONFLICT (repo, issue, kind) DO UPDATE SET holder = :daemon, token = :token, slot = false, slug = :slug
                    WHERE c.token = :token OR (%s AND (NOT :pass OR %s))
                    RETURNING coalesce(owner, '')""".formatted(FREE, OURS_TO_TAKE)))
                    .bind("slug", slug)
                    .bind("pass", pass)
                    .mapTo(String.class)
                    .findOne());
            claim.owner = owner.orElse("");
            return owner.isPresent();
        } catch (Paused e) {
            // Only the answer may have been lost.
            unreleased.add(claim);
            throw e;
        }
    }

    private void release(Claim claim) {
        double unsettled = claim.wroteAt.stream()
                .mapToDouble(at -> (at + SETTLING.toNanos() - System.nanoTime()) / 1e9)
                .findFirst()
                .orElse(0);
        boolean told = tell(() -> database.call(handle -> about(claim, handle.createUpdate("""
                UPDATE fleet_claims SET holder = NULL, token = NULL, slot = false,
                    writer = CASE WHEN :unsettled > 0 THEN :host ELSE writer END,
                    settles_at = greatest(settles_at, now() + make_interval(secs => :unsettled))
                WHERE repo = :repo AND token = :token"""))
                .bind("unsettled", unsettled)
                .execute()));
        if (told) {
            unreleased.remove(claim);
        } else {
            unreleased.add(claim);
        }
    }

    private static boolean tell(Runnable statement) {
        try {
            statement.run();
            return true;
        } catch (Paused e) {
            return false;
        }
    }

    private <S extends SqlStatement<S>> S asking(S statement) {
        return lease.bound(statement).bind("mayTakeOver", lease.mayTakeOver());
    }

    private <S extends SqlStatement<S>> S about(Claim claim, S statement) {
        return asking(statement)
                .bind("repo", claim.repository)
                .bind("issue", claim.issue)
                .bind("kind", claim.kind)
                .bind("token", claim.token);
    }
}
