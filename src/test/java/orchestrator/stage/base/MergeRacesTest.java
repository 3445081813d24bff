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
    private enum End {
        MERGE,
        MERGE_AND_DELETE,
        CLOSE_PULL,
        CLOSE_ISSUE
    }

    private record Race(String label, boolean behind, End end) {}

    @Test
    void aMergeJustAfterThePullRequestWasReadIsNotTakenForAnEmptyRebase() {
        try (var pr = new OpenPullRequest("in_review")) {
            endsQuietly(pr, request -> request.path().endsWith("/heads/main") && hasRead(pr), End.MERGE);
        }
    }

    @Test
    void aMergeJustBeforeThePushLeavesNoParkNoticeOrBranch() {
        for (var end : List.of(End.MERGE, End.MERGE_AND_DELETE)) {
            try (var pr = new OpenPullRequest("in_review")) {
                pr.moveBase();
                endsQuietly(
                        pr, request -> "git-receive-pack".equals(request.query().get("service")), end);
            }
        }
    }

    @Test
    void aMergeThatTakesTheBranchFromAConflictsFetchIsNoFailure() {
        try (var pr = new OpenPullRequest("workflow:resolving_conflict")) {
            pr.personPushes();
            endsQuietly(pr, request -> request.path().endsWith("/info/refs"), End.MERGE_AND_DELETE);
        }
    }

    /** By default one request is tried, and with -DallPoints every one. */
    @TestFactory
    Stream<DynamicTest> aMergeOrCloseBeforeAnyRequestEndsTheIssueQuietly() {
        if (System.getProperty("allPoints") == null) {
            return Stream.of(before(new Race("in_review", true, End.MERGE_AND_DELETE), 12));
        }
        return Stream.of(
                        new Race("in_review", false, End.MERGE),
                        new Race("in_review", true, End.CLOSE_PULL),
                        new Race("in_review", true, End.CLOSE_ISSUE),
                        new Race("in_review", true, End.MERGE_AND_DELETE),
                        new Race("workflow:resolving_conflict", true, End.MERGE_AND_DELETE))
                .flatMap(race -> IntStream.rangeClosed(1, requests(race)).mapToObj(nth -> before(race, nth)));
    }

    private static DynamicTest before(Race race, int nth) {
        return DynamicTest.dynamicTest(race + " before request " + nth, () -> {
            try (var pr = arranged(race)) {
                var count = new AtomicInteger();
                endsQuietly(pr, request -> count.incrementAndGet() == nth, race.end);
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

    private static void endsQuietly(OpenPullRequest pr, Predicate<Exchange> request, End end) {
        var w = pr.w;
        boolean merges = end == End.MERGE || end == End.MERGE_AND_DELETE;
        pr.interruptRuns();
        w.before(request, () -> {
            synchronized (w.repo) {
                if (merges) {
                    w.repo.merge(pr.pull);
                } else {
                    w.repo.setOpen(end == End.CLOSE_PULL ? pr.pull : pr.issue, false);
                }
                if (end == End.MERGE_AND_DELETE) {
                    w.repo.deleteBranch(pr.pull.branch);
                }
            }
        });
        w.until("ended", () -> pr.stage().equals(merges ? "done" : "rejected"));

        assertThat(w.said(pr.issue, "@maintainer")).as(w::toString).isEmpty();
        assertThat(w.emitted(Event.ParkAwaitingHuman.class)).isEmpty();
        assertThat(w.repo.tip(pr.pull.branch).isPresent())
                .as("the branch stays")
                .isEqualTo(end == End.CLOSE_ISSUE);
    }
}
