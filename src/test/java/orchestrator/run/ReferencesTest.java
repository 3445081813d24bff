package orchestrator.run;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import orchestrator.demo.github.Fault;
import orchestrator.demo.github.LocalGitHub;
import orchestrator.github.Uploads;
import orchestrator.text.Disk;
import orchestrator.world.DevScript;
import orchestrator.world.Needs;
import orchestrator.world.World;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReferencesTest {
    private static final byte[] PNG = "\u0089PNG\r\nthe-pixels".getBytes(StandardCharsets.ISO_8859_1);

    @AutoClose
    private final World w = new World();

    @BeforeEach
    void askAndStop() {
        w.env.put("DECOMPOSE", "off");
        w.script = run -> DevScript.question();
    }

    @Test
    void theAgentGetsWhatIsPointedAtAndIsToldOfTheRest() {
        var mockUp = w.github.uploads.add(PNG);
        var design = w.repo.openIssue(World.MAINTAINER, "Design", "Hexagons. ![](" + mockUp + ")", "backlog");
        w.reply(design, "Blue ones.");
        w.repo.comment(design, "stranger", "strangers-comment");
        w.repo.openIssue("stranger", "strangers-title", "strangers-body");
        w.repo.commit("earlier", Map.of("earlier.txt", "the-earlier-line\n"), "earlier");
        w.repo.openPull(World.MAINTAINER, "Earlier", "Like so.", "earlier");
        var video = w.github.uploads.add("a video".getBytes(UTF_8));
        var huge = w.github.uploads.add(Arrays.copyOf(PNG, Uploads.MAX_BYTES + 1));
        try (var elsewhere = new LocalGitHub(w.deployment.folder.resolve("elsewhere"), w.clock)) {
            var asked = new AtomicInteger();
            elsewhere.listener = served -> asked.incrementAndGet();
            w.fail(
                    request -> request.path().equals("/moved.png"),
                    new Fault(302, false, Map.of("Location", elsewhere.url() + "/a.png"), ""));
            var issue = w.repo.openIssue(
                    World.MAINTAINER,
                    "Build it",
                    "As in #1, #2, %1$s/acme/widgets/pull/3/files, #99 and acme/secret#1.\n\n%2$s\n\n![](%3$s) ![](%4$s/b.png) ![](%1$s/moved.png)"
                            .formatted(w.github.url(), video, huge, elsewhere.url()));
            w.tick();

            var prompt = DevScript.last(w).prompt();
            assertThat(prompt)
                    .contains("Hexagons.", "Blue ones.", "Withheld: 1 comment", "+the-earlier-line")
                    .contains("#2\n\nWithheld", "#99\n\nThere is no such", "acme/secret#1\n\nWithheld")
                    .contains(
                            "it is no PNG",
                            "longer than 10 MiB",
                            "b.png`: not fetched",
                            "moved.png`: not fetched, since it is not on one of GitHub's own hosts")
                    .doesNotContain("strangers-");
            assertThat(imagesIn(prompt)).singleElement().satisfies(file -> {
                assertThat(file).hasBinaryContent(PNG);
                assertThat(file.startsWith(w.worktree(issue))).isFalse();
            });
            assertThat(asked).hasValue(0);

            DevScript.reply(w, issue, "Like this: <img width=\"9\" src=\"" + w.github.uploads.add(PNG) + "\" />");
            assertThat(imagesIn(DevScript.last(w).prompt())).hasSize(1).doesNotContainAnyElementsOf(imagesIn(prompt));
            assertThat(DevScript.last(w).prompt()).doesNotContain("Hexagons.");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"on", "secrets"})
    void aSandboxedAgentCanReadAnImageAndCannotChangeIt(String sandbox) {
        Needs.bubblewrap();
        var standIn = Pattern.compile("127\\.0\\.0\\.1/(\\d+)")
                .matcher(Disk.read(Path.of(w.env.get("CLAUDE_BIN"))).orElseThrow());
        w.env.putAll(Map.of(
                "AGENT_SANDBOX",
                sandbox,
                "SANDBOX_HOSTS",
                "localhost:" + standIn.results().findFirst().orElseThrow().group(1)));
        w.script = run -> DevScript.question()
                .after("cp %1$s seen.png; (echo more >> %1$s) 2>/dev/null; true"
                        .formatted(imagesIn(run.prompt()).get(0)));
        var issue = w.repo.openIssue(World.MAINTAINER, "Build it", "![](" + w.github.uploads.add(PNG) + ")");
        w.tick();

        assertThat(w.worktree(issue).resolve("seen.png")).hasBinaryContent(PNG);
        assertThat(imagesIn(DevScript.last(w).prompt()).get(0)).hasBinaryContent(PNG);
    }

    @Test
    void anOutsidersIssueCountsAsItStoodWhenItWasAskedFor() {
        var issue = w.repo.openIssue("stranger", "It crashes", "On start.");
        w.repo.comment(issue, "stranger", "strangers-comment");
        DevScript.reply(w, issue, "/orchestrator start");
        assertThat(DevScript.last(w).prompt())
                .contains("untrusted material", "```text\nIt crashes\n\nOn start.\n```", "Withheld: 1 comment")
                .doesNotContain("strangers-comment");

        w.repo.edit(issue, "new-title", "new-body");
        w.tick(2);
        assertThat(w.runs).hasSize(1);
        assertThat(w.said(issue, "was edited after")).hasSize(1);

        w.pin(issue, state -> state.put("dev_resume_count", 10));
        DevScript.reply(w, issue, "Blue.");
        assertThat(DevScript.last(w).prompt())
                .contains("On start.", "The edit is withheld")
                .doesNotContain("new-title", "new-body");

        DevScript.reply(w, issue, "/orchestrator start");
        assertThat(DevScript.last(w).prompt()).contains("new-title", "new-body");
    }

    @Test
    void anEditBetweenTheLabelAndOurFirstLookDoesNotCountEither() {
        var issue = w.repo.openIssue("stranger", "It crashes", "On start.");
        w.relabel(issue, "workflow:implementing");
        w.clock.skip(Duration.ofSeconds(5));
        w.repo.edit(issue, "new-title", "new-body");
        w.until("the developer ran", () -> !w.runs.isEmpty());

        assertThat(DevScript.last(w).prompt())
                .contains("It crashes\n\nOn start.")
                .doesNotContain("new-title", "new-body");
        assertThat(w.said(issue, "was edited after")).hasSize(1);
    }

    private static List<Path> imagesIn(String prompt) {
        return Pattern.compile("(?m): (/\\S+\\.png)$")
                .matcher(prompt)
                .results()
                .map(found -> Path.of(found.group(1)))
                .toList();
    }
}
