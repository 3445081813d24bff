package orchestrator.analytics;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import orchestrator.event.Event;
import orchestrator.event.Events;
import orchestrator.event.IssueKey;
import orchestrator.process.Threads;
import orchestrator.text.Disk;
import orchestrator.text.Json;
import orchestrator.text.Text;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What each live issue is doing, in a file that this daemon keeps up to date, so that status and the dashboard can
 * show it without asking GitHub.
 */
public final class Board implements Events {
    private static final Logger LOG = LoggerFactory.getLogger(Board.class);
    private static final Executor IN_A_MOMENT =
            CompletableFuture.delayedExecutor(500, TimeUnit.MILLISECONDS, Threads.IO);

    /**
     * One live issue.
     *
     * @param since when it took its label or, after a restart, when it was last touched
     */
    public record Card(
            String repo,
            int issue,
            String stage,
            Instant since,
            Event.Standing standing,
            @Nullable Running running) {}

    /**
     * The agent, or the operator's commands, that are running on an issue.
     *
     * @param role an agent's, or "setup" or "verify"
     * @param backend empty for commands
     */
    public record Running(String role, String backend, Instant since, String activity, Instant activeAt) {
        public String who() {
            return backend.isEmpty() ? role + " command" : role + " (" + backend + ")";
        }
    }

    /** One daemon's board, with the quota that each repository's token has left. */
    public record Snapshot(
            long pid, Instant startedAt, Instant writtenAt, List<Card> cards, Map<String, Event.Quota> quota) {}

    private final Path file;
    private final Clock clock;
    private final Map<IssueKey, Card> cards = new HashMap<>();
    private final Map<String, Event.Quota> quota = new TreeMap<>();
    private final Object writing = new Object();
    private boolean writeDue;
    private boolean closed;

    public Board(Path stateDir, Clock clock) {
        this.clock = clock;
        file = folder(stateDir).resolve(ProcessHandle.current().pid() + ".json");
        write();
    }

    /** The boards of the daemons that are running now. */
    public static List<Snapshot> read(Path stateDir) {
        return Disk.list(folder(stateDir)).stream()
                .flatMap(board -> alive(board).stream())
                .toList();
    }

    @Override
    public synchronized void emit(Origin origin, Event event) {
        var now = clock.instant();
        var key = new IssueKey(origin.repo(), origin.issue());
        var old = cards.get(key);
        var stage = requireNonNullElse(origin.stage(), "");
        if (event instanceof Event.Quota left) {
            if (left.equals(quota.put(origin.repo(), left))) {
                return;
            }
        } else if (event instanceof Event.Standing standing) {
            var card = new Card(
                    origin.repo(),
                    origin.issue(),
                    stage,
                    old != null && old.stage.equals(stage) ? old.since : standing.touchedAt(),
                    standing,
                    null);
            if (standing.live() ? card.equals(cards.put(key, card)) : cards.remove(key) == null) {
                return;
            }
        } else if (old == null) {
            return;
        } else if (event instanceof Event.StageEnter) {
            cards.put(key, new Card(old.repo, old.issue, stage, now, old.standing, null));
        } else if (event instanceof Event.AgentSpawn spawn) {
            cards.put(
                    key,
                    with(
                            old,
                            new Running(
                                    Text.lower(spawn.run().role().name()),
                                    spawn.run().backend(),
                                    now,
                                    "",
                                    now)));
        } else if (event instanceof Event.AgentActivity activity && old.running != null) {
            cards.put(
                    key,
                    with(
                            old,
                            new Running(
                                    old.running.role,
                                    old.running.backend,
                                    old.running.since,
                                    activity.summary(),
                                    now)));
        } else if (event instanceof Event.CommandStarted started) {
            cards.put(key, with(old, new Running(started.kind(), "", now, started.command(), now)));
        } else if (event instanceof Event.AgentExit || event instanceof Event.CommandEnded) {
            cards.put(key, with(old, null));
        } else {
            return;
        }
        if (!writeDue) {
            writeDue = true;
            IN_A_MOMENT.execute(this::write);
        }
    }

    /** Nothing is written once this has returned. */
    void close() {
        synchronized (writing) {
            closed = true;
        }
    }

    private void write() {
        synchronized (writing) {
            if (!closed) {
                writeNow();
            }
        }
    }

    private void writeNow() {
        Snapshot snapshot;
        synchronized (this) {
            writeDue = false;
            snapshot = new Snapshot(
                    ProcessHandle.current().pid(),
                    startOf(ProcessHandle.current()),
                    clock.instant(),
                    List.copyOf(cards.values()),
                    Map.copyOf(quota));
        }
        try {
            Disk.write(file, Json.tree(snapshot).toString());
            Disk.list(requireNonNull(file.getParent())).stream()
                    .filter(other -> !other.equals(file)
                            && other.toString().endsWith(".json")
                            && alive(other).isEmpty())
                    .forEach(Disk::delete);
        } catch (UncheckedIOException e) {
            LOG.warn("The board cannot be written: {}", e.getMessage());
        }
    }

    /** Process ids are used again, so the start time must agree too. */
    private static Optional<Snapshot> alive(Path board) {
        return Disk.read(board)
                .flatMap(json -> Json.read(Json.parse(json), Snapshot.class))
                .filter(snapshot -> ProcessHandle.of(snapshot.pid)
                        .filter(process -> Duration.between(startOf(process), snapshot.startedAt)
                                        .abs()
                                        .toSeconds()
                                < 5)
                        .isPresent());
    }

    private static Instant startOf(ProcessHandle process) {
        return process.info().startInstant().orElse(Instant.EPOCH);
    }

    private static Card with(Card card, @Nullable Running running) {
        return new Card(card.repo, card.issue, card.stage, card.since, card.standing, running);
    }

    private static Path folder(Path stateDir) {
        return stateDir.resolve("boards");
    }
}
