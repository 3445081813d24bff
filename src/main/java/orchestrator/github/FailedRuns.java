package orchestrator.github;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.HashSet;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.Collectors;
import orchestrator.text.Json;

/**
 * A repository's failed workflow runs, asked at one fixed URL so that its ETag holds. GitHub sorts them by when they
 * were created, so a long run or a re-run can turn up far down. The list's total tells when to look there.
 */
final class FailedRuns {
    private static final String PATH = "/actions/runs?status=failure&exclude_pull_requests=true";
    private static final int PAGE_SIZE = 50;

    /** GitHub gives no more than 1,000 results of a filtered list. */
    private static final int MAX_PAGES = 20;

    private record Attempt(long run, int number) {}

    private final Rest rest;
    private Set<Attempt> firstPage = Set.of();
    private OptionalInt total = OptionalInt.empty();

    FailedRuns(Rest rest) {
        this.rest = rest;
    }

    /** The commits of all runs that have failed since the last asking, and perhaps of others. A failure forgets nothing. */
    synchronized Set<String> ask() {
        var answer = rest.get(Rest.page(PATH, PAGE_SIZE, 1));
        var json = answer.json();
        var rows = json.path("workflow_runs");
        var fresh = Json.items(rows)
                .filter(run -> !firstPage.contains(attempt(run)))
                .toList();
        var commits = new HashSet<String>();
        fresh.forEach(run -> commits.add(Json.text(run, "head_sha")));
        int count = json.path("total_count").asInt();
        if (count - total.orElse(count) > fresh.size()) {
            for (int page = 1; page < MAX_PAGES && Rest.mayGoOn(answer, rows, PAGE_SIZE); page++) {
                answer = rest.pageAfter(answer, PATH, PAGE_SIZE, page);
                rows = answer.json().path("workflow_runs");
                rows.forEach(run -> commits.add(Json.text(run, "head_sha")));
            }
        }
        firstPage =
                Json.items(json.path("workflow_runs")).map(FailedRuns::attempt).collect(Collectors.toSet());
        total = OptionalInt.of(count);
        return commits;
    }

    /** A run that has not failed is no attempt that we know of, whatever the list makes of its filter. */
    private static Attempt attempt(JsonNode run) {
        return new Attempt(
                run.path("id").asLong(),
                Check.State.of(run) == Check.State.FAILED
                        ? run.path("run_attempt").asInt()
                        : 0);
    }
}
