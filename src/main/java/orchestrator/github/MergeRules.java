package orchestrator.github;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import orchestrator.text.Json;

/**
 * What the rulesets ask of a merge into one branch. Classic branch protection is not among them: only an admin may read it.
 *
 * @param others further demands, of which GitHub does not say whether they are met
 */
public record MergeRules(int approvals, List<String> checks, Set<Demand> others, boolean queue) {
    public enum Demand {
        CODE_OWNER,
        LAST_PUSH_APPROVED,
        THREADS_RESOLVED,
        SIGNATURES,
        DEPLOYMENTS,
        CODE_SCANNING,
        WORKFLOWS,
        BYPASS
    }

    static MergeRules of(List<JsonNode> rules) {
        int approvals = 0;
        var checks = new LinkedHashSet<String>();
        var others = EnumSet.noneOf(Demand.class);
        boolean queue = false;
        for (var rule : rules) {
            var given = rule.path("parameters");
            switch (Json.text(rule, "type")) {
                case "pull_request" -> {
                    approvals = Math.max(
                            approvals,
                            given.path("required_approving_review_count").asInt());
                    Map.of(
                                    "require_code_owner_review", Demand.CODE_OWNER,
                                    "require_last_push_approval", Demand.LAST_PUSH_APPROVED,
                                    "required_review_thread_resolution", Demand.THREADS_RESOLVED)
                            .forEach((flag, demand) -> {
                                if (given.path(flag).asBoolean()) {
                                    others.add(demand);
                                }
                            });
                }
                case "required_status_checks" ->
                    given.path("required_status_checks").forEach(check -> checks.add(Json.text(check, "context")));
                case "required_signatures" -> others.add(Demand.SIGNATURES);
                case "required_deployments" -> others.add(Demand.DEPLOYMENTS);
                case "code_scanning" -> others.add(Demand.CODE_SCANNING);
                case "workflows" -> others.add(Demand.WORKFLOWS);
                case "update" -> others.add(Demand.BYPASS);
                case "merge_queue" -> queue = true;
                default -> {}
            }
        }
        return new MergeRules(approvals, List.copyOf(checks), others, queue);
    }
}
