package orchestrator.conversation;

import static orchestrator.world.DevScript.last;
import static orchestrator.world.DevScript.question;
import static orchestrator.world.DevScript.start;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.LinkedHashMap;
import orchestrator.demo.ScriptedAgents.Reply;
import orchestrator.demo.github.LocalIssue;
import orchestrator.demo.github.LocalRepository;
import orchestrator.text.Disk;
import orchestrator.text.Json;
import orchestrator.text.Text;
import orchestrator.world.World;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ConversationTest {
    @AutoClose
    private final World w = new World();

    @Test
    void theRequirementsHashIsThatOfTheStoredFormatAndAnOlderOneIsReplacedSilently() {
        w.env.put("ALLOWED_ISSUE_AUTHORS", "alice,Bob,orch-bot,ci[bot]");
        var expected = new LinkedHashMap<LocalIssue, String>();
        for (var vector : Json.parse(Disk.resource("vectors.json")).get("user_content_hash")) {
            var input = vector.get("input");
            var issue = w.repo.openIssue(
                    "alice", Json.text(input, "title"), Json.text(input, "body"), "workflow:implementing");
            var ours = Json.items(input.get("orchestrator_comment_ids")).toList();
            var state = Json.object().put("awaiting_human", true).put("last_action_comment_id", Long.MAX_VALUE);
            for (var comment : input.get("comments")) {
                long id = w.repo.comment(issue, Json.text(comment, "login"), Json.text(comment, "body")).id;
                if (ours.contains(comment.get("id"))) {
                    state.withArray("orchestrator_comment_ids").add(id);
                }
            }
            var hashes = vector.get("expected");
            if (!hashes.get("legacy_hash").equals(hashes.get("hash"))) {
                state.set("user_content_hash", hashes.get("legacy_hash"));
            }
            w.pin(issue, pinned -> pinned.setAll(state));
            expected.put(issue, Json.text(hashes, "hash"));
        }
        w.tick();

        assertThat(expected)
                .hasSizeGreaterThan(10)
                .allSatisfy((issue, hash) -> assertThat(
                                w.state(issue).path("user_content_hash").asText())
                        .isEqualTo(hash));
        assertThat(w.runs).isEmpty();
    }

    @Test
    void aMistypedCommandGetsOneHintStartsNoRunAndWorksOnceItIsCorrected() {
        var issue = start(w, Reply.saying(""), question());
        w.tick();
        var typo = w.reply(issue, "/orchestrater contine");
        w.repo.comment(issue, "stranger", "/orchestrator contine");
        w.tick(2);
        assertThat(w.said(issue, "like this: `/orchestrator continue`")).hasSize(1);
        assertThat(w.runs).hasSize(1);

        w.repo.editComment(typo, "`/Orchestrator continue`.");
        w.tick();
        assertThat(w.runs).hasSize(2);
        assertThat(w.said(issue, ":pencil2:")).isEmpty();
    }

    @Test
    void theOwnerOfTheTokenIsHeardAndOurOwnNoticesAreNot() {
        w.env.put("ALLOWED_ISSUE_AUTHORS", World.MAINTAINER + "," + LocalRepository.BOT);
        var issue = start(w, Reply.saying("Which?\n/orchestrator continue"), question());
        w.tick();
        var asked = w.said(issue, "Which?").get(0);
        w.tick();
        assertThat(w.runs).hasSize(1);

        w.pin(issue, state -> state.put("dev_resume_count", 10));
        w.repo.comment(issue, LocalRepository.BOT, Text.blockquote(asked.body) + "\n\nThe first.");
        w.tick(2);
        assertThat(w.runs).hasSize(2);
        assertThat(last(w).prompt()).contains("@orchestrator-bot: > ", "The first.", "@orchestrator: :robot:");
    }
}
