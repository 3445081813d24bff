package orchestrator.world;

import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import orchestrator.demo.github.PersonsGit;
import orchestrator.text.Digest;
import org.junit.jupiter.api.DynamicTest;

/**
 * Which of many cases a run tries. The choice varies with the commit, -Dseed=... repeats one, and -DallPoints takes
 * them all. -Dpoints=REGEX takes all those whose name has a match.
 */
public final class Sample {
    private static final String SEED = seed();

    private Sample() {}

    /** Each test's name gains the seed, so that a failure says how to repeat it. */
    public static Stream<DynamicTest> of(int size, Stream<DynamicTest> cases) {
        var wanted = Optional.ofNullable(System.getProperty("points")).map(Pattern::compile);
        if (wanted.isPresent() || System.getProperty("allPoints") != null) {
            return cases.filter(test -> wanted.map(
                            regex -> regex.matcher(test.getDisplayName()).find())
                    .orElse(true));
        }
        return cases.map(test -> Map.entry(Digest.sha256(SEED, test.getDisplayName()), test))
                .sorted(Map.Entry.comparingByKey())
                .limit(size)
                .map(Map.Entry::getValue)
                .map(test -> DynamicTest.dynamicTest(
                        test.getDisplayName() + " (-Dseed=" + SEED + ")", test.getExecutable()));
    }

    private static String seed() {
        var seed = Optional.ofNullable(System.getProperty("seed")).orElseGet(() -> {
            var head = new PersonsGit(Path.of("").toAbsolutePath())
                    .command("rev-parse", "--short=8", "HEAD")
                    .run();
            return head.ok() ? head.output().strip() : Digest.random(8);
        });
        System.out.println("Crash points and saved states are sampled with -Dseed=" + seed);
        return seed;
    }
}
