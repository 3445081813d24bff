package orchestrator.config;

import static java.util.stream.Collectors.joining;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import orchestrator.text.Text;

/** The settings' values, from layers of which the first to name a setting wins. A blank value means the default. */
public final class Settings {
    /** Variables from one place, which is named as a person would look for it. */
    record Layer(String source, Map<String, String> values) {}

    private final List<Layer> layers;

    Settings(List<Layer> layers) {
        this.layers = List.copyOf(layers);
    }

    public <T> T get(Setting<T> setting) {
        return setting.kind().parser().apply(text(setting));
    }

    /** The value as it was written, or the default. */
    public String text(Setting<?> setting) {
        return written(setting).filter(text -> !text.isEmpty()).orElse(setting.fallback());
    }

    /** Empty when no layer names the setting, which for some differs from naming it blank. */
    public Optional<String> written(Setting<?> setting) {
        return layerOf(setting).map(layer -> Text.trim(layer.values().getOrDefault(setting.name(), "")));
    }

    public String source(Setting<?> setting) {
        return layerOf(setting).map(Layer::source).orElse("the default");
    }

    /** Who is mentioned when a person is needed, as "@a @b". */
    public String mentions() {
        var named = get(Setting.HITL_HANDLE);
        return (named.isEmpty() ? get(Setting.ALLOWED_ISSUE_AUTHORS) : named)
                .stream().map(login -> "@" + login).collect(joining(" "));
    }

    public boolean trusts(String login) {
        return get(Setting.ALLOWED_ISSUE_AUTHORS).stream().anyMatch(login::equalsIgnoreCase);
    }

    public Duration reviewTimeout() {
        return get(Setting.REVIEW_TIMEOUT).orElseGet(() -> get(Setting.AGENT_TIMEOUT));
    }

    /** How long a shutdown waits for work to end. The rest of the grace time is kept for killing children. */
    public Duration windDown() {
        var grace = get(Setting.SHUTDOWN_GRACE_SECONDS);
        return grace.minus(Collections.min(List.of(Duration.ofSeconds(5), grace.dividedBy(2))));
    }

    /** The names in the .env file that are no setting: variables for the agents, or slips of the pen. */
    public List<String> strangers() {
        return layers.get(layers.size() - 1).values().keySet().stream()
                .filter(name -> Setting.named(name).isEmpty())
                .map(DotEnv::shown)
                .sorted()
                .toList();
    }

    /** A problem for each value that the locale would garble. */
    List<String> garbled() {
        // A prompt travels as UTF-8 bytes, so its words are safe unless they came through the environment.
        return Encoding.problems(Setting.all().stream()
                .filter(setting -> !setting.equals(Setting.EXTRA_INSTRUCTIONS)
                        || text(setting).contains("\ufffd"))
                .collect(Collectors.toMap(Setting::name, this::text)));
    }

    Settings under(Layer first) {
        return new Settings(Stream.concat(Stream.of(first), layers.stream()).toList());
    }

    /** The value, or empty when it is not valid. */
    public <T> Optional<T> valid(Setting<T> setting) {
        return problem(setting).isPresent() ? Optional.empty() : Optional.of(get(setting));
    }

    Optional<String> problem(Setting<?> setting) {
        try {
            get(setting);
            return Optional.empty();
        } catch (IllegalArgumentException e) {
            var shown = Text.head(text(setting), 200).replaceAll("//[^/]*@", "//***@");
            var why = e.getMessage() == null || e.getCause() != null ? "" : " (" + e.getMessage() + ")";
            return Optional.of("%s must be %s, but %s has '%s'%s"
                    .formatted(setting.name(), setting.kind().allowed(), source(setting), shown, why));
        }
    }

    private Optional<Layer> layerOf(Setting<?> setting) {
        return layers.stream()
                .filter(layer -> layer.values().containsKey(setting.name()))
                .findFirst();
    }
}
