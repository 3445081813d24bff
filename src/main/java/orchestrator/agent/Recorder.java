package orchestrator.agent;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import orchestrator.config.Configuration;
import orchestrator.config.Host;
import orchestrator.config.LogPaths;
import orchestrator.config.Secrets;
import orchestrator.config.Setting;
import orchestrator.event.Event;
import orchestrator.event.LiveEvent;
import orchestrator.event.Transcript;
import orchestrator.event.Usage;
import orchestrator.text.CanonicalJson;
import orchestrator.text.Colours;
import orchestrator.text.Json;
import orchestrator.text.Text;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes a run's transcript as its output streams by, holding no more than will be kept. No failure of it is the run's. */
abstract class Recorder {
    private static final Logger LOG = LoggerFactory.getLogger(Recorder.class);

    /** The length of a trajectory record, less room for its envelope and its usage. */
    private static final int BUDGET = 200_000 - 2_000;

    private static final int MAX_TEXT = 4_000;
    private static final int MAX_NAME = 200;
    private static final int MAX_NAMES = 500;
    private static final int MAX_TURNS = 250;
    private static final int TURN_LENGTH = 220;
    private static final int MAX_ITEMS = 400;

    final Request request;
    final Host host;
    private final Secrets secrets;
    private final KeptSteps steps = new KeptSteps(BUDGET);
    private final Map<String, Integer> told = new HashMap<>();
    private Consumer<Event> listener = event -> {};
    private boolean broken;

    List<String> tools = List.of();
    String systemPrompt = "";
    String output = "";

    Recorder(Request request, Configuration configuration) {
        this.request = request;
        host = configuration.host();
        secrets = configuration.secrets();
    }

    /** The listener hears each step once, as it comes. */
    static Recorder of(Request request, Configuration configuration, Consumer<Event> listener) {
        var recorder = Descriptor.of(request.spec()).recorder().apply(request, configuration);
        recorder.listener = listener;
        return recorder;
    }

    abstract void read(JsonNode frame);

    Transcript.Skills skills() {
        return Transcript.Skills.NONE;
    }

    List<Transcript.SourceItem> items() {
        return List.of();
    }

    /** The turn of each message, by its id. */
    Map<String, Integer> turns() {
        return Map.of();
    }

    final void accept(JsonNode frame) {
        try {
            read(frame);
        } catch (RuntimeException e) {
            giveUp(e);
        }
    }

    /** Empty when nobody keeps it. */
    final Optional<Transcript> finish(Map<String, Usage.Part> messages) {
        boolean wanted =
                LogPaths.of(host).trajectories().isPresent() || host.settings().get(Setting.TRACK_SKILL_TRIGGERS);
        try {
            return broken || !wanted ? Optional.empty() : Optional.of(transcript(messages));
        } catch (RuntimeException e) {
            giveUp(e);
            return Optional.empty();
        }
    }

    /** Steps under a key that was used before take the earlier ones' place. */
    final void put(String key, List<Transcript.Move> moves) {
        putUnfinished(key, moves);
        moves.stream()
                .skip(told.getOrDefault(key, 0))
                .map(LiveEvent.AgentStep::new)
                .forEach(listener);
        told.merge(key, moves.size(), Math::max);
    }

    /** The same for a text that is still growing, and may end in half a secret. Nobody hears of it yet. */
    final void putUnfinished(String key, List<Transcript.Move> moves) {
        steps.put(key, moves);
    }

    final Transcript.Move move(
            Transcript.MoveKind kind, String name, String toolId, JsonNode content, @Nullable Integer turn) {
        var text = content.isNull() || content.isMissingNode()
                ? ""
                : content.isTextual() ? content.textValue() : CanonicalJson.spaced(redacted(content));
        return new Transcript.Move(kind, orNull(name(name)), orNull(name(toolId)), orNull(kept(text)), turn);
    }

    final String name(String text) {
        return Text.head(secrets.redact(text), MAX_NAME);
    }

    final List<String> names(JsonNode array) {
        return Json.items(array)
                .filter(JsonNode::isTextual)
                .map(item -> name(item.textValue()))
                .distinct()
                .limit(MAX_NAMES)
                .toList();
    }

    private Transcript transcript(Map<String, Usage.Part> messages) {
        var turns = new TreeMap<Integer, Usage.Part>();
        turns().forEach((id, turn) -> Optional.ofNullable(messages.get(id)).ifPresent(part -> turns.put(turn, part)));
        var keptTurns = turns.headMap(MAX_TURNS);
        var items = items();
        var keptItems = items.stream().limit(MAX_ITEMS).toList();
        var counts = new HashMap<String, Integer>();
        if (!items.isEmpty()) {
            counts.put("identified", items.size());
            for (var disposition : Transcript.Disposition.values()) {
                counts.put(Text.lower(disposition.name()), (int) items.stream()
                        .filter(item -> item.disposition() == disposition)
                        .count());
            }
        }
        var skills = skills();
        var prompt = kept(request.prompt());
        var system = kept(systemPrompt);
        var answer = kept(output);
        steps.fit(BUDGET
                - keptTurns.size() * TURN_LENGTH
                - KeptSteps.length(List.of(prompt, system, answer, tools, keptItems, skills)));
        var gap = steps.gap();
        return new Transcript(
                prompt,
                system,
                tools,
                steps.all(),
                gap.orElse(null),
                keptTurns,
                keptItems,
                counts,
                gap.isPresent() || keptTurns.size() < turns.size() || keptItems.size() < items.size(),
                answer,
                skills);
    }

    /** Redacted first, so that no cut leaves half a secret. */
    private String kept(String text) {
        var safe = safe(text);
        int over = Text.length(safe) - MAX_TEXT;
        return over <= 0
                ? safe
                : Text.head(safe, MAX_TEXT / 2) + "\n...[" + over + " chars elided]...\n"
                        + Text.tail(safe, MAX_TEXT / 2);
    }

    /** Leaf by leaf, since escaping would hide a secret that has a quote or a line break in it. */
    private JsonNode redacted(JsonNode node) {
        if (node.isObject()) {
            var copy = Json.object();
            node.forEachEntry((member, value) -> copy.set(member, redacted(value)));
            return copy;
        }
        if (node.isArray()) {
            return Json.MAPPER
                    .createArrayNode()
                    .addAll(node.valueStream().map(this::redacted).toList());
        }
        return node.isTextual() ? Json.tree(safe(node.textValue())) : node;
    }

    /** Colour codes go first, since grep puts them in the middle of a secret. */
    private String safe(String text) {
        return secrets.redact(Colours.stripped(text));
    }

    private void giveUp(RuntimeException e) {
        if (!broken) {
            LOG.warn("The run's trajectory and skills cannot be read", e);
        }
        broken = true;
    }

    private static @Nullable String orNull(String text) {
        return text.isEmpty() ? null : text;
    }
}
