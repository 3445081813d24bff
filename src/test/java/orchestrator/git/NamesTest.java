package orchestrator.git;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import orchestrator.world.Vectors;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NamesTest {
    @TestFactory
    Stream<DynamicTest> anyRepositoryNameGivesALegalFolderAndBranch() {
        return Vectors.each("slug", (input, expected) -> {
            var names = names(input);
            assertThat(List.of(
                            names.directory(),
                            names.branchSegment(),
                            names.branch(input.get("issue").asInt())))
                    .containsExactly(
                            expected.get("directory").asText(),
                            expected.get("branch_segment").asText(),
                            expected.get("branch").asText());
        });
    }

    @TestFactory
    Stream<DynamicTest> anIssueKeepsTheBranchThatItBeganOn() {
        return Vectors.each("branch_resolution", (input, expected) -> {
            var state = input.get("state");
            assertThat(names(input)
                            .branch(
                                    input.get("issue").asInt(),
                                    Optional.ofNullable(state.get("branch")).map(JsonNode::asText),
                                    state.has("pr_number")))
                    .isEqualTo(expected.get("branch").asText());
        });
    }

    @TestFactory
    Stream<DynamicTest> snapshotsAreNamedForTheirCycle() {
        return Vectors.each("snapshot_ref", (input, expected) -> {
            int issue = input.get("issue").asInt();
            int cycle = input.get("cycle").asInt();
            int generation = input.get("generation").asInt();
            assertThat(Names.snapshot(issue, cycle, generation))
                    .isEqualTo(expected.get("remote").asText());
            assertThat(names(input).snapshotMirror(issue, cycle, generation))
                    .isEqualTo(expected.get("local").asText());
        });
    }

    @Test
    void gitAcceptsTheBranchOfEveryName() {
        var pieces =
                org.quicktheories.generators.Generate.pick(List.of(".", "..", "/", ".lock", "a", "@{", " ", "é", "-"));
        org.quicktheories.QuickTheory.qt()
                .withFixedSeed(5)
                .withExamples(300)
                .forAll(org.quicktheories.generators.SourceDSL.lists()
                        .of(pieces)
                        .ofSizeBetween(0, 6))
                .check(parts -> org.eclipse.jgit.lib.Repository.isValidRefName(
                        "refs/heads/" + new Names(String.join("", parts)).branch(7)));
    }

    @ParameterizedTest
    @CsvSource({
        "../lib.git, https://hub.test/acme/lib.git",
        "../../other/lib, https://hub.test/other/lib",
        "git@hub.test:acme/lib.git, https://hub.test/acme/lib.git",
        "ssh://git@HUB.test:22/acme/lib.git, https://hub.test/acme/lib.git",
        "git@elsewhere.test:acme/lib.git, https://elsewhere.test/acme/lib.git",
        "https://elsewhere.test/lib, https://elsewhere.test/lib",
        "/srv/lib.git,",
        "file:///srv/lib.git,",
        "ext::sh -c true,",
        "--upload-pack=true,"
    })
    void aSubmoduleIsFetchedOverHttpOrNotAtAll(String written, String url) {
        assertThat(SubmoduleUrl.of(written, "https://hub.test/acme/widgets.git", "https://hub.test"))
                .isEqualTo(Optional.ofNullable(url));
    }

    private static Names names(JsonNode input) {
        return new Names(input.get("slug").asText());
    }
}
