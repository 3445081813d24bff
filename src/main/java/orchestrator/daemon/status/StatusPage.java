package orchestrator.daemon.status;

import static java.util.stream.Collectors.joining;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import orchestrator.analytics.Board;
import orchestrator.analytics.Dollars;
import orchestrator.analytics.Roster;
import orchestrator.text.Text;

/** The status as lines for a person. */
public record StatusPage(Status status) {
    public List<String> lines() {
        var lines = new ArrayList<String>();
        lines.add(
                status.daemons().isEmpty()
                        ? status.hosts().stream().anyMatch(host -> host.state() == Roster.State.RUNNING)
                                ? "No daemon is running on this host."
                                : "No daemon is running, so this was read from GitHub."
                        : "Running as process "
                                + status.daemons().stream().map(String::valueOf).collect(joining(" and ")) + ".");
        status.warnings().forEach(warning -> lines.add("Warning: " + warning.headline() + " " + warning.cause()));
        hosts(lines);
        section(lines, "Needs a person", Status.Row::needsPerson);
        section(lines, "In progress", row -> !row.needsPerson());
        if (!status.finished().isEmpty()) {
            lines.addAll(List.of("", "Finished in the last day"));
        }
        status.finished()
                .forEach(row -> lines.addAll(List.of(
                        name(row),
                        "      %s %s ago, %s".formatted(row.stage(), span(row.since(), status.at()), totals(row)))));
        lines.add("");
        if (status.issues().isEmpty()
                && status.unread().isEmpty()
                && status.warnings().isEmpty()) {
            lines.add("No live issues.");
        }
        status.unread().forEach((repo, why) -> lines.add(repo + " could not be read: " + why));
        status.limits().forEach(limit -> lines.add("Runs wait for " + limit.awaited() + "."));
        lines.add(spending(status.today()));
        status.quota()
                .forEach((repo, left) -> lines.add("Quota of %s: %d of %d requests left, renewed in %s"
                        .formatted(repo, left.remaining(), left.limit(), span(status.at(), left.reset()))));
        return lines;
    }

    private void hosts(List<String> lines) {
        if (!status.hosts().isEmpty()) {
            lines.addAll(List.of("", "Hosts"));
        }
        for (var host : status.hosts()) {
            lines.add("  %s%s  %s: %s"
                    .formatted(
                            host.name(),
                            host.thisHost() ? " (this host)" : "",
                            Text.lower(host.state().name()),
                            host.summary(status.at(), StatusPage::span)));
            host.kept().forEach(ref -> lines.add("      keeps unpushed commits as " + ref));
        }
    }

    private void section(List<String> lines, String heading, Predicate<Status.Row> belongs) {
        var rows = status.issues().stream().filter(belongs).toList();
        if (!rows.isEmpty()) {
            lines.addAll(List.of("", heading));
        }
        for (var row : rows) {
            lines.add(name(row));
            lines.add("      %s for %s, %s".formatted(row.stage(), span(row.since(), status.at()), totals(row)));
            if (row.running() != null) {
                lines.add("      " + doing(row.running()));
            } else if (!row.waitsFor().isEmpty()) {
                lines.add("      " + (row.reason() + " " + row.wayOut()).strip());
            }
            if (row.needsPerson()) {
                lines.add("      " + row.url());
            }
        }
    }

    private static String name(Status.Row row) {
        return "  %s#%d  %s".formatted(row.repo(), row.issue(), Text.head(row.title(), 80));
    }

    private static String totals(Status.Row row) {
        return (row.prNumber() == null ? "" : "pull request #" + row.prNumber() + ", ") + runs(row.runs()) + ", "
                + (row.costUsd() == null ? "cost unknown" : Dollars.shown(row.costUsd()))
                + (row.host() == null ? "" : ", on " + row.host());
    }

    private String doing(Board.Running agent) {
        return (agent.silent(status.at())
                        ? "%s running for %s, SILENT for %s%s"
                        : "%s running for %s, last active %s ago%s")
                .formatted(
                        agent.who(),
                        span(agent.since(), status.at()),
                        span(agent.activeAt(), status.at()),
                        agent.activity().isEmpty() ? "" : ": " + Text.head(agent.activity(), 80));
    }

    private String spending(Status.Spending today) {
        return "Spent today: " + Dollars.shown(today.usd())
                + (today.capUsd() == null ? "" : " of " + Dollars.shown(today.capUsd()))
                + (today.guessedUsd() == 0 ? "" : " (" + Dollars.shown(today.guessedUsd()) + " is a guess)")
                + (today.unknownRuns() == 0 ? "" : ", and " + runs(today.unknownRuns()) + " of unknown cost")
                + (today.heldUntil() == null
                        ? ""
                        : ". The daily cap holds new runs for " + span(status.at(), today.heldUntil()));
    }

    private static String runs(long count) {
        return count + (count == 1 ? " run" : " runs");
    }

    private static String span(Instant from, Instant to) {
        var time = from.isAfter(to) ? Duration.ZERO : Duration.between(from, to);
        if (time.toDays() > 0) {
            return time.toDays() + "d " + time.toHoursPart() + "h";
        }
        if (time.toHours() > 0) {
            return time.toHours() + "h " + time.toMinutesPart() + "m";
        }
        return time.toMinutes() > 0 ? time.toMinutes() + "m" : time.toSeconds() + "s";
    }
}
