package orchestrator.stage.inreview;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import orchestrator.demo.github.Exchange;
import orchestrator.demo.github.LocalCheck;
import orchestrator.demo.github.LocalGitHub;
import orchestrator.demo.github.LocalRun;
import orchestrator.stage.ReviewStory;
import orchestrator.world.World;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** "Ready to merge" is said only when it is true, whatever the token may read and whatever the base demands. */
class ReadyToMergeTest extends ReviewStory {
    private static LocalCheck job(String name, String conclusion) {
        return LocalCheck.run(name, conclusion, "")
                .with(List.of(), name + " says " + conclusion + "\n##[error]exit 1\n" + "cleanup\n".repeat(10_000));
    }

    private LocalRun start(String workflow) {
        return w.repo.checks.start(pull().head, workflow);
    }

    private void tokenLacks(String permission) {
        w.repo.checks.mayReadCheckRuns = !permission.equals("checks");
        w.repo.checks.mayReadActions = !permission.equals("actions");
    }

    private void assertNobodyIsCalled() {
        w.tick(2);
        assertThat(w.said(issue, "@" + World.MAINTAINER)).isEmpty();
        assertThat(w.runs).hasSize(3);
    }

    private String ping() {
        w.until("the ping", () -> !w.said(issue, ":bell:").isEmpty());
        return w.said(issue, ":bell:").get(0).body;
    }

    @ParameterizedTest
    @ValueSource(strings = {"nothing", "checks"})
    void aRedJobIsHiddenByNoneOfItsNameInAnotherWorkflowHereOrOnTheBase(String lacking) {
        tokenLacks(lacking);
        untilStage("in_review");
        start("Linux").report(job("test", "failure"));
        start("Linux").report(job("test", "success")).event = "push";
        start("Docs").report(job("test", "success"));
        w.repo.checks.start(w.repo.tip("main").orElseThrow(), "Docs").report(job("test", "failure"));
        w.until("the fix", () -> w.runs.size() == 4);
        assertThat(last("dev").prompt())
                .contains("Linux / test", "\ntest says failure\n##[error]")
                .doesNotContain("Docs / test");
        assertThat(w.said(issue, ":bell:")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"nothing", "checks", "actions"})
    void aWorkflowThatIsStillGoingHoldsThePingAndReplacesTheRunThatItCancelled(String lacking) {
        tokenLacks(lacking);
        untilStage("in_review");
        start("CI").report(job("test", "cancelled"));
        var run = start("CI").report(job("test", "success"));
        run.outcome = "in_progress";
        assertNobodyIsCalled();
        run.outcome = "";
        assertThat(ping()).doesNotContain("not read", "it needs");
    }

    @Test
    void checksThatSayNothingOfTheCodeCostNoRunAndAPersonIsToldOnce() {
        w.env.put("IGNORED_CHECKS", "nightly, soak");
        untilStage("in_review");
        start("CI").report(job("test", "cancelled"));
        start("Deploy").report(job("preview", "waiting"));
        start("Broken").outcome = "startup_failure";
        start("Gated").outcome = "action_required";
        start("Nightly").outcome = "queued";
        start("Long").report(job("soak", ""));
        assertNobodyIsCalled();

        w.clock.skip(Duration.ofMinutes(11));
        w.tick(2);
        assertThat(w.said(issue, "@" + World.MAINTAINER))
                .singleElement()
                .satisfies(notice -> assertThat(notice.body)
                        .contains("CI / test", "Deploy / preview", "Broken", "Gated")
                        .doesNotContain("Nightly", "soak"));

        Stream.of("CI", "Deploy", "Broken", "Gated").forEach(name -> start(name).report(job("test", "success")));
        ping();
        assertThat(w.runs).hasSize(3);
    }

    @Test
    void anOldRunThatFailsAfterThePingIsSeenBehindManyNewerFailures() throws InterruptedException {
        tokenLacks("checks");
        untilStage("in_review");
        var run = start("CI").report(job("test", "success"));
        ping();
        IntStream.range(0, 120)
                .forEach(n -> w.repo.checks.start("other" + n, "CI").report(LocalCheck.run("test", "failure", "")));
        // Each tick reads one waiting issue again, and with these its turn would not come in time.
        IntStream.range(0, 30).forEach(n -> w.open("Held " + n, "workflow:blocked"));
        w.env.put("POLL_INTERVAL", "1");
        w.env.put("DEPENDENCY_POLL_EVERY_N_TICKS", "1000");
        w.requests.clear();
        w.poll();
        w.await("its second reading", () -> count(request -> request.path().endsWith("/jobs")) > 0 && ticks() > 2);
        long before = ticks();
        run.report(job("test", "failure"));
        w.await("the fix", () -> w.labelHistory(issue).contains("fixing"));
        assertThat(ticks() - before).isLessThan(10);
    }

    private long ticks() {
        return count(request ->
                request.query().containsKey("status") && !request.query().containsKey("page"));
    }

    private long count(Predicate<Exchange> wanted) {
        return List.copyOf(w.requests).stream()
                .map(LocalGitHub.Served::request)
                .filter(wanted)
                .count();
    }

    @Test
    void aDraftGetsNoPingEvenWhenItBecomesOneAtTheLastMomentAndAStrangerHoldsNothing() {
        untilStage("in_review");
        w.before(request -> request.path().endsWith("/check-runs"), () -> pull().draft = true);
        w.tick();
        assertNobodyIsCalled();
        pull().draft = false;
        w.repo.review(pull(), "stranger", "CHANGES_REQUESTED", "No.");
        assertThat(ping()).doesNotContain("stranger");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void thePingNamesTheRulesThatStillBlockTheMerge(boolean classic) {
        w.repo.protection.approvals = 2;
        w.repo.protection.requiredChecks = List.of("test", "licence");
        w.repo.protection.classic = classic;
        untilStage("in_review");
        start("CI").report(job("test", "success"));
        assertThat(ping())
                .contains(
                        classic ? List.of("branch protection of `main`") : List.of("2 approving reviews", "`licence`"))
                .doesNotContain("`test`");
    }

    @Test
    void aQueuedBranchIsLeftAloneUntilItLeavesTheQueue() {
        w.repo.protection.hasQueue = true;
        w.env.put("IN_REVIEW_DEBOUNCE_SECONDS", "0");
        ping();
        var head = pull().head;
        w.repo.protection.setQueued(pull(), true);
        w.repo.commit("main", Map.of("other.txt", "x"), "feat: other");
        w.reply(pull(), "Rename the widget.");
        assertTickIsQuiet();
        assertThat(pull().head).isEqualTo(head);

        w.repo.protection.setQueued(pull(), false);
        w.until("the fix", () -> !pull().head.equals(head));
    }

    @Test
    void aQueueThatNoRulesetListsOutlastsAMoveOfTheBaseAndMerges() {
        ping();
        var head = pull().head;
        w.repo.protection.setQueued(pull(), true);
        w.repo.commit("main", Map.of("other.txt", "x"), "feat: other");
        assertTickIsQuiet();
        assertTickIsQuiet();
        assertThat(pull().head).isEqualTo(head);

        w.repo.merge(pull());
        untilStage("done");
        assertThat(w.said(issue, "@" + World.MAINTAINER)).hasSize(1);
    }

    @Test
    void aPushThatTheQueueRefusesCallsNobodyAndIsMadeLater() {
        w.env.put("IN_REVIEW_DEBOUNCE_SECONDS", "0");
        ping();
        var head = pull().head;
        during("dev", "fixing", 1, () -> w.repo.protection.setQueued(pull(), true));
        w.reply(pull(), "Rename the widget.");
        w.until("the fix", () -> !w.ran("dev", "fixing").isEmpty());
        assertTickIsQuiet();
        assertThat(pull().head).isEqualTo(head);

        w.repo.protection.setQueued(pull(), false);
        w.until("the second ping", () -> w.said(issue, ":bell:").size() == 2);
        assertThat(w.said(issue, "@" + World.MAINTAINER)).hasSize(2);
        assertThat(w.ran("dev", "fixing")).hasSize(1);
    }
}
