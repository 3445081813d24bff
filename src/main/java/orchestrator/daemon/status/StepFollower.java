package orchestrator.daemon.status;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.stream.Stream;
import orchestrator.analytics.Board;
import orchestrator.analytics.Overview;
import orchestrator.analytics.StepLog;
import orchestrator.config.Configuration;
import orchestrator.event.IssueKey;
import orchestrator.process.Threads;
import orchestrator.text.Lists;

/** Prints an issue's steps in a terminal, each once. */
public final class StepFollower {
    private static final Duration PAUSE = Duration.ofMillis(300);
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("HH:mm:ss", Locale.ROOT);
    private static final int MAX_RESULT_LINES = 12;

    private final Configuration configuration;
    private final Clock clock;
    private final IssueKey issue;
    private final StepLog log;
    private final Consumer<String> out;
    private String lastId = "";
    private long size = -1;
    private boolean finished;
    private List<String> remarks = List.of();

    public StepFollower(Configuration configuration, Clock clock, IssueKey issue, Consumer<String> out) {
        this.configuration = configuration;
        this.clock = clock;
        this.issue = issue;
        this.out = out;
        log = StepLog.of(configuration.stateDir(), issue);
    }

    /** Until the issue has ended. */
    public void follow() {
        while (!print()) {
            Threads.sleep(PAUSE);
        }
    }

    /** Prints what is new. True when the issue has ended. */
    public boolean print() {
        long present = log.file().toFile().length();
        if (present != size) {
            size = present;
            var lines = log.lines();
            lines.stream()
                    .skip(lines.stream().map(StepLog.Line::id).toList().indexOf(lastId) + 1L)
                    .forEach(this::print);
        }
        var now = finished ? List.<String>of() : remarks();
        now.stream().filter(remark -> !remarks.contains(remark)).forEach(remark -> out.accept("-- " + remark));
        remarks = now;
        return finished;
    }

    private void print(StepLog.Line line) {
        lastId = line.id();
        finished = line.kind() == StepLog.Kind.FINISHED;
        out.accept(TIME.format(line.at().atZone(clock.getZone())) + " " + line.label());
        var lines = line.text().lines().toList();
        int shown = line.kind() == StepLog.Kind.RESULT ? Math.min(lines.size(), MAX_RESULT_LINES) : lines.size();
        if (shown < lines.size()) {
            out.accept("         (" + (lines.size() - shown) + " earlier lines)");
        }
        Lists.last(lines, shown).forEach(text -> out.accept("         " + text));
    }

    /** Why no steps are coming. */
    private List<String> remarks() {
        var now = clock.instant();
        var overview = Overview.read(configuration, now);
        var warnings =
                overview.warningsAbout(issue).stream().map(warning -> warning.headline() + " " + warning.cause());
        var standing = overview.daemons().isEmpty()
                ? "No daemon is running."
                : overview.card(issue).map(card -> remark(card, now)).orElse(issue + " is not in progress.");
        return Stream.concat(warnings, Stream.of(standing))
                .filter(remark -> !remark.isEmpty())
                .toList();
    }

    private static String remark(Board.Card card, Instant now) {
        var running = card.running();
        if (running == null) {
            return card.standing().waiting().sentences();
        }
        return running.silent(now)
                ? "The " + running.who() + " has been silent for "
                        + Duration.between(running.activeAt(), now).toMinutes() + " min."
                : "";
    }
}
