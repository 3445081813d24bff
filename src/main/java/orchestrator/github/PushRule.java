package orchestrator.github;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import orchestrator.text.Json;
import orchestrator.text.Text;

/**
 * A rule of a ruleset that applies to a branch, and that our account may not bypass.
 *
 * @param type GitHub's name for it, such as non_fast_forward
 * @param ruleset where a person finds it
 * @param test for a rule about a name or an address: whether it lets a text through
 */
public record PushRule(String type, String ruleset, Predicate<String> test) {
    static List<PushRule> on(Rest rest, String branch) {
        return Merging.rulesOn(rest, branch).stream()
                .flatMap(rule -> of(rest, rule).stream())
                .toList();
    }

    private static Optional<PushRule> of(Rest rest, JsonNode rule) {
        var ruleset = Optional.of(rule.path("ruleset_id"))
                .filter(JsonNode::isIntegralNumber)
                .flatMap(id -> Rest.unlessRefused(
                        () -> rest.get("/rulesets/" + id.asLong()).json()))
                .orElseGet(Json::object);
        if (Json.text(ruleset, "current_user_can_bypass").matches("always|exempt")) {
            return Optional.empty();
        }
        var name =
                ruleset.has("name") ? "the ruleset '" + Text.head(Json.text(ruleset, "name"), 100) + "'" : "a ruleset";
        return Optional.of(new PushRule(Json.text(rule, "type"), name, text -> allows(rule.path("parameters"), text)));
    }

    private static boolean allows(JsonNode given, String text) {
        var pattern = Json.text(given, "pattern");
        boolean negated = given.path("negate").asBoolean();
        return switch (Json.text(given, "operator")) {
            case "starts_with" -> text.startsWith(pattern) != negated;
            case "ends_with" -> text.endsWith(pattern) != negated;
            case "contains" -> text.contains(pattern) != negated;
            case "regex" -> {
                try {
                    yield Pattern.compile(pattern).matcher(text).find() != negated;
                } catch (IllegalArgumentException onlyGitHubReadsIt) {
                    yield true;
                }
            }
            default -> true;
        };
    }
}
