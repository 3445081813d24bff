package orchestrator.fleet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import orchestrator.agent.UsageLimit;
import orchestrator.agent.UsageLimitFiles;
import orchestrator.config.Backend;
import orchestrator.config.BadSettings;
import orchestrator.event.Cost;
import orchestrator.github.OtherHosts;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What counts for all hosts together, and what keeps a host out. */
class SharingTest {
    private final List<Company> joined = new ArrayList<>();
    private TestFleet fleet;

    @BeforeEach
    void start() throws SQLException {
        fleet = new TestFleet();
    }

    @AfterEach
    void stop() {
        joined.forEach(Company::leave);
        fleet.close();
    }

    @Test
    void theDailyCapCountsEveryHostsRuns() {
        fleet.w.env.put("MAX_COST_PER_DAY_USD", "5");
        var a = join(fleet.host()).spend();
        var b = join(fleet.host()).spend();

        a.add(new Cost(3.0, Cost.Source.REPORTED));
        assertThat(b.heldUntil()).isEmpty();
        b.add(new Cost(2.0, Cost.Source.REPORTED));

        assertThat(a.heldUntil()).isPresent();
        assertThat(b.today().usd()).isEqualTo(5.0);
    }

    @Test
    void aUsageLimitReachesTheHostsOfOneAccountButBeingSignedOutReachesNone() {
        var apart = fleet.host();
        apart.env.put("CLUSTER_AGENT_ACCOUNT", "other");
        var limits = Stream.of(fleet.host(), fleet.host(), apart)
                .map(host -> join(host).limits(new UsageLimitFiles(host.configuration())))
                .toList();

        limits.get(0).update(Backend.CLAUDE, known -> limit(Backend.CLAUDE, false));
        limits.get(0).update(Backend.CODEX, known -> limit(Backend.CODEX, true));

        assertThat(limits).map(each -> each.of(Backend.CLAUDE).isPresent()).containsExactly(true, true, false);
        assertThat(limits).map(each -> each.of(Backend.CODEX).isPresent()).containsExactly(true, false, false);
        limits.get(1).update(Backend.CLAUDE, known -> Optional.empty());
        assertThat(limits.get(0).of(Backend.CLAUDE)).isEmpty();
    }

    @Test
    void anAccountsWriteBudgetIsSpentByAllHostsTogether() {
        var a = join(fleet.host()).writes();
        var b = join(fleet.host()).writes();
        var twoAnHour = List.of(new OtherHosts.Allowance(2, Duration.ofHours(1)));

        assertThat(List.of(a.reserveCreation("bot", twoAnHour), b.reserveCreation("bot", twoAnHour)))
                .containsOnly(Duration.ZERO);

        assertThat(a.reserveCreation("bot", twoAnHour)).isBetween(Duration.ofMinutes(50), Duration.ofHours(1));
        assertThat(b.reserveCreation("another", twoAnHour)).isZero();
    }

    @Test
    void aNewerSchemaIsRefusedAtTheStartAndPausesAHostThatIsRunning() {
        var running = join(fleet.host());

        fleet.sql("UPDATE fleet_schema SET version = version + 1");

        assertThatThrownBy(() -> join(fleet.host()))
                .isInstanceOf(BadSettings.class)
                .hasMessageContaining("version 2");
        fleet.await("the running host pauses", running.permit()::withdrawn);
        assertThatThrownBy(running.writes()::beforeWrite).hasMessageContaining("Update this host");
    }

    @Test
    void aCopyOfAHostsDiskDoesNotPassForThatHost() throws IOException {
        var original = fleet.host();
        var copy = fleet.host();
        join(original);
        Files.createDirectories(copy.configuration().stateDir());
        Files.copy(
                Identity.file(original.configuration()),
                Identity.file(copy.configuration()),
                LinkOption.NOFOLLOW_LINKS);

        assertThatThrownBy(join(copy).permit()::require).hasMessageContaining(original.name + " has the same host id");
    }

    @Test
    void doctorNamesOnlyTheSettingsThatMustAgreeAndDoNot() {
        var running = fleet.host();
        running.env.putAll(Map.of("MAX_REVIEW_ROUNDS", "7", "DECOMPOSE", "true", "MAX_PARALLEL_ISSUES_GLOBAL", "9"));
        running.poll();
        var here = fleet.host().configuration();
        Supplier<Checkup> checkup =
                () -> Checkup.of(here, Clock.systemUTC(), Map.of(fleet.w.repo.slug, "someone-else"));

        fleet.await(
                "it has published its account",
                () -> checkup.get().differences().size() > 1);

        assertThat(checkup.get().differences())
                .containsExactly(
                        "MAX_REVIEW_ROUNDS is '3' here and '7' on " + running.name,
                        "the GitHub account of acme/widgets is 'someone-else' here and 'orchestrator-bot' on "
                                + running.name);
    }

    private Company join(TestFleet.Host host) {
        var company = Company.of(host.configuration(), Clock.systemUTC());
        joined.add(company);
        return company;
    }

    private static Optional<UsageLimit> limit(Backend cli, boolean signedOut) {
        return Optional.of(
                new UsageLimit(cli, signedOut, "", Instant.now(), Instant.now().plusSeconds(3600), true, 0, null));
    }
}
