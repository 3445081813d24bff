package orchestrator.github;

import com.fasterxml.jackson.databind.JsonNode;
import orchestrator.text.Json;

/**
 * Who wrote something. A deleted account has an empty login.
 *
 * @param id 0 when it is not known
 */
public record Author(String login, boolean bot, long id) {
    public Author(String login, boolean bot) {
        this(login, bot, 0);
    }

    static Author of(JsonNode written) {
        return of(written, "user");
    }

    static Author of(JsonNode json, String member) {
        var user = json.path(member);
        return new Author(
                Json.text(user, "login"),
                Json.text(user, "type").equals("Bot"),
                user.path("id").asLong());
    }

    /** An account keeps its id when it is renamed, and someone else may then take its login. */
    boolean sameAccount(Author other) {
        return (id != 0 && other.id != 0) ? id == other.id : login.equals(other.login);
    }
}
