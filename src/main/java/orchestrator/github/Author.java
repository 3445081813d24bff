package orchestrator.github;

import com.fasterxml.jackson.databind.JsonNode;
import orchestrator.text.Json;

/** Who wrote something. A deleted account has an empty login. */
public record Author(String login, boolean bot) {
    static Author of(JsonNode written) {
        return new Author(
                Json.text(written.path("user"), "login"),
                Json.text(written.path("user"), "type").equals("Bot"));
    }
}
