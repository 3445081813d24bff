package orchestrator.git;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import orchestrator.demo.github.PersonsGit;
import orchestrator.text.Digest;
import orchestrator.text.Disk;
import orchestrator.text.Json;
import orchestrator.world.Vectors;
import orchestrator.world.World;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

class ChangesTest {
    private static final String CODE = "System.out.println(\"a line of source code\");\n";

    @TestFactory
    Stream<DynamicTest> theFingerprintIsOfTheContribution() {
        return Vectors.each("contribution_fingerprint", (input, expected) -> {
            try (var w = new World()) {
                var base = commit(w, "", files(input.path("base_files")));
                var candidate = commit(w, base, files(input.path("candidate_files")));
                assertThat(changes(w, base, candidate).fingerprint()).isEqualTo(Json.text(expected, "fingerprint"));
            }
        });
    }

    @Test
    void noAttributeConfigOrShallowFileShrinksTheCount() {
        try (var w = new World()) {
            var root = commit(w, "", Map.of("old.txt", file(CODE.repeat(7))));
            var base = commit(w, root, Map.of("old.txt", file(CODE.repeat(7)), "theirs.txt", file("x\n")));
            var candidate = commit(
                    w, root, Map.of("moved.txt", file(CODE.repeat(7)), ".gitattributes", file("* -diff binary\n")));
            var fingerprint = changes(w, base, candidate).fingerprint();

            var git = new PersonsGit(w.clonePath());
            git.run("config", "core.bigFileThreshold", "1");
            git.run("config", "diff.renames", "true");
            git.run("config", "diff.hide.binary", "true");
            Disk.write(w.clonePath().resolve(".git/info/attributes"), "* diff=hide\n");
            Disk.write(w.clonePath().resolve(".gitattributes"), "* -diff\n");
            Disk.write(w.clonePath().resolve(".git/shallow"), base + "\n");

            assertThat(changes(w, base, candidate).addedLines()).isEqualTo(8);
            assertThat(changes(w, base, candidate).fingerprint()).isEqualTo(fingerprint);
        }
    }

    @Test
    void onlyWhatWouldHideLinesIsReportedAndALinkIsNotFollowed() throws IOException {
        try (var w = new World()) {
            var changes = changes(w, "main", "main");
            var attributes = w.clonePath().resolve(".git/info/attributes");
            new PersonsGit(w.clonePath()).run("config", "diff.java.xfuncname", "class");
            Disk.write(attributes, "# *.png binary\n*.java diff=java\n");
            assertThat(changes.concealment()).isEmpty();
            Disk.write(attributes, "*.java\t-diff\r\n");
            assertThat(changes.concealment()).isPresent();
            Disk.delete(attributes);
            Files.createSymbolicLink(attributes, Path.of("nowhere"));
            assertThat(changes.concealment()).isPresent();
        }
    }

    @Test
    void textThatGitTakesForBinaryCountsAndAnImageDoesNot() {
        try (var w = new World()) {
            var image = new byte[300_000];
            new Random(1).nextBytes(image);
            var base = commit(
                    w, "", Map.of("edited.c", file("\0" + CODE.repeat(500)), "was.png", new File("100644", image)));
            var candidate = commit(
                    w,
                    base,
                    Map.of(
                            "edited.c", file("\0" + CODE.repeat(501)),
                            "hidden.c", file("// \0\n" + CODE.repeat(9_999)),
                            "was.png", file(CODE.repeat(100)),
                            "wide.rc", new File("100644", CODE.repeat(10).getBytes(StandardCharsets.UTF_16)),
                            "logo.png", new File("100644", image)));
            assertThat(changes(w, base, candidate).addedLines()).isEqualTo(10_111);
        }
    }

    @Test
    void whatCannotBeReadIsNeverSmall() {
        try (var w = new World()) {
            var base = commit(w, "", Map.of("a.txt", file("one\n")));
            var unrelated = changes(w, base, commit(w, "", Map.of("b.txt", file("two\n"))));
            assertThatThrownBy(unrelated::addedLines).isInstanceOf(GitFailure.class);

            var candidate = commit(w, base, Map.of("a.txt", file("lost\n")));
            var blob = new PersonsGit(w.clonePath()).run("rev-parse", candidate + ":a.txt");
            Disk.delete(w.clonePath().resolve(".git/objects/" + blob.substring(0, 2) + "/" + blob.substring(2)));
            assertThatThrownBy(changes(w, base, candidate)::addedLines).isInstanceOf(GitFailure.class);
            assertThatThrownBy(changes(w, base, candidate)::fingerprint)
                    .hasMessageStartingWith("fingerprint_content_absent");
            var absent = "1".repeat(40);
            assertThatThrownBy(changes(w, absent, absent)::fingerprint)
                    .hasMessageStartingWith("fingerprint_base_absent");
            assertThatThrownBy(changes(w, base, absent)::fingerprint)
                    .hasMessageStartingWith("fingerprint_candidate_absent");
            assertThatThrownBy(unrelated::fingerprint).hasMessageStartingWith("fingerprint_diff_failed");
            for (var listing : List.of(":100644 100644 1 2 M\0", ":100644 100644 1 2 M\0a.t", "warning\0a.txt\0")) {
                assertThatThrownBy(() -> Changes.entries(listing)).isInstanceOf(GitFailure.class);
            }
        }
    }

    /** A gitlink's content is its commit id. */
    @SuppressWarnings("ArrayRecordComponent")
    private record File(String mode, byte[] content) {}

    private static File file(String text) {
        return new File("100644", text.getBytes(UTF_8));
    }

    private static Map<String, File> files(JsonNode listed) {
        return Json.items(listed)
                .collect(Collectors.toMap(
                        file -> Json.text(file, "path"),
                        file -> new File(
                                Json.text(file, "mode"),
                                file.has("gitlink")
                                        ? Json.text(file, "gitlink").getBytes(UTF_8)
                                        : HexFormat.of().parseHex(Json.text(file, "content_hex")))));
    }

    /** A commit in the clone that holds exactly these files. */
    private static String commit(World w, String parent, Map<String, File> files) {
        var ref = "refs/test/" + Digest.random(8);
        var stream = new java.io.ByteArrayOutputStream();
        stream.writeBytes("commit %s\ncommitter t <t@example.test> 0 +0000\ndata 0\n%sdeleteall\n"
                .formatted(ref, parent.isEmpty() ? "" : "from " + parent + "\n")
                .getBytes(UTF_8));
        files.forEach((path, file) -> {
            if (file.mode.equals("160000")) {
                stream.writeBytes("M 160000 %s %s\n"
                        .formatted(new String(file.content, UTF_8), path)
                        .getBytes(UTF_8));
            } else {
                stream.writeBytes("M %s inline %s\ndata %d\n"
                        .formatted(file.mode, path, file.content.length)
                        .getBytes(UTF_8));
                stream.writeBytes(file.content);
            }
        });
        var git = new PersonsGit(w.clonePath());
        Git.output(git.command("fast-import", "--quiet").withInput(stream.toByteArray()));
        return git.run("rev-parse", ref);
    }

    private static Changes changes(World w, String base, String candidate) {
        var configuration = w.wiring().configuration();
        return new Changes(new Clone(configuration.targets().get(0), configuration), base, candidate);
    }
}
