package orchestrator.daemon.doctor;

import java.time.Clock;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import orchestrator.config.BadSettings;
import orchestrator.config.Configuration;
import orchestrator.fleet.Checkup;
import orchestrator.process.Unavailable;

/** Checks the database that several hosts share, and that they agree where they must. */
record FleetChecks(Configuration configuration, Map<String, String> logins) {
    private static final String SUBJECT = "CLUSTER_DB_URL";

    List<Finding> findings() {
        Checkup found;
        try {
            found = Checkup.of(configuration, Clock.system(ZoneId.systemDefault()), logins);
        } catch (BadSettings e) {
            return List.of(new Finding(Finding.Grade.FAIL, SUBJECT, String.valueOf(e.getMessage())));
        } catch (Unavailable e) {
            return List.of(Finding.fail(
                    SUBJECT, String.valueOf(e.getMessage()), "start the database, or check its address and its role"));
        }
        var state = found.version()
                .map(version -> "its schema has version %d, and its hosts are: %s"
                        .formatted(version, found.hosts().isEmpty() ? "none" : String.join(", ", found.hosts())))
                .orElse("the first host to start will create its tables");
        var agreement = found.differences().isEmpty()
                ? Stream.of(Finding.ok("hosts", "no other host differs in a setting that must agree"))
                : found.differences().stream()
                        .map(line -> Finding.warn("hosts", line, "make it the same on every host"));
        return Stream.concat(Stream.of(Finding.ok(SUBJECT, found.database() + " answers; " + state)), agreement)
                .toList();
    }
}
