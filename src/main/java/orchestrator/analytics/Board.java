package orchestrator.analytics;

import static java.util.Objects.requireNonNull;

import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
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
     * One issue that is live, or that finished within a day.
     *
     * @param since when it took its label or, after a restart, when it was last touched
     */
    public record Card(
            String repo,
            int issue,
            String stage,
            Instant since,
            Event.Standing standing,
            @Nullable Running running) {
        private static final Duration IN_VIEW = Duration.ofDays(1);

        static boolean isEnding(String stage) {
            return stage.equals("done") || stage.equals("rejected");
        }

        public IssueKey key() {
            return new IssueKey(repo, issue);
        }

        public boolean finished() {
            return isEnding(stage);
        }

        public boolean needsPerson() {
            return running == null && !finished() && standing.needsPerson();
        }

        boolean expired(Instant now) {
            return finished() && since.plus(IN_VIEW).isBefore(now);
        }

        public Card with(@Nullable Running other) {
            return new Card(repo, issue, stage, since, standing, other);
        }
    }

    /**
     * The agent, or the operator's commands, that are running on an issue.
     *
     * @param role an agent's, or "setup" or "verify"
     * @param backend empty for commands
     */
    public record Running(String role, String backend, Instant since, String activity, Instant activeAt) {
        private static final Duration SILENCE = Duration.ofMinutes(2);

        /** Whether it is an agent that has printed nothing for minutes. */
        public boolean silent(Instant now) {
            return !backend.isEmpty() && !activeAt.plus(SILENCE).isAfter(now);
        }

        Running active(String doing, Instant now) {
            return new Running(role, backend, since, doing, now);
        }

        public String who() {
            return backend.isEmpty() ? role + " command" : role + " (" + backend + ")";
        }
    }

    /** One daemon's board, with the quota that each repository's token has left. */
    public record Snapshot(
            long pid, Instant startedAt, Instant writtenAt, List<Card> cards, Map<String, Event.Quota> quota) {}

    private final Path file;
    private final Clock clock;
    private final Cards cards;
    private final Map<String, Event.Quota> quota = new TreeMap<>();
    private final Object writing = new Object();
    private boolean writeDue;

    /** The last write failed, so the next tick tries again. */
    private boolean stale;

    private boolean closed;

    public Board(Path stateDir, Clock clock) {
        this.clock = clock;
        file = folder(stateDir).resolve(ProcessHandle.current().pid() + ".json");
        cards = new Cards(Disk.list(folder(stateDir)).stream()
                .flatMap(board -> parse(board).stream())
                .flatMap(board -> board.cards.stream()));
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
        boolean changed = event instanceof Event.Quota left
                ? !left.equals(quota.put(origin.repo(), left))
                : cards.hear(origin, event, clock.instant());
        if ((changed || (stale && event instanceof Event.Ticked)) && !writeDue) {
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
            stale = false;
            snapshot = new Snapshot(
                    ProcessHandle.current().pid(),
                    startOf(ProcessHandle.current()),
                    clock.instant(),
                    cards.all(clock.instant()),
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
            synchronized (this) {
                stale = true;
            }
        }
    }

    /** Process ids are used again, so the start time must agree too. */
    private static Optional<Snapshot> alive(Path board) {
        return parse(board)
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

    private static Optional<Snapshot> parse(Path board) {
        return Disk.read(board).flatMap(json -> Json.read(Json.parse(json), Snapshot.class));
    }

    private static Path folder(Path stateDir) {
        return stateDir.resolve("boards");
    }
}
