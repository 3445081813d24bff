package orchestrator.stage.fixing;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.stream.Stream;
import orchestrator.demo.Replies;
import orchestrator.demo.github.PersonsGit;
import orchestrator.event.Event;
import orchestrator.stage.ReviewStory;
import orchestrator.state.Markers;
import orchestrator.text.Disk;
import orchestrator.world.AgentRun;
import orchestrator.world.CrashSweep;
import orchestrator.world.World;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

class FindingsTest extends ReviewStory {
    private static final String FINDINGS = "Handle the empty list";

    @BeforeEach
    void askForChanges() {
        reviewerAsksForChanges(1);
    }

    private void pausedAfter(String shell) {
        when("dev", "fixing", 1, run -> {
            w.repo.addLabel(issue, "paused", World.MAINTAINER);
            return run.behave().after(shell);
        });
        untilStage("fixing");
        w.repo.removeLabel(issue, "paused");
    }

    @Test
    void aReportAloneAnswersFindingsButAnAckDoesNot() {
        when("dev", "fixing", 1, run -> crashed());
        when("dev", "fixing", 2, run -> says("ACK: nothing to do"));
        when("dev", "fixing", 3, run -> Replies.report("The list is never empty."));
        untilParked("agent_silent");
        var head = pull().head;
        w.reply(issue, "/orchestrator continue");
        untilParked("");
        assertThat(last("dev").prompt()).contains(FINDINGS).doesNotContain(Markers.RESERVED);
        assertThat(round()).isZero();

        w.reply(issue, "Then say so in the report.");
        untilStage("validating");
        assertThat(round()).isOne();
        assertThat(pull().head).isEqualTo(head);
        assertThat(w.said(pull(), "The list is never empty.")).hasSize(1);
    }

    @Test
    void continueIsRefusedOnceTheFindingsAreDeleted() {
        when("dev", "fixing", 1, run -> crashed());
        untilParked("agent_silent");
        w.repo.deleteComment(w.said(pull(), FINDINGS).get(0));
        w.reply(issue, "/orchestrator continue");
        w.tick();
        assertThat(w.ran("dev", "fixing")).hasSize(1);
        assertTickIsQuiet();

        w.reply(issue, "/orchestrator continue\nMind the empty list.");
        untilStage("validating");
        assertThat(last("dev").prompt()).contains("Mind the empty list.");
        assertThat(last("dev").call().resumed()).isPresent();
    }

    @Test
    void aCommitMadeWhilePausedIsPushedAfterwardsWithNoSecondDeveloper() {
        pausedAfter(AgentRun.commit("fix.txt", 1));
        untilStage("validating");
        assertThat(w.files(pull().head)).contains("fix.txt");
        assertThat(round()).isOne();
        assertThat(w.ran("dev", "fixing")).hasSize(1);
    }

    @Test
    void looseWorkOfAStoppedRunHoldsTheIssueUntilItIsTidied() {
        pausedAfter("touch loose.txt");
        untilParked("stranded_unproved");
        assertTickIsQuiet();
        inCheckout("clean", "-fq");
        untilStage("validating");
        assertThat(w.parked(issue)).isFalse();
        assertThat(round()).isZero();
        assertThat(w.ran("dev", "fixing")).hasSize(1);
    }

    @Test
    void aStoppedRunThatLeftNothingIsMadeAgainUnlessItsAnchorNamesAnotherComment() {
        pausedAfter("true");
        w.pin(issue, state -> state.put("pending_fix_reviewer_comment_id", 7));
        assertTickIsQuiet();
        w.pin(issue, state -> state.putNull("pending_fix_reviewer_comment_id"));
        untilStage("validating");
        assertThat(w.ran("dev", "fixing"))
                .hasSize(2)
                .allMatch(run -> run.prompt().contains(FINDINGS));
        assertThat(w.said(pull(), FINDINGS)).hasSize(1);
    }

    @Test
    void aFixThatStillCannotBePushedGoesToTheConflictStage() {
        during("dev", "fixing", 1, () -> refusePushes(true));
        untilParked("push_failed");
        untilStage("resolving_conflict");
        assertThat(w.parked(issue)).isFalse();
        assertThat(w.said(issue, "Recovered")).isEmpty();
        assertThat(w.emitted(Event.ConflictRound.class))
                .map(Event.ConflictRound::action)
                .containsExactly("entered");
        assertThat(pinned("pending_fix_reviewer_comment_id").isNumber()).isTrue();

        refusePushes(false);
        untilStage("documenting");
        assertThat(w.ran("dev", "fixing")).hasSize(1);
    }

    @Test
    void aCommentOnTheIssueDuringTheFixIsAnEditForValidating() {
        during("dev", "fixing", 1, () -> w.reply(issue, "Make it round too."));
        untilStage("documenting");
        assertThat(w.ran("dev", "validating"))
                .singleElement()
                .satisfies(run -> assertThat(run.prompt()).contains("Make it round too."));
        assertThat(w.said(pull(), "Work for fixing")).isEmpty();
    }

    @TestFactory
    Stream<DynamicTest> peoplesFeedbackSurvivesAFaultAtAnyWrite() {
        return CrashSweep.of("feedback", world -> {
            world.env.put("DECOMPOSE", "off");
            var story = world.open("Add the widget");
            world.until("in review", () -> world.stage(story).equals("in_review"));
            var pull = world.pull(story);
            world.reply(story, "alpha-note");
            world.reply(pull, "bravo-note");
            world.repo.inlineComment(pull, World.MAINTAINER, "charlie-note");
            world.repo.review(pull, World.MAINTAINER, "CHANGES_REQUESTED", "delta-note");
            world.until("ready again", () -> world.ran("review").size() == 2 && world.ready(story));
            assertThat(world.ran("dev", "fixing"))
                    .singleElement()
                    .satisfies(run -> assertThat(run.prompt())
                            .contains("alpha-note", "bravo-note", "charlie-note", "delta-note"));
            assertThat(world.said(pull, "Work for fixing")).hasSize(1);
        });
    }

    @Test
    void aReportAloneDoesNotAnswerFindingsOnAHeadThatWeDidNotPush() {
        when("dev", "fixing", 1, run -> Replies.report("The list is never empty."));
        untilStage("validating");
        w.pin(issue, state -> state.putNull("implementing_published_sha"));
        untilParked("report_undeliverable");

        assertThat(w.said(pull(), "never empty")).isEmpty();
        assertThat(round()).isZero();
    }

    @Test
    void aStrandedCommitWaitsForAReadableCheckoutAndWhatLandsOnItIsNotPushed() {
        pausedAfter(AgentRun.commit("fix.txt", 1));
        var index = Path.of(new PersonsGit(w.worktree(issue)).run("rev-parse", "--absolute-git-dir"), "index");
        Disk.write(index, "junk");
        untilParked("stranded_unproved");
        assertTickIsQuiet();

        Disk.delete(index);
        inCheckout("reset", "--quiet");
        w.before(
                request -> request.body().contains("outbox"),
                () -> inCheckout("commit", "--allow-empty", "-m", "stray"));
        w.tick();
        assertThat(w.files(pull().head)).contains("fix.txt");
        assertThat(w.repo.git.run("log", "--format=%s", pull().head)).doesNotContain("stray");
        assertThat(w.stage(issue)).isEqualTo("fixing");
    }
}
