package orchestrator.config;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Which CLI plays a role, and with which extra arguments.
 *
 * @param text the spec as it was written, which is what gets pinned
 */
public record AgentSpec(@JsonValue String text, Backend backend, List<String> arguments) {
    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    public static AgentSpec parse(String text) {
        var words = ShellWords.split(text);
        Kind.require(!words.isEmpty());
        return new AgentSpec(
                text, Kind.oneOf(Backend.class).parser().apply(words.get(0)), words.subList(1, words.size()));
    }

    /** The model that the arguments name. */
    public Optional<String> model() {
        var named = Pattern.compile("\0(?:-m|--model)[\0=]([^\0]+)").matcher("\0" + String.join("\0", arguments));
        return named.find() ? Optional.of(named.group(1)) : Optional.empty();
    }
}
