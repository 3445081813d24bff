package orchestrator.github;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import orchestrator.text.Json;

/** What an issue was at an earlier time. */
public final class IssueHistory {
    /** Each "diff" is the whole body after that edit, and null once its writer has deleted the version. */
    private static final String EDITS =
            "query($owner:String!,$name:String!,$number:Int!){repository(owner:$owner,name:$name)"
                    + "{issue(number:$number){userContentEdits(first:100){nodes{editedAt diff}}}}}";

    private final Rest rest;

    /** The body is empty when it has been edited since, and GitHub no longer has that version. */
    public record Version(String title, Optional<String> body) {}

    IssueHistory(Rest rest) {
        this.rest = rest;
    }

    /** When a label that matches was last put on by someone who matches. */
    public Optional<Instant> labelled(int number, Predicate<String> label, Predicate<Author> by) {
        return events(number)
                .flatMap(event -> LabelOrders.Change.of(event).stream())
                .filter(change -> change.added() && label.test(change.label()) && by.test(change.by()))
                .map(LabelOrders.Change::at)
                .max(Comparator.naturalOrder());
    }

    /** Where the server won't tell of edits, the body is the present one. */
    public Version at(Instant time, Issue issue) {
        if (!issue.updatedAt().isAfter(time)) {
            return new Version(issue.title(), Optional.of(issue.body()));
        }
        var title = events(issue.number())
                .filter(event -> event.hasNonNull("rename")
                        && Comment.time(event, "created_at").isAfter(time))
                .map(event -> Json.text(event.path("rename"), "from"))
                .findFirst();
        var later = Rest.unlessRefused(() -> rest.query(EDITS, issue.number())).stream()
                .flatMap(answer -> Json.items(answer.at("/data/repository/issue/userContentEdits/nodes")))
                .collect(Collectors.partitioningBy(
                        edit -> Comment.time(edit, "editedAt").isAfter(time)));
        return new Version(
                title.orElse(issue.title()),
                later.getOrDefault(true, List.of()).isEmpty()
                        ? Optional.of(issue.body())
                        : later.getOrDefault(false, List.of()).stream()
                                .max(Comparator.comparing(edit -> Comment.time(edit, "editedAt")))
                                .map(edit -> edit.path("diff").textValue()));
    }

    private Stream<JsonNode> events(int number) {
        return rest.list("/issues/" + number + "/events", event -> event).stream();
    }
}
