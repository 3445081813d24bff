package orchestrator.stage.validating;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import orchestrator.demo.Replies;
import orchestrator.stage.ReviewStory;
import orchestrator.text.Disk;
import orchestrator.text.Text;
import orchestrator.world.AgentRun;
import orchestrator.world.CrashSweep;
import orchestrator.world.DevScript;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

class VerifyCommandsTest extends ReviewStory {
    private final Path log = w.deployment.folder.resolve("verified");

    private void verifyWith(String check) {
        var command = "git rev-parse HEAD >> " + log + " && " + check;
        w.env.put("VERIFY_COMMANDS", command);
        w.script = run -> run.role().equals("review")
                ? Replies.verdict(run.call().directory(), "APPROVED", "Fine.", command)
                : null;
    }

    private List<String> verified() {
        return Disk.read(log).orElse("").lines().toList();
    }

    @Test
    void aSquashNeedsNoSecondRunButADocsCommitDoesAndOneCommentShowsIt() {
        verifyWith("true");
        when("dev", "documenting", 1, run -> says("Documented.").after(AgentRun.commit("docs/a.md", 1)));
        untilReady();

        assertThat(verified()).hasSize(2).endsWith(pull().head);
        assertThat(w.said(pull(), "I ran this repository's"))
                .singleElement()
                .satisfies(said -> assertThat(said.body).contains(Text.shortId(pull().head), "they passed"));
        assertTickIsQuiet();
        assertThat(verified()).hasSize(2);
    }

    @Test
    void aHeadThatFailsAfterItsPingLosesItAndGoesToTheDeveloper() {
        verifyWith("ls && test ! -f by-hand.txt");
        untilReady();
        assertThat(verified()).hasSize(1);
        // As a rebase does that leaves the patch as it was.
        var head = personPushes();
        w.pin(issue, state -> state.put("ready_ping_sha", head).put("docs_checked_sha", head));
        when(
                "dev",
                "fixing",
                1,
                run -> Replies.report("Removed.").after("git rm -q by-hand.txt && git commit -qm 'fix: remove'"));
        w.tick();

        assertThat(w.ready(issue)).isFalse();
        assertThat(last("dev").prompt()).contains("exited with 1", "README.md");
        assertThat(w.said(pull(), "they failed"))
                .singleElement()
                .satisfies(said -> assertThat(said.body).contains(Text.shortId(head), "No earlier result"));
        untilReady();
        assertThat(w.ran("review")).hasSize(2);
    }

    @Test
    void theRoundsAreBoundedNoReviewerIsPaidAndContinueRunsItAgain() {
        var mended = w.deployment.folder.resolve("mended");
        verifyWith("test -f " + mended);
        w.env.put("MAX_CHECK_FIX_ROUNDS", "2");
        untilParked("verify_failed");

        assertThat(w.ran("dev", "fixing")).hasSize(2);
        assertThat(w.ran("review")).isEmpty();
        assertThat(round()).isZero();
        assertThat(w.said(pull(), "they failed"))
                .singleElement()
                .satisfies(said -> assertThat(said.body).contains(Text.shortId(pull().head)));
        assertTickIsQuiet();

        Disk.write(mended, "");
        w.reply(issue, "/orchestrator continue");
        untilReady();
        assertThat(w.ran("dev", "fixing")).hasSize(2);
        assertThat(w.said(pull(), "they failed")).isEmpty();
    }

    @Test
    void aFailureThatTheDeveloperLeavesIsRunOnceMoreAndThenGoesToPeople() {
        verifyWith("false");
        when("dev", "fixing", 1, run -> says("ACK: the registry is down"));
        untilParked("verify_failed");

        assertThat(verified()).hasSize(2);
        assertThat(w.said(issue, "changed nothing")).hasSize(1);
        assertThat(w.labelHistory(issue)).doesNotContain("in_review");
    }

    @TestFactory
    Stream<DynamicTest> aFailedVerifyCommandSurvivesAFaultAtAnyWrite() {
        return CrashSweep.of("failed verify command", world -> {
            var command = "test -f tests-pass";
            world.env.put("VERIFY_COMMANDS", command);
            var story = DevScript.start(
                    world,
                    DevScript.finished(),
                    Replies.report("Now passing.").after(AgentRun.commit("tests-pass", 1)),
                    says("Documented.").after(AgentRun.commit("docs/a.md", 1)));
            var developer = world.script;
            world.script = run -> run.role().equals("review")
                    ? Replies.verdict(run.call().directory(), "APPROVED", "Fine.", command)
                    : developer.apply(run);
            world.until("ready", () -> world.ready(story));
            assertThat(world.said(world.pull(story), "I ran this repository's"))
                    .singleElement()
                    .satisfies(said ->
                            assertThat(said.body).contains(Text.shortId(world.pull(story).head), "they passed"));
        });
    }
}
