package orchestrator.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.regex.Pattern;
import orchestrator.demo.Replies;
import orchestrator.text.Disk;
import orchestrator.world.Needs;
import orchestrator.world.World;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The whole daemon, with its agents in the sandbox. */
class ContainedIssueTest {
    private static final String TOKEN = "npm_0123456789abcdef";

    @AutoClose
    private final World w = new World();

    private final Path worktrees = w.deployment.folder.resolve("worktrees");

    @BeforeEach
    void contain() {
        Needs.bubblewrap();
        var standIn = Pattern.compile("127\\.0\\.0\\.1/(\\d+)")
                .matcher(Disk.read(Path.of(w.env.get("CLAUDE_BIN"))).orElseThrow());
        assertThat(standIn.find()).isTrue();
        w.env.remove("AGENT_SANDBOX");
        w.env.putAll(Map.of("SANDBOX_HOSTS", "localhost:" + standIn.group(1), "DECOMPOSE", "off"));
    }

    @Test
    void aMergedIssueLeavesNothingBehind() {
        w.env.put("SETUP_COMMANDS", "mkdir -p ~/cache/deep && touch ~/cache/deep/file && chmod -R a-w ~/cache");
        var issue = w.deliver();
        assertThat(w.files(w.pull(issue).head)).contains("work/issue-1.txt");

        w.repo.merge(w.pull(issue));
        w.until("done", () -> w.stage(issue).equals("done"));

        assertThat(leftovers()).isEmpty();
    }

    @Test
    void aRefusedConnectionIsShownWithItsFailureAndAClosedIssueLeavesNothing() {
        try (var server = Server.saying("private")) {
            w.repo.commit("main", Map.of(".gitignore", "build/\n"), "ignore");
            w.env.put(
                    "SETUP_COMMANDS",
                    "mkdir build && touch build/out && chmod a-w build && no_proxy= NO_PROXY= git ls-remote http://%s/ 2>/dev/null"
                            .formatted(server.address()));
            var issue = w.open("Needs a mirror");
            w.until("parked", () -> w.parked(issue));
            assertThat(w.said(issue, "refused a connection to " + server.address()))
                    .singleElement()
                    .matches(comment -> comment.body.contains("SANDBOX_HOSTS"));
            assertThat(leftovers()).isNotEmpty();

            w.repo.setOpen(issue, false);
            w.until("rejected", () -> w.stage(issue).equals("rejected"));
            w.clock.skip(Duration.ofHours(2));
            w.wiring().cleanup((origin, event) -> {}).once();

            assertThat(leftovers()).isEmpty();
        }
    }

    @Test
    void aCommitThatHoldsASecretIsNotPushedEvenIfALaterOneRemovesIt() {
        w.env.putAll(Map.of("NPM_TOKEN", TOKEN, "PASS_ENV", "NPM_TOKEN", "DB_PASSWORD", "# widgets"));
        w.script = run -> Replies.report("Done.").after("""
                echo "token=$NPM_TOKEN" > .npmrc; echo more >> README.md; git add -A; git commit -qm 'feat: one'
                git rm -q .npmrc; git commit -qm 'fix: two'""");

        var issue = w.open("Private packages");
        w.until("parked", () -> w.parked(issue));

        assertThat(w.said(issue, "NPM_TOKEN is in .npmrc")).hasSize(1);
        assertThat(w.said(issue, TOKEN)).isEmpty();
        assertThat(w.said(issue, "DB_PASSWORD")).isEmpty();
        assertThat(w.repo.refs()).containsOnlyKeys("refs/heads/main");
    }

    /** Claims are empty lock files, which other daemons may be waiting on. */
    private String leftovers() {
        return Box.outside(w.clonePath(), "find .git %s -name '*issue-1*' ! -path '*-claims/*'".formatted(worktrees));
    }
}
