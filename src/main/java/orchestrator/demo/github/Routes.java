package orchestrator.demo.github;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Instant;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import orchestrator.text.Json;

/** One REST request against one repository. */
record Routes(LocalRepository repository, String actor, Payloads payloads, Map<String, String> query, JsonNode body) {
    private static final Pattern NUMBER = Pattern.compile("(?<=/)\\d+(?=/|$)");

    /**
     * An answer's JSON.
     *
     * @param more whether it is a page with another behind it
     */
    record Reply(JsonNode json, boolean more) {
        static Reply of(JsonNode json) {
            return new Reply(json, false);
        }
    }

    Reply answer(String method, String path) {
        var named = Pattern.compile(
                        "(/git/ref|/labels|/issues/\\d+/labels|/pulls/\\d+/comments|/commits|/rules/branches)/(.+?)(/check-runs|/check-suites|/status|/replies)?")
                .matcher(path);
        var name = named.matches() ? named.group(2) : "";
        var shape = named.matches() ? named.group(1) + "/NAME" + requireNonNullElse(named.group(3), "") : path;
        long id = NUMBER.matcher(shape)
                .results()
                .mapToLong(found -> Long.parseLong(found.group()))
                .findFirst()
                .orElse(0);
        var route = NUMBER.matcher(shape).replaceAll("N");
        if (route.startsWith("/issues/N")) {
            checkPresent(issue(id), !method.equals("GET"), path);
        }
        return method.equals("GET") ? read(route, id, name) : Reply.of(write(method + " " + route, id, name));
    }

    private static void checkPresent(LocalIssue issue, boolean write, String path) {
        if (issue.deleted) {
            throw new HttpRefusal(410, "This issue was deleted");
        }
        if (!issue.transferredTo.isEmpty()) {
            throw HttpRefusal.moved(write, issue.transferredTo + path.replaceFirst("/issues/\\d+", ""));
        }
        if (issue.locked && write && path.endsWith("/comments")) {
            throw new HttpRefusal(403, "Unable to create comment because issue is locked.");
        }
    }

    private Reply read(String route, long id, String name) {
        return switch (route) {
            case "" -> Reply.of(payloads.repositoryJson());
            case "/labels" -> page(repository.labels.stream().sorted(), payloads::label);
            case "/issues" ->
                page(
                        sorted(
                                repository.issues().stream().filter(this::matches),
                                issue -> issue.updated,
                                issue -> issue.id),
                        payloads::issue);
            case "/issues/N" -> Reply.of(payloads.issue(issue(id)));
            case "/issues/comments" ->
                page(sorted(allComments(), comment -> comment.updated, comment -> comment.id), payloads::comment);
            case "/issues/comments/N" -> Reply.of(payloads.comment(repository.comment(id)));
            case "/issues/N/comments" -> page(issue(id).comments.stream(), payloads::comment);
            case "/issues/N/dependencies/blocked_by" ->
                page(issue(id).blockedBy.stream().map(repository::issue), payloads::issue);
            case "/issues/N/events" ->
                issue(id).isPull()
                        ? page(repository.protection.events(issue(id)), event -> event)
                        : page(payloads.events(issue(id)), event -> event);
            case "/pulls" ->
                page(
                        sorted(
                                repository.pulls().stream().filter(this::matches),
                                pull -> pull.updated,
                                pull -> pull.id),
                        payloads::pull);
            case "/pulls/comments" ->
                page(
                        sorted(
                                repository.pulls().stream().flatMap(pull -> pull.inlineComments.stream()),
                                comment -> comment.updated,
                                comment -> comment.id),
                        payloads::inlineComment);
            case "/pulls/N" ->
                Reply.of(repository
                        .protection
                        .withMergeState(pull(id), payloads.pull(pull(id)))
                        .put("review_comments", pull(id).inlineComments.size()));
            case "/pulls/N/commits" ->
                page(
                        repository
                                .git
                                .run("rev-list", "--reverse", repository.base + ".." + pull(id).head)
                                .lines(),
                        commit -> Json.object().put("sha", commit));
            case "/pulls/comments/N" -> Reply.of(payloads.inlineComment(inline(id)));
            case "/pulls/N/files" -> page(files(pull(id)), file -> file);
            case "/pulls/N/reviews" -> page(pull(id).reviews.stream(), payloads::review);
            case "/pulls/N/comments" -> page(pull(id).inlineComments.stream(), payloads::inlineComment);
            case "/rules/branches/NAME" ->
                page(Stream.concat(repository.protection.rules(name), repository.ruleset.rules()), rule -> rule);
            case "/rulesets/N" -> Reply.of(repository.ruleset.json());
            case "/git/ref/NAME" ->
                Reply.of(Json.tree(Map.of(
                        "object",
                        Map.of(
                                "sha",
                                Optional.ofNullable(repository.refs().get("refs/" + name))
                                        .orElseThrow(HttpRefusal::notFound)))));
            default -> new CheckRoutes(this, repository.checks).read(route, id, name);
        };
    }

    private JsonNode write(String route, long id, String name) {
        switch (route) {
            case "POST /labels" -> {
                HttpRefusal.unless(text("description").length() <= 100, "Validation Failed: description is too long");
                HttpRefusal.unless(repository.labels.add(text("name")), "Validation Failed: already_exists");
                repository.labelDescriptions.put(text("name"), text("description"));
                return payloads.label(text("name"));
            }
            case "PATCH /labels/NAME" -> {
                repository.labels.remove(name);
                repository.labels.add(text("new_name"));
                repository.labelDescriptions.put(text("new_name"), text("description"));
                repository
                        .issues()
                        .forEach(issue -> issue.labels.replaceAll(worn -> worn.equals(name) ? text("new_name") : worn));
                return payloads.label(text("new_name"));
            }
            case "POST /issues" -> {
                return payloads.issue(repository.openIssue(
                        actor, text("title"), text("body"), labelNames().toArray(String[]::new)));
            }
            case "PATCH /issues/N", "PATCH /pulls/N" -> {
                var issue = issue(id);
                repository.edit(
                        issue,
                        body.path("title").asText(issue.title),
                        body.path("body").asText(issue.body));
                repository.setOpen(issue, body.has("state") ? text("state").equals("open") : issue.open);
                return payloads.issue(issue);
            }
            case "POST /issues/N/comments" -> {
                return payloads.comment(repository.comment(issue(id), actor, text("body")));
            }
            case "PATCH /issues/comments/N" -> {
                var comment = repository.comment(id);
                repository.editComment(comment, text("body"));
                return payloads.comment(comment);
            }
            case "DELETE /issues/comments/N" -> {
                repository.deleteComment(repository.comment(id));
                return Json.object();
            }
            case "POST /issues/N/labels" -> {
                labelNames().forEach(label -> repository.addLabel(issue(id), label, actor));
                return payloads.labels(issue(id));
            }
            case "DELETE /issues/N/labels/NAME" -> {
                if (!repository.removeLabel(issue(id), name)) {
                    throw HttpRefusal.notFound();
                }
                return payloads.labels(issue(id));
            }
            case "POST /issues/N/sub_issues" -> {
                var child = repository.issues().stream()
                        .filter(issue -> issue.id == body.path("sub_issue_id").asLong())
                        .findFirst()
                        .orElseThrow(HttpRefusal::notFound);
                HttpRefusal.unless(
                        !issue(id).subIssues.contains(child.number), "Validation Failed: duplicate sub-issue");
                issue(id).subIssues.add(child.number);
                return payloads.issue(issue(id));
            }
            case "POST /issues/comments/N/reactions", "POST /pulls/comments/N/reactions" -> {
                (route.contains("/pulls") ? inline(id) : repository.comment(id)).reactions.add(text("content"));
                return Json.object().put("content", text("content"));
            }
            case "POST /pulls/N/comments/NAME/replies" -> {
                return payloads.inlineComment(
                        repository.replyInThread(inline(Long.parseLong(name)), actor, text("body")));
            }
            case "POST /pulls" -> {
                return payloads.pull(repository.openPull(actor, text("title"), text("body"), text("head")));
            }
            default -> throw HttpRefusal.notFound();
        }
    }

    private boolean matches(LocalIssue issue) {
        return issue.listed()
                && Set.of("all", issue.open ? "open" : "closed").contains(query.getOrDefault("state", "open"))
                && (!query.containsKey("labels") || issue.labels.contains(query.get("labels")))
                && (!query.containsKey("creator")
                        || Json.text(payloads.user(issue.author), "login").equals(query.get("creator")))
                && (!query.containsKey("head")
                        || query.get("head").equals(repository.name.replaceFirst("/.*", ":") + issue.branch))
                && (!query.containsKey("since") || query.get("since").compareTo(issue.updated.toString()) <= 0);
    }

    private <T> Stream<T> sorted(Stream<T> rows, Function<T, Instant> updated, ToLongFunction<T> id) {
        var order = "updated".equals(query.get("sort"))
                ? Comparator.comparing(updated).thenComparingLong(id)
                : Comparator.comparingLong(id);
        return rows.sorted("asc".equals(query.get("direction")) ? order : order.reversed());
    }

    <T> Reply page(Stream<T> rows, Function<T, JsonNode> json) {
        int size = Math.min(100, Integer.parseInt(query.getOrDefault("per_page", "30")));
        var onward = rows.skip((Long.parseLong(query.getOrDefault("page", "1")) - 1) * size)
                .limit(size + 1L)
                .toList();
        return new Reply(
                Json.MAPPER
                        .createArrayNode()
                        .addAll(onward.stream().limit(size).map(json).toList()),
                onward.size() > size);
    }

    private LocalComment inline(long id) {
        return repository.pulls().stream()
                .flatMap(pull -> pull.inlineComments.stream())
                .filter(comment -> comment.id == id)
                .findFirst()
                .orElseThrow(HttpRefusal::notFound);
    }

    private Stream<JsonNode> files(LocalIssue pull) {
        var range = repository.base + "..." + pull.head;
        return repository
                .git
                .run("diff", "--name-only", range)
                .lines()
                .map(path -> Json.object()
                        .put("filename", path)
                        .put(
                                "patch",
                                repository.git.run("diff", range, "--", path).replaceFirst("(?s).*?(?=@@)", "")));
    }

    private Stream<LocalComment> allComments() {
        return repository.issues().stream().filter(LocalIssue::listed).flatMap(issue -> issue.comments.stream());
    }

    private Stream<String> labelNames() {
        return Json.items(body.path("labels")).map(JsonNode::asText);
    }

    private LocalIssue issue(long number) {
        return repository.issue((int) number);
    }

    private LocalIssue pull(long number) {
        return Optional.of(issue(number)).filter(LocalIssue::isPull).orElseThrow(HttpRefusal::notFound);
    }

    private String text(String member) {
        return Json.text(body, member);
    }
}
