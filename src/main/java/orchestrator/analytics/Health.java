package orchestrator.analytics;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import orchestrator.config.Configuration;
import orchestrator.config.Setting;
import orchestrator.event.Event;
import orchestrator.event.Events;
import orchestrator.event.IssueKey;
import orchestrator.event.LiveEvent;
import orchestrator.text.Disk;
import orchestrator.text.Json;
import orchestrator.text.Text;
import org.jspecify.annotations.Nullable;

/** What keeps this daemon from its work, in a file that it renews as it polls. {@link Warnings} reads it. */
final class Health implements Events {
    private static final Duration RENEWAL = Duration.ofSeconds(30);
    private static final Duration GRACE = Duration.ofMinutes(2);
    private static final int MAX_CAUSE = 500;

    /**
     * One daemon's health.
     *
     * @param dueBy when a daemon that polls will have written again at the latest
     */
    record Report(Instant writtenAt, @Nullable Instant dueBy, List<Warning> warnings) {}

    private final Configuration configuration;
    private final Clock clock;
    private final Map<IssueKey, Warning> warnings = new LinkedHashMap<>();
    private Report written = new Report(Instant.EPOCH, null, List.of());
    private boolean polling;

    Health(Configuration configuration, Clock clock) {
        this.configuration = configuration;
        this.clock = clock;
    }

    static Optional<Report> read(Path stateDir, long pid) {
        return Disk.read(file(stateDir, pid)).flatMap(json -> Json.read(Json.parse(json), Report.class));
    }

    @Override
    public synchronized void emit(Origin origin, Event event) {
        var key = new IssueKey(origin.repo(), origin.issue());
        if (event instanceof LiveEvent.Polled polled) {
            polling = polled.again();
            note(key, Warning.Kind.REPOSITORY, polled.trouble());
        } else if (event instanceof LiveEvent.PassFailed failed) {
            note(key, Warning.Kind.ISSUE, failed.cause());
        } else if ((event instanceof Event.Standing || event instanceof LiveEvent.Gone) && warnings.containsKey(key)) {
            note(key, Warning.Kind.ISSUE, "");
        }
    }

    private void note(IssueKey key, Warning.Kind kind, String cause) {
        var now = clock.instant();
        if (cause.isEmpty()) {
            warnings.remove(key);
        } else {
            var since =
                    Optional.ofNullable(warnings.get(key)).map(Warning::since).orElse(now);
            warnings.put(
                    key,
                    new Warning(
                            kind,
                            key.repo(),
                            key.number(),
                            Text.head(configuration.secrets().redact(cause), MAX_CAUSE),
                            since));
        }
        var present = List.copyOf(warnings.values());
        if (!present.equals(written.warnings) || now.isAfter(written.writtenAt.plus(RENEWAL))) {
            var ticks = configuration.settings().get(Setting.POLL_INTERVAL).multipliedBy(2);
            write(new Report(now, polling ? now.plus(ticks).plus(GRACE) : null, present));
        }
    }

    private void write(Report report) {
        var file = file(configuration.stateDir(), ProcessHandle.current().pid());
        written = report;
        Disk.write(file, Json.tree(report).toString());
        Disk.list(requireNonNull(file.getParent())).stream()
                .filter(other -> {
                    var name = String.valueOf(other.getFileName());
                    return name.matches("\\d{1,18}")
                            && ProcessHandle.of(Long.parseLong(name)).isEmpty();
                })
                .forEach(Disk::delete);
    }

    private static Path file(Path stateDir, long pid) {
        return stateDir.resolve("health").resolve(Long.toString(pid));
    }
}
