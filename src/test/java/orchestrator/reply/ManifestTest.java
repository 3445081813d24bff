package orchestrator.reply;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.quicktheories.QuickTheory.qt;
import static org.quicktheories.generators.SourceDSL.integers;
import static org.quicktheories.generators.SourceDSL.lists;
import static org.quicktheories.generators.SourceDSL.strings;

import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import orchestrator.text.Json;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ManifestTest {
    private static final String FENCE = "orchestrator-manifest";

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            {nope | invalid JSON:
            {} {} | invalid JSON:
            ~~ | invalid JSON:
            [] | manifest is not a JSON object
            {} | split decision requires non-empty children list
            {"children": []} | split decision requires non-empty children list
            {"children": [1,2,3,4,5,6,7,8,9,10,11], "umbrella": 1} | too many children (11 > 10)
            {"children": [1], "umbrella": "true"} | umbrella must be a boolean
            {"children": [{"title": "a", "body": "b"}, 1]} | child 1 is not an object
            {"children": [{"title": "a", "body": ""}, 1]} | child 0 missing title or body
            {"children": [{"title": 1, "body": "b"}]} | child 0 missing title or body
            {"children": [{"title": "a", "body": "b", "depends_on": 0}]} | child 0 depends_on must be a list
            """)
    void namesTheFirstFault(String json, String fault) {
        assertThatThrownBy(() -> read(block(json)).slices()).hasMessageStartingWith(fault);
    }

    @ParameterizedTest
    @ValueSource(strings = {"true", "1.0", "\"1\"", "null", "-1", "0", "2", "4294967297"})
    void aDependencyIsTheIndexOfAnotherChild(String dependency) {
        var json = """
                {"children": [{"title": "a", "body": "b", "depends_on": [%s]}, {"title": "c", "body": "d"}]}""";
        assertThatThrownBy(() -> read(block(json.formatted(dependency))).slices())
                .hasMessage("child 0 has invalid dependency " + dependency);
    }

    @Test
    void theOneBlockEndsTheReply() {
        assertThat(Manifest.in("Which database?\n```json\n{}\n```", FENCE)).isEmpty();
        assertThat(Manifest.in(("see ```" + FENCE + "\n").repeat(40_000), FENCE))
                .isEmpty();
        assertThatThrownBy(() -> read(block("{}") + block("{}")))
                .hasMessage("expected exactly one orchestrator-manifest block, found 2");
        assertThatThrownBy(() -> read(block("{}") + "Or should it be split?"))
                .hasMessage("orchestrator-manifest must be the final block; found content after the closing fence");
        assertThat(read(block("{\"decision\": \"single\"}") + "Thanks!").decision())
                .isEqualTo("single");
        assertThat(read("So: ```" + FENCE + " \r\n\r\n{\"decision\": \"single\"}\r\n```\r\n ")
                        .decision())
                .isEqualTo("single");
    }

    @Test
    void anOptionalMemberOfTheWrongTypeIsAbsent() {
        var manifest = read(block("""
                {"rationale": 7, "notes": " Mind the cache. ", "affected_files": [" a.txt ", 3, " "], "umbrella": null}"""));
        assertThat(manifest.text("rationale")).isEmpty();
        assertThat(manifest.text("notes")).isEqualTo("Mind the cache.");
        assertThat(manifest.affectedFiles()).containsExactly("a.txt");
        assertThat(manifest.umbrella()).isFalse();
    }

    @Test
    void aGraphIsReadWholeUnlessItHasACycle() {
        var edges = lists().of(integers().between(0, 99)).ofSizeBetween(0, 14);
        qt().withFixedSeed(4)
                .withExamples(300)
                .forAll(
                        integers().between(1, 10),
                        edges,
                        strings().allPossible().ofLengthBetween(0, 12))
                .checkAssert((size, codes, text) -> {
                    var slices = IntStream.range(0, size)
                            .mapToObj(child -> new Slice(
                                    "T" + text,
                                    "\n```\n" + text,
                                    codes.stream()
                                            .filter(code -> code / 10 % size == child && code % 10 % size != child)
                                            .map(code -> code % 10 % size)
                                            .toList(),
                                    null))
                            .toList();
                    var manifest =
                            read(block(Json.tree(Map.of("children", slices)).toString()));
                    if (IntStream.range(0, size).anyMatch(child -> needs(slices, child, child, new HashSet<>()))) {
                        assertThatThrownBy(manifest::slices).hasMessage("dependency graph has a cycle");
                    } else {
                        assertThat(manifest.slices()).isEqualTo(slices);
                    }
                });
    }

    private static boolean needs(List<Slice> slices, int child, int target, Set<Integer> seen) {
        return slices.get(child).dependsOn().stream()
                .anyMatch(next -> next == target || (seen.add(next) && needs(slices, next, target, seen)));
    }

    private static String block(String json) {
        return "```" + FENCE + "\n" + json + "\n```\n";
    }

    private static Manifest read(String reply) {
        return Manifest.in(reply, FENCE).orElseThrow();
    }
}
