package orchestrator.fleet;

import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import orchestrator.config.Configuration;
import orchestrator.process.Unavailable;

/**
 * What doctor finds in the database. Nothing is written to it.
 *
 * @param hosts the names of those that are running, or are waited for
 * @param differences a line for each setting that must agree and does not
 */
public record Checkup(String database, Optional<Integer> version, List<String> hosts, List<String> differences) {
    /** Throws Unavailable or BadSettings when this host could not use it. The logins are the repositories' accounts. */
    public static Checkup of(Configuration configuration, Clock clock, Map<String, String> logins) {
        try (var database = new Database(configuration)) {
            return database.call(handle -> {
                var version = Schema.version(handle);
                version.ifPresent(Schema::requireKnown);
                boolean writable = handle.select("SELECT current_setting('transaction_read_only') = 'off' AND "
                                + (version.isPresent()
                                        ? "has_table_privilege('fleet_claims', 'INSERT')"
                                        : "coalesce(has_schema_privilege(current_schema(), 'CREATE'), false)"))
                        .mapTo(Boolean.class)
                        .one();
                if (!writable) {
                    throw new Unavailable("%s is read-only, or its role may not %s"
                            .formatted(database, version.isPresent() ? "write the tables" : "create tables"));
                }
                var daemons = version.map(known -> FleetReader.daemons(handle)).orElse(List.of()).stream()
                        .filter(daemon -> daemon.alive() || daemon.ownsUntil().isAfter(clock.instant()))
                        .toList();
                var here = Profile.of(configuration, clock, logins);
                var self = Identity.host(configuration).orElse("");
                return new Checkup(
                        database.toString(),
                        version,
                        daemons.stream().map(FleetReader.Row::name).distinct().toList(),
                        daemons.stream()
                                .filter(daemon -> !daemon.host().equals(self))
                                .flatMap(daemon -> daemon.profile().stream()
                                        .flatMap(there -> here.differences(there, daemon.name()).stream()))
                                .distinct()
                                .toList());
            });
        } catch (Paused e) {
            throw new Unavailable(e.reason, e);
        }
    }
}
