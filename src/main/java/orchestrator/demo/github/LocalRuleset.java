package orchestrator.demo.github;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import orchestrator.text.Json;

/** A repository's ruleset for all branches. A dry run meets none of it; a real push meets its rules against force and deletion. */
public final class LocalRuleset {
    private static final long ID = 42;

    private final PersonsGit git;
    private final Map<String, Map<String, ?>> rules = new ConcurrentHashMap<>();
    private volatile boolean bypassed;

    LocalRuleset(PersonsGit git) {
        this.git = git;
    }

    public void add(String type, Map<String, ?> parameters) {
        rules.put(type, parameters);
        enforce();
    }

    /** Puts the daemon's account on the bypass list. The rules are listed all the same. */
    public void bypass() {
        bypassed = true;
        enforce();
    }

    Stream<JsonNode> rules() {
        return rules.entrySet().stream()
                .map(rule -> Json.tree(Map.of("type", rule.getKey(), "parameters", rule.getValue(), "ruleset_id", ID)));
    }

    JsonNode json() {
        return Json.tree(
                Map.of("id", ID, "name", "All branches", "current_user_can_bypass", bypassed ? "always" : "never"));
    }

    private void enforce() {
        Map.of("non_fast_forward", "receive.denyNonFastForwards", "deletion", "receive.denyDeletes")
                .forEach((type, key) -> git.run("config", key, Boolean.toString(!bypassed && rules.containsKey(type))));
    }
}
