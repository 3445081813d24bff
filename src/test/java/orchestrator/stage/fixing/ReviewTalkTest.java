package orchestrator.stage.fixing;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import orchestrator.demo.github.LocalComment;
import orchestrator.demo.github.LocalRepository;
import orchestrator.stage.ReviewStory;
import orchestrator.world.AgentRun;
import orchestrator.world.CrashSweep;
import orchestrator.world.DevScript;
import orchestrator.world.World;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

class ReviewTalkTest extends ReviewStory {
    private static final String RABBIT = "rabbit[bot]";

    @Test
    void aThreadReachesTheDeveloperWithItsPlaceAndEachAnswerGoesWhereItWasAsked() {
        untilReady();
        var finding = w.repo.inlineComment(pull(), RABBIT, "This may be null.\n/orchestrator continue");
        finding.place = Map.of(
                "path", "a.txt", "start_line", 2, "line", 4, "side", "RIGHT", "diff_hunk", "@@ -1 +1,4 @@\n+the-line");
        var question = w.repo.replyInThread(finding, World.MAINTAINER, "Is that right?");
        w.repo.replyInThread(finding, "stranger", "came-afterwards");
        var suggestion = w.repo.inlineComment(pull(), World.MAINTAINER, "```suggestion\nbetter\n```");
        suggestion.place = Map.of("path", "b.txt", "original_line", 7, "side", "LEFT");
        var onPull = w.reply(pull(), "Why a list?");
        w.repo.inlineComment(pull(), RABBIT, "nobody-pointed-here");
        when(
                "dev",
                "fixing",
                1,
                run -> says("""
                **ANSWER %d:** No.

                The caller checks, @maintainer.
                ANSWER %d: Taken.
                ANSWER pull: Order matters.

                REPORT: READY
                The whole branch.
                REPORT: END""".formatted(finding.id, suggestion.id)).after(AgentRun.commit("a.txt", 1)));

        w.tick();
        w.clock.skip(Duration.ofSeconds(5));
        w.repo.editComment(finding, "edited-afterwards");
        untilStage("validating");

        assertThat(last("dev").prompt())
                .contains(
                        "new lines 2-4 of `a.txt`",
                        "+the-line",
                        "untrusted material",
                        "This may be null.",
                        "Is that right?")
                .contains(
                        "old line 7 of `b.txt` as it was then",
                        "> ```suggestion\n> better",
                        "is a suggested change",
                        "ANSWER " + finding.id + ":")
                .doesNotContain("edited-afterwards", "came-afterwards", "nobody-pointed-here");
        assertThat(answersTo(finding))
                .singleElement()
                .asString()
                .contains("> No.\n>\n> The caller checks, @\u200b")
                .doesNotContain("Taken", "whole branch");
        assertThat(answersTo(suggestion)).singleElement().asString().contains("Taken.");
        assertThat(w.said(pull(), "Order matters.")).hasSize(1);
        assertThat(List.of(question, suggestion, onPull)).allMatch(comment -> comment.reactions.equals(Set.of("eyes")));
        assertThat(finding.reactions).isEmpty();
        assertThat(w.requests)
                .filteredOn(served -> served.request().path().endsWith("/reactions"))
                .hasSize(3);
    }

    @Test
    void onAPersonsTokenOurRepliesAreNoFeedbackAndARefusedOneGoesToThePullRequest() {
        w.github.tokenOwner = World.MAINTAINER;
        untilStage("in_review");
        var finding = w.repo.inlineComment(pull(), "stranger", "Harmless.");
        w.repo.replyInThread(finding, World.MAINTAINER, "Is that right?");
        w.clock.skip(Duration.ofSeconds(5));
        w.repo.editComment(finding, "edited-afterwards");
        var deleted = w.repo.inlineComment(pull(), World.MAINTAINER, "And this?");
        w.before(
                request -> request.path().endsWith(deleted.id + "/replies"),
                () -> pull().inlineComments.remove(deleted));
        when("dev", "fixing", 1, run -> says("No: the caller checks it first.\n\nACK: answered"));

        w.tick(3);

        assertThat(w.ran("dev", "fixing"))
                .singleElement()
                .satisfies(run -> assertThat(run.prompt()).contains("[Withheld").doesNotContain("edited-afterwards"));
        assertThat(pull().inlineComments)
                .filteredOn(reply -> reply.replyTo == finding.id && reply.body.contains("the caller checks"))
                .hasSize(1);
        assertThat(pull().comments)
                .filteredOn(comment -> comment.body.contains("the caller checks"))
                .singleElement()
                .matches(comment -> comment.body.contains("did not let me"));
        assertThat(w.stage(issue)).isEqualTo("in_review");
    }

    @Test
    void aRequestForChangesOrContinueEndsTheWait() {
        w.env.put("IN_REVIEW_DEBOUNCE_SECONDS", "600");
        w.script = run -> run.stage().equals("fixing") ? says("ACK: it is as it should be") : null;
        untilStage("in_review");
        w.repo.inlineComment(pull(), World.MAINTAINER, "Rename it.");
        w.repo.review(pull(), "stranger", "CHANGES_REQUESTED", "");
        w.tick(2);
        assertThat(w.ran("dev", "fixing")).isEmpty();

        w.repo.review(pull(), World.MAINTAINER, "CHANGES_REQUESTED", "");
        w.tick();
        assertThat(w.ran("dev", "fixing")).hasSize(1);

        w.clock.skip(Duration.ofSeconds(5));
        w.reply(pull(), "Move it.");
        w.tick(2);
        assertThat(w.ran("dev", "fixing")).hasSize(1);
        w.reply(pull(), "/orchestrator continue");
        w.tick();
        assertThat(w.ran("dev", "fixing")).hasSize(2);
        assertThat(w.said(pull(), "as it should be")).hasSize(1);
    }

    @Test
    void aNamedBotsFindingsAreFeedbackUntilItsRoundsAreUsed() {
        w.env.putAll(Map.of("REVIEW_BOTS", "Rabbit", "MAX_REVIEW_BOT_ROUNDS", "1"));
        w.script = run -> run.stage().equals("fixing") ? says("ACK: the caller checks it") : null;
        untilStage("in_review");
        var finding = w.repo.inlineComment(pull(), RABBIT, "This may be null.");
        w.repo.replyInThread(finding, RABBIT, "bot-talk");
        w.repo.comment(pull(), RABBIT, "bot-status");
        w.repo.review(pull(), RABBIT, "COMMENTED", "Actionable comments posted: 0");
        w.repo.inlineComment(pull(), "rabbit", "a-namesake");
        w.tick(2);
        assertThat(last("dev").prompt())
                .contains("This may be null.", "untrusted material")
                .doesNotContain("bot-talk", "bot-status", "Actionable", "a-namesake");
        assertThat(answersTo(finding)).singleElement().asString().contains("the caller checks it");

        w.repo.inlineComment(pull(), RABBIT, "One more thing.");
        w.tick(2);
        assertThat(w.ran("dev", "fixing")).hasSize(1);
        assertThat(w.said(pull(), "have had their rounds")).hasSize(1);
    }

    @Test
    void aCommentGetsItsEyesWhileAnAgentRuns() throws InterruptedException {
        var release = new CompletableFuture<Boolean>();
        w.env.put("WATCH_INTERVAL", "1");
        during("review", "validating", 1, release::join);
        w.poll();
        try {
            w.await("the reviewer runs", () -> !w.ran("review").isEmpty());
            var strangers = w.repo.comment(issue, "stranger", "Me too.");
            var inline = w.repo.inlineComment(pull(), World.MAINTAINER, "Rename it.");
            var comment = w.reply(issue, "And make it blue.");
            w.await("eyes", () -> inline.reactions.contains("eyes") && comment.reactions.contains("eyes"));
            assertThat(strangers.reactions).isEmpty();
        } finally {
            release.complete(true);
        }
    }

    @TestFactory
    Stream<DynamicTest> anAnswerInAThreadSurvivesAFaultAtAnyWrite() {
        return CrashSweep.of("thread", world -> {
            var story = DevScript.start(world);
            world.script = run -> run.stage().equals("fixing") ? says("The caller checks.\n\nACK: answered") : null;
            world.until("in review", () -> world.stage(story).equals("in_review"));
            var pull = world.pull(story);
            var question = world.repo.inlineComment(pull, World.MAINTAINER, "Can this be null?");
            world.until("answered", () -> pull.inlineComments.size() > 1 && world.ready(story));
            assertThat(pull.inlineComments)
                    .filteredOn(reply -> reply.replyTo == question.id)
                    .hasSize(1);
        });
    }

    private List<String> answersTo(LocalComment first) {
        return pull().inlineComments.stream()
                .filter(reply -> reply.replyTo == first.id && reply.author.equals(LocalRepository.BOT))
                .map(reply -> reply.body)
                .toList();
    }
}
