package orchestrator.upgrade;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import orchestrator.demo.github.LocalIssue;
import orchestrator.demo.github.SavedIssues;
import orchestrator.state.Markers;
import orchestrator.text.Disk;
import orchestrator.text.Json;
import orchestrator.world.Sample;
import orchestrator.world.World;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/**
 * Whatever an earlier release left when it was stopped, today's daemon takes the issue to its end. The saved states
 * stand alone: no journey's code is run, and nothing here depends on wording or on how many runs a step takes.
 */
class UpgradeTest {
    private static final Path RELEASES = Path.of("src/test/resources/upgrade");
    private static final int SAMPLE = 3;
    private static final Pattern RECEIPT = Pattern.compile("<!--orchestrator-[\\w-]+:[^>]*-->");

    @TestFactory
    Stream<DynamicTest> aFinishedRunInTheSpoolIsUsed() {
        return sample(SavedState::hasSpooledRun);
    }

    @TestFactory
    Stream<DynamicTest> anyOtherStateIsCarriedOnToItsEnd() {
        return sample(state -> !state.hasSpooledRun());
    }

    private static Stream<DynamicTest> sample(Predicate<SavedState> wanted) {
        return Sample.of(
                SAMPLE,
                Disk.list(RELEASES).stream()
                        .flatMap(release -> Disk.list(release).stream())
                        .flatMap(journey -> cases(journey, wanted)));
    }

    private static Stream<DynamicTest> cases(Path journey, Predicate<SavedState> wanted) {
        var states = Disk.unchecked(() -> SavedState.read(journey));
        var name = RELEASES.relativize(journey).toString().replace(SavedState.SUFFIX, "");
        return IntStream.range(0, states.size())
                .filter(line -> wanted.test(states.get(line)))
                .mapToObj(line -> DynamicTest.dynamicTest(
                        "%s line %d, %s"
                                .formatted(name, line + 1, states.get(line).moment()),
                        () -> carryOn(states.get(line), states)));
    }

    private static void carryOn(SavedState state, List<SavedState> journey) throws IOException {
        try (var world = new World()) {
            restore(state, world);
            var issue = world.repo.issue(1);
            boolean calledOff = !issue.open
                    && world.repo.pulls().stream().noneMatch(pull -> pull.merged)
                    && issue.subIssues.stream()
                            .noneMatch(child ->
                                    world.stage(world.repo.issue(child)).equals("done"));
            var team = new Team(world, parkReasons(journey));

            world.until("ended", () -> {
                team.takeTurn();
                return !issue.open && Set.of("done", "rejected").contains(world.stage(issue));
            });

            assertThat(world.stage(issue)).as("%s", world).isEqualTo(calledOff ? "rejected" : "done");
            assertThat(world.duplicates()).as("%s", world).isEmpty();
            world.repo
                    .issues()
                    .forEach(each ->
                            assertThat(receipts(world, each)).as("%s", world).doesNotHaveDuplicates());
            assertThat(team.runs()).as("runs paid for again in\n%s", world).noneMatch(state.finishedRuns()::contains);
        }
    }

    private static void restore(SavedState state, World world) throws IOException {
        world.clock.skip(Duration.between(world.clock.instant(), Instant.parse(state.time())));
        state.settings().forEachEntry((name, value) -> world.env.put(name, value.asText()));
        new SavedFiles(world).restore(state.files());
        SavedIssues.restore(state.github(), world.repo);
    }

    /** Why the release waited for a person on this journey; empty for a park that has no reason. */
    private static Set<String> parkReasons(List<SavedState> journey) {
        return journey.stream()
                .flatMap(state -> state.github().valueStream())
                .map(thing -> Json.text(thing, "body"))
                .distinct()
                .filter(body -> body.startsWith("<!--orchestrator-state"))
                .map(body -> Json.parse(body.substring(body.indexOf('{'), body.lastIndexOf('}') + 1)))
                .filter(pinned -> pinned.path("awaiting_human").asBoolean())
                .map(pinned -> Json.text(pinned, "park_reason"))
                .collect(Collectors.toSet());
    }

    private static List<String> receipts(World world, LocalIssue on) {
        return world.said(on, "").stream()
                .flatMap(comment -> RECEIPT.matcher(comment.body.replaceAll(Markers.of("commits:[^>]*"), ""))
                        .results()
                        .map(found -> found.group())
                        .distinct())
                .toList();
    }
}
