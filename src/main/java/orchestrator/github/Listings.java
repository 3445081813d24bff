package orchestrator.github;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import orchestrator.process.Unavailable;
import orchestrator.text.Json;
import org.kohsuke.github.GHDirection;
import org.kohsuke.github.GHIssueQueryBuilder;
import org.kohsuke.github.GHIssueState;
import org.kohsuke.github.GHRepository;
import org.kohsuke.github.GitHub;
import org.kohsuke.github.PagedIterable;

/** A repository's issues and labels, listed through github-api a page at a time. */
record Listings(Rest rest, GHRepository repository) {
    private static final int MAX_ROWS = Rest.PAGE_SIZE * Rest.MAX_PAGES;

    /** Oldest first. */
    List<Issue> open() {
        return issues(repository
                .queryIssues()
                .state(GHIssueState.OPEN)
                .direction(GHDirection.ASC)
                .list());
    }

    /** One page, oldest first. */
    List<Issue> oldestOpen(String label) {
        return rows(
                repository
                        .queryIssues()
                        .state(GHIssueState.OPEN)
                        .label(label)
                        .direction(GHDirection.ASC)
                        .list(),
                Rest.PAGE_SIZE,
                row -> Issue.of(asSent(row)));
    }

    List<Issue> closed(String label) {
        return issues(
                repository.queryIssues().state(GHIssueState.CLOSED).label(label).list());
    }

    @SuppressWarnings("JavaUtilDate") // what github-api takes
    List<Issue> openedBy(String login, Instant touchedSince) {
        return issues(repository
                .queryIssues()
                .creator(login)
                .state(GHIssueState.ALL)
                .since(Date.from(touchedSince))
                .list());
    }

    /** One page, latest change first. */
    List<Issue> latest(String label) {
        var query = repository
                .queryIssues()
                .state(GHIssueState.ALL)
                .label(label)
                .sort(GHIssueQueryBuilder.Sort.UPDATED)
                .direction(GHDirection.DESC);
        return rows(query.list(), Rest.PAGE_SIZE, row -> Issue.of(asSent(row)));
    }

    /** Each label's description, by its name. */
    Map<String, String> labels() {
        return all(Connector.reading(repository::listLabels), label -> label).stream()
                .collect(Collectors.toMap(
                        label -> label.getName(),
                        label -> requireNonNullElse(label.getDescription(), ""),
                        (one, same) -> one));
    }

    private List<Issue> issues(PagedIterable<?> listing) {
        return all(listing, row -> Issue.of(asSent(row)));
    }

    private <R, T> List<T> all(PagedIterable<R> listing, Function<R, T> item) {
        var rows = rows(listing, MAX_ROWS + 1, item);
        if (rows.size() > MAX_ROWS) {
            throw new Unavailable("a listing has more than " + MAX_ROWS + " items");
        }
        return rows;
    }

    private <R, T> List<T> rows(PagedIterable<R> listing, int limit, Function<R, T> item) {
        return rest.checkingAccess(() -> Connector.reading(() -> {
            var rows = new ArrayList<T>();
            for (var each = listing.withPageSize(Rest.PAGE_SIZE).iterator(); rows.size() < limit && each.hasNext(); ) {
                rows.add(item.apply(each.next()));
            }
            return rows;
        }));
    }

    /** The library's getters would ask GitHub about each author, and keep every one of them for good. */
    private static JsonNode asSent(Object row) {
        return Json.parse(
                Connector.reading(() -> GitHub.getMappingObjectWriter().writeValueAsBytes(row)));
    }
}
