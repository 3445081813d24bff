package orchestrator.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static orchestrator.sandbox.Box.outside;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import orchestrator.git.Lfs;
import orchestrator.git.Remote;
import orchestrator.text.Digest;
import orchestrator.text.Json;
import orchestrator.world.Needs;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class LfsTest {
    private static final String REF = "refs/heads/orchestrator/acme__widgets/issue-1";

    private final Map<String, String> stored = new ConcurrentHashMap<>();

    @AutoClose
    private final Box box = new Box();

    @AutoClose
    private final Server server = new Server(this::lfs);

    @BeforeEach
    void aRepositoryWithALogo() {
        box.repo.commit(
                "main",
                Map.of(
                        "art/.gitattributes",
                        "*.bin filter=lfs diff=lfs merge=lfs -text\n",
                        ".lfsconfig",
                        "[lfs]\nurl = http://" + server.address() + "\n",
                        "art/logo.bin",
                        pointerTo("the logo\n"),
                        "art/lost.bin",
                        pointerTo("never uploaded\n")),
                "logo");
        stored.remove(Digest.sha256("never uploaded\n"));
    }

    @Test
    void filesComeAndGoWholeAndNothingOfTheAgentsIsRun() {
        Needs.program("git-lfs");
        var ran = box.deployment.folder.resolve("ran");
        outside(
                box.root,
                "for key in lfs.extension.x.clean lfs.extension.x.smudge filter.lfs.process; do git config $key 'touch %s'; done"
                        .formatted(ran));
        assertThat(box.worktree(1).lfs().checkOut()).isEmpty();

        var seen = box.sh(1, """
                cat art/logo.bin; git status -s; rm art/logo.bin; git checkout -q art/logo.bin; cat art/logo.bin
                echo 'an icon' > art/icon.bin; git config -f .lfsconfig lfs.url http://127.0.0.1:1/; git add -A; git commit -qm icon""");
        var worktree = box.worktree(1);
        outside(worktree.path(), "touch art/*");
        assertThat(seen).isEqualTo("the logo\nthe logo");
        assertThat(worktree.changes()).isEmpty();

        box.repo.commit("main", Map.of("art/logo.bin", pointerTo("a new logo\n")), "new logo");
        worktree.rebase(box.git().remote().fetch("main").orElseThrow());
        assertThat(worktree.lfs().checkOut()).isEmpty();
        assertThat(outside(worktree.path(), "cat art/logo.bin art/icon.bin")).isEqualTo("a new logo\nan icon");

        assertThat(box.git().remote().push(REF, worktree.head(), "")).isEqualTo(new Remote.Push.Landed());
        assertThat(stored).containsEntry(Digest.sha256("an icon\n"), "an icon\n");
        assertThat(box.repo.git.run("show", REF + ":art/icon.bin")).startsWith("version https://git-lfs");
        assertThat(ran).doesNotExist();
    }

    @Test
    void aMissingGitLfsIsNamed() throws IOException {
        var bin = Files.createDirectory(box.deployment.folder.resolve("only-git"));
        Files.createSymbolicLink(bin.resolve("git"), Needs.program("git"));
        box.env.put("PATH", bin.toString());

        assertThat(box.worktree(1).lfs().checkOut()).contains(Lfs.MISSING);
        assertThat(Lfs.missingFor(box.git())).isTrue();
    }

    private String pointerTo(String content) {
        stored.put(Digest.sha256(content), content);
        return "version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize %d\n"
                .formatted(Digest.sha256(content), content.length());
    }

    private Optional<byte[]> lfs(HttpExchange request) throws IOException {
        var name = request.getRequestURI().getPath().substring(1);
        var body = request.getRequestBody().readAllBytes();
        if (request.getRequestMethod().equals("PUT")) {
            stored.put(name, new String(body, UTF_8));
        }
        if (!name.equals("objects/batch")) {
            return Optional.ofNullable(stored.get(name)).map(text -> text.getBytes(UTF_8));
        }
        var batch = Json.parse(body);
        var operation = Json.text(batch, "operation");
        for (var node : batch.path("objects")) {
            var id = Json.text(node, "oid");
            if (operation.equals("download") && !stored.containsKey(id)) {
                ((ObjectNode) node).putObject("error").put("code", 404).put("message", "Object does not exist");
            } else {
                ((ObjectNode) node)
                        .putObject("actions")
                        .putObject(operation)
                        .put("href", "http://" + server.address() + "/" + id);
            }
        }
        request.getResponseHeaders().add("Content-Type", "application/vnd.git-lfs+json");
        return Optional.of(batch.toString().getBytes(UTF_8));
    }
}
