package orchestrator.standing;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import orchestrator.demo.ScriptedAgents;
import orchestrator.engine.Journal;
import orchestrator.engine.Parking;
import orchestrator.event.Event;
import orchestrator.state.Park;
import orchestrator.state.PinnedCodec;
import orchestrator.state.PinnedState;
import orchestrator.text.Lists;
import orchestrator.text.Text;
import orchestrator.world.CrashSweep;
import orchestrator.world.World;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** What people see at default settings, where the pinned comment takes the place of a comment for each step. */
class StatusTest {
    private final World w = quiet(new World());

    @AfterEach
    void close() {
        w.close();
    }

    @Test
    void theStraightRoadIsToldInOneStatus() {
        var issue = w.deliver();
        var pull = w.pull(issue);

        assertThat(w.status(issue))
                .containsSubsequence(
                        "Ready for your review",
                        "**Needs you.** Waits for a merge.",
                        "Pull request #" + pull.number + " · 4 agent runs",
                        "1. The planner found",
                        "#" + pull.number + " was opened",
                        "The reviewer (codex) approved.",
                        "The docs needed no change.",
                        "/orchestrator rebase")
                .doesNotContain("@");
        assertThat(w.said(issue, "")).singleElement().matches(ping -> ping.body.contains("@"));
        assertThat(w.ran("dev").get(0).prompt()).contains("fits in one pull request");

        w.requests.clear();
        w.tick();
        assertThat(w.requests).noneMatch(served -> served.request().write());

        w.repo.merge(pull);
        w.tick();
        assertThat(w.status(issue)).contains("Done", "was merged").doesNotContain("Needs you", "can type");
        assertThat(w.said(issue, "")).hasSize(1);
    }

    @Test
    void whatWasSaidBeforePickupIsNoFeedbackAndWhatComesLaterIs() {
        var issue = w.open("Add it");
        w.reply(issue, "In blue, please.");
        w.until("ready", () -> w.ready(issue));
        assertThat(w.ran("dev", "fixing")).isEmpty();

        w.env.put("IN_REVIEW_DEBOUNCE_SECONDS", "0");
        w.reply(issue, "Make it darker.");
        w.until("fixed", () -> !w.ran("dev", "fixing").isEmpty());
        assertThat(w.ran("dev", "fixing").get(0).prompt()).contains("Make it darker.");
    }

    @Test
    void aParkWithNoPinnedReasonStillSaysWhy() {
        w.script = run -> ScriptedAgents.Reply.saying("I wrote it already.").after("echo x > stray.txt");
        var issue = w.open("Add it");
        w.until("parked", () -> w.parked(issue));

        assertThat(w.parkReason(issue)).isEmpty();
        assertThat(w.status(issue)).contains("**Needs you.** The planner changed files", "/orchestrator continue");
        assertThat(standing().waitsFor()).isEqualTo("decomposer_dirty");
    }

    @Test
    void aStatusThatHasBecomeFalseIsCorrectedOnce() {
        var issue = w.deliver();
        w.pull(issue).draft = true;
        w.requests.clear();
        w.tick(2);

        assertThat(w.status(issue)).contains("**Needs you.** Waits for its pull request to leave draft.");
        assertThat(standing().actOn(issue.number)).isEqualTo(w.pull(issue).number);
        assertThat(w.requests).filteredOn(served -> served.request().write()).hasSize(1);
    }

    @Test
    void commandsAreSeenToRun() {
        w.env.putAll(Map.of("DECOMPOSE", "off", "SETUP_COMMANDS", "true"));
        w.open("Add it");
        w.tick();

        assertThat(w.events.stream().map(emitted -> emitted.event().getClass().getSimpleName()))
                .containsSubsequence("Standing", "CommandStarted", "CommandEnded", "AgentSpawn");
    }

    @Test
    void onlyAParkThatNobodyButAPersonCanEndNeedsOne() {
        for (var park : Park.values()) {
            var wait =
                    ParkWords.of(Parking.parked(park).apply(PinnedState.BLANK)).orElseThrow();
            assertThat(wait.reason()).endsWith(".").doesNotContain("_");
            assertThat(wait.wayOut()).isNotBlank();
            assertThat(wait.needsPerson())
                    .as("%s", park)
                    .isNotEqualTo(wait.wayOut().contains("by itself"));
        }
        assertThat(ParkWords.of(Parking.parked(Park.REVIEWER_FAILED).apply(PinnedState.BLANK)))
                .hasValueSatisfying(wait -> assertThat(wait.needsPerson()).isFalse());
    }

    @Test
    void whenRoomIsShortTheStatusGivesWayAndTheStateIsAlwaysReadBack() {
        var random = new Random(17);
        var status = "### Planning\n\nWaits for --> a slot.\n\n" + Text.fold("More", "one\n\ntwo");
        for (int round = 0; round < 200; round++) {
            var filler = "x".repeat(PinnedCodec.LIMIT - 50 - random.nextInt(250)) + "-->".repeat(random.nextInt(3));
            var bare = PinnedCodec.parse(PinnedCodec.OPENING + " {\"filler\": \"" + filler + "\"}-->")
                    .orElseThrow();
            var state = Journal.noted("The reviewer approved.").apply(bare).fitted();
            var body = PinnedCodec.render(state, status);

            assertThat(body.length()).isLessThanOrEqualTo(PinnedCodec.LIMIT);
            assertThat(PinnedCodec.status(body))
                    .isIn("", "### Planning", "### Planning\n\nWaits for --> a slot.", status);
            assertThat(PinnedCodec.parse(body.replace("\n", "\r\n")).map(PinnedCodec::render))
                    .contains(PinnedCodec.render(state));
            assertThat(state.excess(0)).isEqualTo(bare.excess(0));
        }
    }

    @TestFactory
    Stream<DynamicTest> survivesCrashes() {
        return CrashSweep.of("with no progress comments", world -> {
            var issue = quiet(world).open("Add it");
            CrashSweep.mergeUntilDone(world, issue);
            assertThat(world.said(issue, "")).hasSize(1);
            assertThat(world.ran("dev").get(0).prompt()).contains("fits in one pull request");
            assertThat(world.status(issue).lines().map(line -> line.replaceFirst("^\\d+\\. ", "")))
                    .containsOnlyOnce("The reviewer (codex) approved.", "The docs needed no change.");
        });
    }

    private Event.Standing standing() {
        return Lists.last(w.emitted(Event.Standing.class), 1).get(0);
    }

    private static World quiet(World world) {
        world.env.remove("PROGRESS_COMMENTS");
        return world;
    }
}
