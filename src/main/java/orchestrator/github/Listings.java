package orchestrator.github;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.stream.Collectors;
import orchestrator.text.Json;
import org.kohsuke.github.GHDirection;
import org.kohsuke.github.GHIssueQueryBuilder;
import org.kohsuke.github.GHIssueState;
import org.kohsuke.github.GHRepository;
import org.kohsuke.github.GitHub;
import org.kohsuke.github.PagedIterable;

/** A repository's issues and labels, listed through github-api a page at a time. */
record Listings(Rest rest, GHRepository repository) {
    private static final String OPEN = "the list of open issues and pull requests";

    /** Oldest first. */
    List<Issue> open() {
        // GitHub names no last page of this list. The count from our start is asked again only if it is too high.
        if (repository.getOpenIssueCount() > LongLists.MAX_ROWS) {
            LongLists.require(
                    OPEN, rest.get("").json().path("open_issues_count").asInt(), 0);
        }
        return all(
                OPEN,
                repository
                        .queryIssues()
                        .state(GHIssueState.OPEN)
                        .direction(GHDirection.ASC)
                        .list(),
                Listings::abridged);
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
                Listings::abridged);
    }

    List<Issue> closed(String label) {
        return all(
                "the list of closed issues labelled " + label,
                repository.queryIssues().state(GHIssueState.CLOSED).label(label).list(),
                Listings::abridged);
    }

    @SuppressWarnings("JavaUtilDate") // what github-api takes
    List<Issue> openedBy(String login, Instant touchedSince) {
        return all(
                "the list of issues by " + login,
                repository
                        .queryIssues()
                        .creator(login)
                        .state(GHIssueState.ALL)
                        .since(Date.from(touchedSince))
                        .list(),
                row -> Issue.of(asSent(row)));
    }

    /** One page, latest change first. */
    List<Issue> latest(String label) {
        var query = repository
                .queryIssues()
                .state(GHIssueState.ALL)
                .label(label)
                .sort(GHIssueQueryBuilder.Sort.UPDATED)
                .direction(GHDirection.DESC);
        return rows(query.list(), Rest.PAGE_SIZE, Listings::abridged);
    }

    /** Each label's description, by its name. */
    Map<String, String> labels() {
        return all("the list of labels", Connector.reading(repository::listLabels), label -> label).stream()
                .collect(Collectors.toMap(
                        label -> label.getName(),
                        label -> requireNonNullElse(label.getDescription(), ""),
                        (one, same) -> one));
    }

    private static Issue abridged(Object row) {
        return Issue.of(asSent(row)).abridged();
    }

    private <R, T> List<T> all(String name, PagedIterable<R> listing, Function<R, T> item) {
        return rest.longLists().read(name, () -> {
            var rows = rows(listing, LongLists.MAX_ROWS + 1, item);
            LongLists.require(name, rows.size(), rows.size());
            return rows;
        });
    }

    private <R, T> List<T> rows(PagedIterable<R> listing, int limit, Function<R, T> item) {
        return rest.checkingAccess(() -> Connector.reading(() -> {
            var rows = new ArrayList<T>();
            var each = listing.withPageSize(Rest.PAGE_SIZE).iterator();
            IntConsumer readUpTo = most -> {
                while (rows.size() < most && each.hasNext()) {
                    rows.add(item.apply(each.next()));
                }
            };
            readUpTo.accept(Math.min(limit, LongLists.FEW_ROWS));
            if (rows.size() == LongLists.FEW_ROWS) {
                LongLists.inTurn(() -> readUpTo.accept(limit));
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
