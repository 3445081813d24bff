package orchestrator.github;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import orchestrator.text.Json;

/** What stands between a repository's pull requests and their merge: rules, the merge queue, and checks that fail late. */
public final class Merging {
    /** Rules seldom change, and every pass over a pull request asks for them. */
    private static final Duration RULES_KEPT = Duration.ofMinutes(10);

    private record Kept(MergeRules rules, Instant until) {}

    private final Rest rest;
    private final Checks checks;
    private final Map<String, Kept> rules = new HashMap<>();

    /** The head of each open pull request that has been read. A workflow run names its commit, and not always more. */
    private final Map<Integer, String> heads = new ConcurrentHashMap<>();

    private final Map<Integer, Instant> undecidedSince = new ConcurrentHashMap<>();

    Merging(Rest rest, Checks checks) {
        this.rest = rest;
        this.checks = checks;
    }

    public synchronized MergeRules rules(String branch) {
        var now = rest.clock().instant();
        var kept = rules.get(branch);
        if (kept == null || now.isAfter(kept.until)) {
            kept = new Kept(MergeRules.of(rulesOn(rest, branch)), now.plus(RULES_KEPT));
            rules.put(branch, kept);
        }
        return kept.rules;
    }

    /** The REST API shows a place in the merge queue only in the pull request's events. */
    public boolean queued(int pull) {
        var events = rest.list("/issues/" + pull + "/events", event -> Json.text(event, "event"));
        return events.lastIndexOf("added_to_merge_queue") > events.lastIndexOf("removed_from_merge_queue");
    }

    /** For how long GitHub has not said whether the pull request can be merged. */
    public Duration undecidedFor(int pull) {
        var now = rest.clock().instant();
        return Duration.between(undecidedSince.getOrDefault(pull, now), now);
    }

    /** The pull requests on whose head a workflow run has failed since the last asking. */
    public List<Integer> newlyFailing() {
        var commits = checks.newlyFailed();
        return heads.entrySet().stream()
                .filter(head -> commits.contains(head.getValue()))
                .map(Map.Entry::getKey)
                .toList();
    }

    /** None on a server without rulesets, or where the repository's plan has none. */
    static List<JsonNode> rulesOn(Rest rest, String branch) {
        return Rest.unlessRefused(
                        () -> rest.list("/rules/branches/" + Rest.escape(branch).replace("%2F", "/"), rule -> rule))
                .orElse(List.of());
    }

    PullRequest noted(PullRequest pull) {
        heads.compute(pull.number(), (number, old) -> pull.open() ? pull.head() : null);
        undecidedSince.compute(
                pull.number(),
                (number, since) -> pull.open() && pull.mergeable().isEmpty()
                        ? requireNonNullElse(since, rest.clock().instant())
                        : null);
        return pull;
    }
}
