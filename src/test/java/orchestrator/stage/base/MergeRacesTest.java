package orchestrator.stage.base;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import orchestrator.demo.github.Exchange;
import orchestrator.event.Event;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** A merge moves the base, closes two things and may delete the branch, and it can land between any two requests. */
class MergeRacesTest {
    private record Race(String label, boolean behind, boolean deletesBranch) {}

    @Test
    void aMergeJustAfterThePullRequestWasReadIsNotTakenForAnEmptyRebase() {
        try (var pr = new OpenPullRequest("in_review")) {
            endsQuietly(pr, request -> request.path().endsWith("/heads/main") && hasRead(pr), false);
        }
    }

    @Test
    void aMergeJustBeforeThePushLeavesNoParkNoticeOrBranch() {
        for (boolean deletesBranch : List.of(true, false)) {
            try (var pr = new OpenPullRequest("in_review")) {
                pr.moveBase();
                endsQuietly(
                        pr, request -> "git-receive-pack".equals(request.query().get("service")), deletesBranch);
            }
        }
    }

    @Test
    void aMergeThatTakesTheBranchFromAConflictsFetchIsNoFailure() {
        try (var pr = new OpenPullRequest("workflow:resolving_conflict")) {
            pr.personPushes();
            endsQuietly(pr, request -> request.path().endsWith("/info/refs"), true);
        }
    }

    /** By default one request is tried, and with -DallPoints every one. */
    @TestFactory
    Stream<DynamicTest> aMergeBeforeAnyRequestEndsTheIssueQuietly() {
        if (System.getProperty("allPoints") == null) {
            return Stream.of(before(new Race("in_review", true, true), 12));
        }
        return Stream.of(
                        new Race("in_review", false, false),
                        new Race("in_review", true, true),
                        new Race("workflow:resolving_conflict", true, true))
                .flatMap(race -> IntStream.rangeClosed(1, requests(race)).mapToObj(nth -> before(race, nth)));
    }

    private static DynamicTest before(Race race, int nth) {
        return DynamicTest.dynamicTest(race + " before request " + nth, () -> {
            try (var pr = arranged(race)) {
                var count = new AtomicInteger();
                endsQuietly(pr, request -> count.incrementAndGet() == nth, race.deletesBranch);
            }
        });
    }

    private static int requests(Race race) {
        try (var pr = arranged(race)) {
            pr.w.tick();
            return pr.w.requests.size();
        }
    }

    private static OpenPullRequest arranged(Race race) {
        var pr = new OpenPullRequest(race.label);
        if (race.behind) {
            pr.moveBase();
        }
        return pr;
    }

    private static boolean hasRead(OpenPullRequest pr) {
        return List.copyOf(pr.w.requests).stream()
                .anyMatch(served -> served.request().path().endsWith("/pulls/" + pr.pull.number));
    }

    private static void endsQuietly(OpenPullRequest pr, Predicate<Exchange> mergeBefore, boolean deletesBranch) {
        var w = pr.w;
        pr.interruptRuns();
        w.before(mergeBefore, () -> {
            synchronized (w.repo) {
                w.repo.merge(pr.pull);
                if (deletesBranch) {
                    w.repo.deleteBranch(pr.pull.branch);
                }
            }
        });
        w.until("done", () -> pr.stage().equals("done"));

        assertThat(w.said(pr.issue, "@maintainer")).as(w::toString).isEmpty();
        assertThat(w.emitted(Event.ParkAwaitingHuman.class)).isEmpty();
        assertThat(w.repo.refs()).containsOnlyKeys("refs/heads/main");
    }
}
