package orchestrator.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import orchestrator.github.Author;
import orchestrator.github.Issue;
import orchestrator.text.Digest;
import orchestrator.text.Disk;
import orchestrator.world.World;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class RestartTest {
    @AutoClose
    private final World world = new World();

    @Test
    void aRestartSpendsNoQuotaEvenWithANewTokenAndSurvivesADamagedCache() throws IOException {
        var issue = world.deliver();
        world.tick(2);
        var cache = world.wiring().configuration().stateDir().resolve("github");
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(cache)))
                .isEqualTo("rwx------");

        world.github.token = "ghp_" + Digest.random(36);
        world.env.put("GITHUB_TOKEN", world.github.token);
        world.requests.clear();
        world.tick();
        assertThat(world.requests)
                .isNotEmpty()
                .filteredOn(served -> !served.request().git())
                .allMatch(served -> served.status() == 304);

        var random = new Random(7);
        for (var file : Disk.list(cache)) {
            var bytes = Files.readAllBytes(file);
            bytes[10 + random.nextInt(bytes.length - 10)] ^= 0x55;
            Files.write(file, random.nextBoolean() ? bytes : Arrays.copyOf(bytes, bytes.length / 2));
        }
        world.requests.clear();
        world.tick();
        assertThat(world.ready(issue)).isTrue();
        assertThat(world.requests)
                .anyMatch(served -> served.status() == 200)
                .noneMatch(served -> served.request().write());
    }

    @Test
    void aPullRequestThatWasMergedOrCommentedOnWhileTheDaemonWasDownIsSeenAtTheStart() throws InterruptedException {
        var merged = world.deliver();
        var commented = world.deliver();
        world.repo.merge(world.pull(merged));
        world.reply(world.pull(commented), "Please rename it.");

        world.poll();

        world.await(
                "both are seen",
                () -> world.stage(merged).equals("done")
                        && !world.ran("dev", "fixing").isEmpty());
        assertThat(merged.open).isFalse();
    }

    @Test
    void aStartReadsWhatIsNewOrChangedLastBeforeThePullRequestsThatOnlyWait() {
        var rows = List.of(
                row(1, 50, "in_review"),
                row(2, 10, "workflow:fixing"),
                row(3, 60, "in_review"),
                row(4, 20, "in_review"),
                row(5, 0));

        var order = StartOrder.of(rows, row -> row.number() == 4 ? Instant.MAX : row.updatedAt(), 25);

        assertThat(order.first()).extracting(Issue::number).containsExactly(4, 5);
        assertThat(order.later()).extracting(Issue::number).containsExactly(2, 3, 1);
    }

    @Test
    void roundsWaitWhileQuotaIsShortAndNewsDoesNot() {
        var queue = new PassQueue();
        List.of(1, 2).forEach(number -> queue.add(number, PassQueue.Lane.ROUNDS));
        assertThat(queue.next(true, false)).isEmpty();
        queue.add(2, PassQueue.Lane.NEWS);
        assertThat(queue.next(true, false)).contains(2);
        assertThat(queue.next(true, true)).contains(1);
    }

    @Test
    void theWatchOfAnyNumberOfRepositoriesStaysUnderFiveHundredRequestsAMinute() {
        var settings = world.wiring().configuration().settings();
        assertThat(Cadence.of(settings, 10)).isEqualTo(new Cadence(Duration.ofSeconds(5), 1));
        assertThat(Cadence.of(settings, 100).pause()).isEqualTo(Duration.ofMillis(12_500));
        for (int count = 1; count <= 1000; count++) {
            var cadence = Cadence.of(settings, count);
            assertThat(count
                            * (1 + 3.0 / cadence.thoroughEvery())
                            * 60_000
                            / cadence.pause().toMillis())
                    .isLessThan(501);
        }
    }

    private static Issue row(int number, int updated, String... labels) {
        return new Issue(
                number,
                number,
                "",
                "",
                new Author("someone", false),
                true,
                List.of(labels),
                false,
                1,
                0,
                Instant.EPOCH,
                Instant.ofEpochSecond(updated));
    }
}
