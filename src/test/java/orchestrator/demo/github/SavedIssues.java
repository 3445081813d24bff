package orchestrator.demo.github;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import orchestrator.text.Json;

/** What the local GitHub knows of a repository besides git, as JSON with one member for each thing. */
public final class SavedIssues {
    private record Issue(
            long id,
            int number,
            String author,
            String title,
            String body,
            boolean open,
            boolean merged,
            String branch,
            String head,
            List<String> labels,
            List<Labelled> labelled,
            List<Integer> subIssues,
            String created,
            String updated) {}

    private record Labelled(String label, String by) {}

    private enum Surface {
        THREAD,
        INLINE,
        REVIEW
    }

    private record Comment(
            long id,
            int on,
            Surface surface,
            String author,
            String body,
            String reviewState,
            String commit,
            String created,
            String updated) {}

    private record Check(String commit, String name, String conclusion, String summary) {}

    private SavedIssues() {}

    public static ObjectNode of(LocalRepository repo) {
        var saved = Json.object();
        for (var issue : repo.issues()) {
            var history = issue.labelHistory.stream()
                    .map(each -> new Labelled(each.label(), each.by()))
                    .toList();
            saved.set(
                    "issue %03d".formatted(issue.number),
                    Json.tree(new Issue(
                            issue.id,
                            issue.number,
                            issue.author,
                            issue.title,
                            issue.body,
                            issue.open,
                            issue.merged,
                            issue.branch,
                            issue.head,
                            issue.labels,
                            history,
                            issue.subIssues,
                            issue.created.toString(),
                            issue.updated.toString())));
            for (var surface : Surface.values()) {
                for (var comment : commentsOf(issue, surface)) {
                    saved.set(
                            "comment " + comment.id,
                            Json.tree(new Comment(
                                    comment.id,
                                    issue.number,
                                    surface,
                                    comment.author,
                                    comment.body,
                                    comment.reviewState,
                                    comment.commit,
                                    comment.created.toString(),
                                    comment.updated.toString())));
                }
            }
        }
        repo.checks
                .runs("")
                .forEach(run -> run.jobs().stream()
                        .map(LocalRun.Job::check)
                        .forEach(check -> saved.set(
                                "check " + check.id(),
                                Json.tree(new Check(run.commit, check.name(), check.conclusion(), check.summary())))));
        return saved;
    }

    /** Fills a repository that has no issue yet. */
    public static void restore(JsonNode saved, LocalRepository repo) {
        long highestId = saved.valueStream()
                .mapToLong(thing -> thing.path("id").asLong())
                .max()
                .orElseThrow();
        var comments = all(saved, "comment", Comment.class).toList();
        all(saved, "issue", Issue.class).forEach(row -> {
            var issue = restored(row);
            comments.stream()
                    .filter(comment -> comment.on == row.number)
                    .forEach(comment -> commentsOf(issue, comment.surface).add(restored(comment)));
            repo.adopt(issue, highestId);
        });
        all(saved, "check", Check.class)
                .forEach(check ->
                        repo.report(check.commit, LocalCheck.run(check.name, check.conclusion, check.summary)));
        repo.refsMoved();
    }

    private static LocalIssue restored(Issue row) {
        var issue = new LocalIssue(row.id, row.number, row.author, row.title, row.body, Instant.parse(row.created));
        issue.updated = Instant.parse(row.updated);
        issue.open = row.open;
        issue.merged = row.merged;
        issue.branch = row.branch;
        issue.head = row.head;
        issue.labels.addAll(row.labels);
        row.labelled.forEach(
                each -> issue.labelHistory.add(new LocalIssue.Labelled(each.label, each.by, issue.updated)));
        issue.subIssues.addAll(row.subIssues);
        return issue;
    }

    private static LocalComment restored(Comment row) {
        var comment = new LocalComment(row.id, row.on, row.author, row.body, Instant.parse(row.created));
        comment.updated = Instant.parse(row.updated);
        comment.reviewState = row.reviewState;
        comment.commit = row.commit;
        return comment;
    }

    private static <T> Stream<T> all(JsonNode saved, String kind, Class<T> type) {
        return saved.propertyStream()
                .filter(member -> member.getKey().startsWith(kind))
                .sorted(Map.Entry.comparingByKey())
                .map(member -> Json.MAPPER.convertValue(member.getValue(), type));
    }

    private static List<LocalComment> commentsOf(LocalIssue issue, Surface surface) {
        return switch (surface) {
            case THREAD -> issue.comments;
            case INLINE -> issue.inlineComments;
            case REVIEW -> issue.reviews;
        };
    }
}
