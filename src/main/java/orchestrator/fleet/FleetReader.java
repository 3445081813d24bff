package orchestrator.fleet;

import java.time.Clock;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import orchestrator.analytics.Board;
import orchestrator.analytics.Overview;
import orchestrator.analytics.Roster;
import orchestrator.analytics.Warning;
import orchestrator.config.BadSettings;
import orchestrator.config.Configuration;
import orchestrator.event.IssueKey;
import orchestrator.text.Json;
import orchestrator.text.Text;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/** Reads what every host has published. */
final class FleetReader implements Supplier<Overview> {
    /** One daemon's row. */
    record Row(
            String host,
            String name,
            Roster.State state,
            Instant seenAt,
            Instant ownsUntil,
            Optional<Profile> profile,
            Optional<Report> report) {
        boolean alive() {
            return state == Roster.State.RUNNING || state == Roster.State.SILENT;
        }
    }

    private final Configuration configuration;
    private final Clock clock;
    private final Database database;

    FleetReader(Configuration configuration, Clock clock, Database database) {
        this.configuration = configuration;
        this.clock = clock;
        this.database = database;
    }

    @Override
    public Overview get() {
        try {
            return database.call(handle -> {
                var version = Schema.version(handle);
                version.ifPresent(Schema::requireKnown);
                return version.isPresent() ? read(handle) : Overview.read(configuration, clock.instant());
            });
        } catch (Paused | BadSettings e) {
            var why = e instanceof Paused paused ? paused.reason : e.getMessage();
            var warning =
                    new Warning(Warning.Kind.DATABASE, "", 0, "Only this host is shown: " + why + ".", clock.instant());
            return Overview.read(configuration, clock.instant(), own -> own, List.of(warning), Roster.NONE);
        }
    }

    /** Every daemon that is alive, and the last of each host that has none. */
    static List<Row> daemons(Handle handle) {
        return handle.select("""
                SELECT host, name, seen_at, owns_until, profile, report,
                    CASE WHEN stopped THEN 'STOPPED' WHEN alive_until <= now() THEN 'GONE'
                        WHEN now() - seen_at > (alive_until - seen_at) / 5 THEN 'SILENT' ELSE 'RUNNING' END AS state
                FROM fleet_daemons d
                WHERE repos <> '{}' AND ((alive_until > now() AND NOT stopped) OR NOT EXISTS (
                    SELECT FROM fleet_daemons later WHERE later.host = d.host AND later.repos <> '{}'
                        AND (later.seen_at > d.seen_at OR (later.alive_until > now() AND NOT later.stopped))))
                ORDER BY name, host, seen_at DESC""")
                .map((row, context) -> new Row(
                        row.getString("host"),
                        row.getString("name"),
                        Roster.State.valueOf(row.getString("state")),
                        row.getTimestamp("seen_at").toInstant(),
                        row.getTimestamp("owns_until").toInstant(),
                        parsed(row.getString("profile"), Profile.class),
                        parsed(row.getString("report"), Report.class)))
                .list();
    }

    private static <T> Optional<T> parsed(@Nullable String json, Class<T> type) {
        return Optional.ofNullable(json).flatMap(text -> Json.read(Json.parse(text), type));
    }

    private Overview read(Handle handle) {
        var self = Identity.host(configuration).orElse("");
        var owners = handle.select("SELECT lower(slug), issue, owner FROM fleet_claims WHERE owner IS NOT NULL")
                .map((row, context) -> Map.entry(new IssueKey(row.getString(1), row.getInt(2)), row.getString(3)))
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue, (one, same) -> one));
        var byHost = daemons(handle).stream()
                .collect(Collectors.groupingBy(Row::host, LinkedHashMap::new, Collectors.toList()));
        var boards = new ArrayList<Board.Snapshot>();
        var members = new ArrayList<Roster.Member>();
        var warnings = new ArrayList<Warning>();
        var names = new HashMap<String, String>();
        byHost.forEach((host, daemons) -> {
            var last = daemons.get(0);
            // A daemon that was killed counts as alive for a while, beside the one that has taken its place.
            var current = daemons.stream()
                    .filter(daemon -> daemon.state == last.state)
                    .flatMap(daemon -> daemon.report.stream())
                    .toList();
            boolean ambiguous = byHost.values().stream()
                            .filter(other -> other.get(0).name.equals(last.name))
                            .count()
                    > 1;
            var name = last.name + (ambiguous ? "-" + Text.head(host, 4) : "");
            names.put(host, name);
            var published =
                    current.stream().map(Report::board).filter(Objects::nonNull).toList();
            var local = host.equals(self) ? Board.read(configuration.stateDir()) : List.<Board.Snapshot>of();
            var shown = (local.isEmpty() ? published : local)
                    .stream().map(board -> shown(board, last, owners)).toList();
            shown.stream()
                    .filter(board -> last.alive() || !board.cards().isEmpty())
                    .forEach(boards::add);
            if (last.alive() && !host.equals(self)) {
                current.stream()
                        .flatMap(report -> report.warnings().stream())
                        .forEach(warning -> warnings.add(new Warning(
                                warning.kind(),
                                warning.repo(),
                                warning.issue(),
                                "On " + name + ": " + warning.cause(),
                                warning.since())));
            }
            members.add(new Roster.Member(
                    name,
                    host.equals(self),
                    last.state,
                    last.seenAt,
                    last.ownsUntil,
                    current.stream().mapToInt(Report::slots).sum(),
                    (int) shown.stream()
                            .flatMap(board -> board.cards().stream())
                            .filter(card -> card.running() != null)
                            .count(),
                    (int) shown.stream()
                            .flatMap(board -> board.cards().stream())
                            .filter(card -> !card.finished() && owners.containsKey(key(card)))
                            .map(Board.Card::key)
                            .distinct()
                            .count(),
                    current.stream()
                            .flatMap(report -> report.kept().stream())
                            .distinct()
                            .toList()));
        });
        owners.replaceAll((issue, host) -> names.getOrDefault(host, "an unknown host"));
        var roster = new Roster(
                members,
                owners,
                SharedSpending.besides(handle, self, LocalDate.now(clock)),
                SharedLimits.of(handle, SharedLimits.account(configuration)).toList());
        return Overview.read(
                configuration,
                clock.instant(),
                own -> byHost.containsKey(self)
                        ? boards
                        : Stream.concat(own.stream(), boards.stream()).toList(),
                warnings,
                roster);
    }

    private static IssueKey key(Board.Card card) {
        return new IssueKey(Text.lower(card.repo()), card.issue());
    }

    /** Of a daemon that is no more, only what it finished or still owns, and nothing as running. */
    private static Board.Snapshot shown(Board.Snapshot board, Row daemon, Map<IssueKey, String> owners) {
        var cards = board.cards().stream()
                .filter(card -> Optional.ofNullable(owners.get(key(card)))
                        .map(daemon.host::equals)
                        .orElse(daemon.alive() || card.finished()))
                .map(card -> daemon.alive() ? card : card.with(null))
                .toList();
        return new Board.Snapshot(board.pid(), board.startedAt(), board.writtenAt(), cards, board.quota());
    }
}
