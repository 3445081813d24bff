package orchestrator.demo.github;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.net.URLEncoder;
import java.time.Instant;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import orchestrator.text.Json;

/** The JSON of the local GitHub, with the members that the daemon reads. */
record Payloads(LocalRepository repository, String url, Map<String, String> renamedAccounts) {
    static JsonNode user(String firstLogin, Map<String, String> renamedAccounts) {
        var login = renamedAccounts.getOrDefault(firstLogin, firstLogin);
        return login.isEmpty()
                ? NullNode.getInstance()
                : Json.object()
                        .put("login", login)
                        .put("id", Integer.toUnsignedLong(firstLogin.hashCode()))
                        .put("type", login.endsWith("[bot]") ? "Bot" : "User");
    }

    JsonNode user(String firstLogin) {
        return user(firstLogin, renamedAccounts);
    }

    ObjectNode repositoryJson() {
        var parts = repository.name.split("/", 2);
        var json = Json.object()
                .put("id", repository.id)
                .put("name", parts[1])
                .put("full_name", repository.name)
                .put("url", url)
                .put("default_branch", repository.base)
                .put("archived", repository.archived);
        json.putObject("permissions").put("pull", true).put("push", true);
        return json.set("owner", user(parts[0]));
    }

    JsonNode label(String name) {
        return Json.object()
                .put("name", name)
                .put("color", "ededed")
                .put("description", repository.labelDescriptions.get(name))
                .put("url", url + "/labels/" + URLEncoder.encode(name, UTF_8));
    }

    JsonNode labels(LocalIssue issue) {
        return Json.tree(issue.labels.stream().map(this::label).toList());
    }

    ObjectNode issue(LocalIssue issue) {
        var json = written(issue.id, issue.author, issue.body, issue.created, issue.updated)
                .put("number", issue.number)
                .put("title", issue.title)
                .put("state", issue.open ? "open" : "closed")
                .put("repository_url", url)
                .put("comments", issue.comments.size());
        json.putObject("issue_dependencies_summary")
                .put(
                        "blocked_by",
                        issue.blockedBy.stream()
                                .filter(number -> repository.issue(number).open)
                                .count());
        if (issue.isPull()) {
            json.putObject("pull_request").put("url", url + "/pulls/" + issue.number);
        }
        return json.set("labels", labels(issue));
    }

    Stream<JsonNode> events(LocalIssue issue) {
        var labels = issue.labelHistory.stream()
                .map(labelled -> Json.tree(Map.of(
                        "event",
                        "labeled",
                        "created_at",
                        labelled.at().toString(),
                        "actor",
                        user(labelled.by()),
                        "label",
                        label(labelled.label()))));
        var versions = issue.versions;
        var renames = IntStream.range(1, versions.size())
                .filter(i -> !versions.get(i).title().equals(versions.get(i - 1).title()))
                .mapToObj(i -> Json.tree(Map.of(
                        "event",
                        "renamed",
                        "created_at",
                        versions.get(i).since().toString(),
                        "rename",
                        Map.of(
                                "from",
                                versions.get(i - 1).title(),
                                "to",
                                versions.get(i).title()))));
        return Stream.concat(labels, renames);
    }

    /** GraphQL's answer: newest first, and none for an issue that was never edited. */
    static JsonNode edits(LocalIssue issue) {
        var answer = Json.object();
        var nodes = answer.withArray("/data/repository/issue/userContentEdits/nodes");
        if (issue.versions.size() > 1) {
            issue.versions.forEach(version -> nodes.insertObject(0)
                    .put("editedAt", version.since().toString())
                    .put("diff", version.body()));
        }
        return answer;
    }

    ObjectNode pull(LocalIssue pull) {
        var json = issue(pull).put("draft", pull.draft).put("merged_at", pull.merged ? pull.updated.toString() : null);
        json.putObject("head")
                .put("ref", pull.branch)
                .put("sha", pull.head)
                .putObject("repo")
                .put("id", repository.id);
        json.putObject("base")
                .put("ref", pull.retargetedTo.isEmpty() ? repository.base : pull.retargetedTo)
                .putObject("repo")
                .put("id", repository.id);
        return json;
    }

    ObjectNode comment(LocalComment comment) {
        return written(comment.id, comment.author, comment.body, comment.created, comment.updated)
                .put("issue_url", url + "/issues/" + comment.number);
    }

    JsonNode inlineComment(LocalComment comment) {
        var json = comment(comment);
        comment.place.forEach((member, value) -> json.set(member, Json.tree(value)));
        return (comment.replyTo == 0 ? json : json.put("in_reply_to_id", comment.replyTo))
                .put("pull_request_url", url + "/pulls/" + comment.number)
                .without("issue_url");
    }

    JsonNode review(LocalComment review) {
        return comment(review)
                .put("state", review.reviewState)
                .put("commit_id", review.commit)
                .put("submitted_at", review.updated.toString());
    }

    private ObjectNode written(long id, String author, String body, Instant created, Instant updated) {
        return Json.object()
                .put("id", id)
                .put("body", body)
                .put("created_at", created.toString())
                .put("updated_at", updated.toString())
                .set("user", user(author));
    }
}
