package orchestrator.run;

import static java.nio.charset.StandardCharsets.UTF_8;
import static orchestrator.world.DevScript.CONTINUE;
import static orchestrator.world.DevScript.last;
import static orchestrator.world.DevScript.question;
import static orchestrator.world.DevScript.reply;
import static orchestrator.world.DevScript.start;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import orchestrator.text.Disk;
import orchestrator.world.World;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CommandsTest {
    @AutoClose
    private final World w = new World();

    @Test
    void setupRunsOnceInEachNewOrRestoredWorktreeAndItsFailureWaitsForALaterReply() {
        var log = w.deployment.folder.resolve("set-up");
        w.env.put("SETUP_COMMANDS", "echo \"ran; ${OPENAI_API_KEY:-keyless}\" >> " + log);
        w.env.put("OPENAI_API_KEY", "sk-for-agents-only");
        var issue = start(w, question(), question(), question());
        w.tick();
        reply(w, issue, "Blue.");
        assertThat(log).hasContent("ran; keyless");

        Disk.delete(w.worktree(issue));
        w.env.put("SETUP_COMMANDS", "echo no registry && exit 3");
        reply(w, issue, "No, green.");
        w.tick();
        assertThat(w.parkReason(issue)).isEqualTo("setup_failed");
        assertThat(w.said(issue, "exited with 3"))
                .singleElement()
                .satisfies(notice -> assertThat(notice.body).contains("no registry"));

        w.env.put("SETUP_COMMANDS", "echo again >> " + log);
        reply(w, issue, CONTINUE);
        assertThat(log).hasContent("ran; keyless\nagain");
        assertThat(w.runs).hasSize(3);
        assertThat(last(w).prompt()).contains("No, green.");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            yes € ! head -c 9000 >&2 && echo "$0 the end" >&2 && exit 2 | verify_failed       | the end
            sleep 60                                                    | verify_timeout      | longer than 1 s
            touch out.log                                               | verify_dirty        | `out.log`
            git commit -q --allow-empty -m generated                    | verify_head_changed | must not commit
            git replace HEAD HEAD~1                                     | verify_tree_changed | another tree
            """)
    void aVerifyCommandThatFailsOrChangesTheCheckoutHoldsTheReview(String written, String reason, String notice) {
        var command = written.replace('!', '|');
        var never = w.deployment.folder.resolve("never");
        var commands = List.of(command, "touch " + never);
        w.env.putAll(Map.of(
                "VERIFY_COMMANDS",
                String.join("\n", commands),
                "VERIFY_TIMEOUT",
                reason.equals("verify_timeout") ? "1" : "600"));
        w.env.put("MAX_CHECK_FIX_ROUNDS", "0");
        var issue = start(w);
        w.until("parked", () -> w.parked(issue));

        assertThat(w.runs.get(0).prompt()).as("the developer knows the checks").contains(command);
        assertThat(w.parkReason(issue)).isEqualTo(reason);
        assertThat(w.said(issue, notice))
                .singleElement()
                .satisfies(said -> assertThat(said.body.getBytes(UTF_8).length).isLessThan(4096 + 600));
        assertThat(w.stage(issue)).isEqualTo("validating");
        assertThat(never).doesNotExist();
    }
}
