package orchestrator.demo.github;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import orchestrator.text.Json;

/** What the base branch of a repository on the local GitHub asks of a merge, and its merge queue. */
public final class LocalProtection {
    public volatile int approvals;
    public volatile List<String> requiredChecks = List.of();
    public volatile boolean mustBeCurrent;
    public volatile boolean hasQueue;

    /** Classic branch protection works the same, but no ruleset lists it. */
    public volatile boolean classic;

    private final LocalRepository repository;
    private final Map<Integer, List<String>> queueEvents = new ConcurrentHashMap<>();

    LocalProtection(LocalRepository repository) {
        this.repository = repository;
    }

    /** Puts the pull request into the merge queue or takes it out, which leaves its time of update alone. */
    public void setQueued(LocalIssue pull, boolean queued) {
        queueEvents
                .computeIfAbsent(pull.number, number -> new CopyOnWriteArrayList<>())
                .add(queued ? "added_to_merge_queue" : "removed_from_merge_queue");
    }

    Stream<JsonNode> events(LocalIssue pull) {
        return queueEvents.getOrDefault(pull.number, List.of()).stream()
                .map(event -> Json.object().put("event", event));
    }

    Stream<JsonNode> rules(String branch) {
        var rules = new ArrayList<JsonNode>();
        if (approvals > 0) {
            rules.add(rule("pull_request", Map.of("required_approving_review_count", approvals)));
        }
        if (mustBeCurrent || !requiredChecks.isEmpty()) {
            var contexts =
                    requiredChecks.stream().map(name -> Map.of("context", name)).toList();
            rules.add(rule(
                    "required_status_checks",
                    Map.of("strict_required_status_checks_policy", mustBeCurrent, "required_status_checks", contexts)));
        }
        if (hasQueue) {
            rules.add(rule("merge_queue", Map.of()));
        }
        return classic || !branch.equals(repository.base) ? Stream.empty() : rules.stream();
    }

    /** Adds what only the reading of a single pull request tells. */
    ObjectNode withMergeState(LocalIssue pull, ObjectNode json) {
        var mergeable = repository.mergeable(pull);
        return json.put("mergeable", mergeable.orElse(null))
                .put(
                        "mergeable_state",
                        mergeable.map(clean -> clean ? state(pull) : "dirty").orElse("unknown"));
    }

    /** Git's answer to a push of a queued branch; empty for any other request. */
    Optional<String> refusal(String request) {
        return repository.pulls().stream()
                .filter(pull -> pull.open && queued(pull) && request.contains(" refs/heads/" + pull.branch + "\0"))
                .findFirst()
                .map(pull -> "refs/heads/" + pull.branch)
                .map(ref -> packet("\2error: GH006: Protected branch update failed for " + ref + ".\n")
                        + packet(
                                "\2- A pull request for this branch has been added to a merge queue. Branches that\n  are queued for merging cannot be updated.\n")
                        + packet("\1" + packet("unpack ok\n")
                                + packet("ng " + ref + " protected branch hook declined\n") + "0000")
                        + "0000");
    }

    private boolean queued(LocalIssue pull) {
        var events = queueEvents.getOrDefault(pull.number, List.of());
        return !events.isEmpty() && events.get(events.size() - 1).startsWith("added");
    }

    private String state(LocalIssue pull) {
        if (pull.draft) {
            return "draft";
        }
        if (mustBeCurrent
                && !repository
                        .git
                        .run("rev-list", "-1", pull.head + "..refs/heads/" + repository.base)
                        .isEmpty()) {
            return "behind";
        }
        long approved = pull.reviews.stream()
                .filter(review -> review.reviewState.equals("APPROVED"))
                .map(review -> review.author)
                .distinct()
                .count();
        return approved >= approvals
                        && requiredChecks.stream().allMatch(name -> repository.checks.passed(pull.head, name))
                ? "clean"
                : "blocked";
    }

    private static JsonNode rule(String type, Map<String, ?> parameters) {
        return Json.tree(Map.of("type", type, "parameters", parameters));
    }

    private static String packet(String text) {
        return "%04x%s".formatted(text.getBytes(UTF_8).length + 4, text);
    }
}
