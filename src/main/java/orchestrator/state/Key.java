package orchestrator.state;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import orchestrator.text.Json;
import orchestrator.text.Timestamps;

/** A typed place in the pinned state: one JSON member, or a group of members that make one record. Each is private to the codec of the feature that owns it. */
public final class Key<T> {
    private final String name;
    private final JavaType type;
    private final boolean removedWhenCleared;
    private final List<String> members;
    private final Function<JsonNode, JsonNode> reading;
    private final Function<T, JsonNode> writing;

    private Key(
            String name,
            JavaType type,
            boolean removedWhenCleared,
            List<String> members,
            Function<JsonNode, JsonNode> reading,
            Function<T, JsonNode> writing) {
        this.name = name;
        this.type = type;
        this.removedWhenCleared = removedWhenCleared;
        this.members = members;
        this.reading = reading;
        this.writing = writing;
    }

    public static <T> Key<T> of(String name, Class<T> type) {
        return plain(name, Json.MAPPER.constructType(type));
    }

    public static <T> Key<List<T>> list(String name, Class<T> item) {
        return plain(name, Json.MAPPER.getTypeFactory().constructCollectionType(List.class, item));
    }

    public static <T> Key<T> of(String name, TypeReference<T> type) {
        return plain(name, Json.MAPPER.constructType(type));
    }

    /** A commit id. An empty string, which the format allows for "unknown", reads as none. */
    public static Key<String> commit(String name) {
        return new Key<>(
                name,
                Json.MAPPER.constructType(String.class),
                false,
                List.of(),
                node -> Shapes.isCommit(node.asText()) ? node : NullNode.getInstance(),
                Json::tree);
    }

    public static Key<Instant> time(String name) {
        return new Key<>(
                name,
                Json.MAPPER.constructType(Instant.class),
                false,
                List.of(),
                node -> Timestamps.parse(node.asText()).map(Json::tree).orElse(NullNode.getInstance()),
                time -> Json.tree(Timestamps.format(time)));
    }

    /** A record whose members stand side by side under one prefix. Members that are null, false or empty are left out. */
    public static <T extends Record> Key<T> group(String prefix, Class<T> type) {
        var snakeCase = new PropertyNamingStrategies.SnakeCaseStrategy();
        var members = Arrays.stream(type.getRecordComponents())
                .map(member -> snakeCase.translate(member.getName()))
                .toList();
        return new Key<>(prefix, Json.MAPPER.constructType(type), true, members, node -> node, Json::tree);
    }

    private static <T> Key<T> plain(String name, JavaType type) {
        return new Key<>(name, type, false, List.of(), node -> node, Json::tree);
    }

    /** The same key, for one that the format removes where it sets others to null. */
    public Key<T> removable() {
        return new Key<>(name, type, true, members, reading, writing);
    }

    /** What the state holds here: a missing node when nothing. */
    JsonNode raw(ObjectNode state) {
        if (members.isEmpty()) {
            return state.path(name);
        }
        var group = Json.object();
        members.stream()
                .filter(member -> state.hasNonNull(name + member))
                .forEach(member -> group.set(member, state.get(name + member)));
        return group.isEmpty() ? MissingNode.getInstance() : group;
    }

    Optional<T> read(ObjectNode state) {
        var raw = raw(state);
        try {
            return raw.isMissingNode() || raw.isNull()
                    ? Optional.empty()
                    : Optional.ofNullable(Json.MAPPER.treeToValue(reading.apply(raw), type));
        } catch (JsonProcessingException | IllegalArgumentException damaged) {
            return Optional.empty();
        }
    }

    public Change set(T value) {
        return state -> state.edited(json -> write(json, value));
    }

    public Change put(Optional<T> value) {
        return value.map(this::set).orElseGet(this::clear);
    }

    public Change clear() {
        return state -> state.edited(this::erase);
    }

    /** For the few keys whose null means something else than their absence. */
    public Change setNull() {
        return state -> state.edited(json -> names().forEach(json::putNull));
    }

    private void write(ObjectNode state, T value) {
        var json = writing.apply(value);
        if (members.isEmpty()) {
            state.set(name, json);
            return;
        }
        erase(state);
        json.forEachEntry((member, node) -> {
            if (!node.isNull()
                    && !(node.isBoolean() && !node.booleanValue())
                    && !(node.isContainerNode() && node.isEmpty())) {
                state.set(name + member, node);
            }
        });
    }

    private void erase(ObjectNode state) {
        if (removedWhenCleared) {
            state.remove(names());
        } else if (state.has(name)) {
            state.putNull(name);
        }
    }

    List<String> names() {
        return members.isEmpty()
                ? List.of(name)
                : members.stream().map(member -> name + member).toList();
    }

    @Override
    public String toString() {
        return members.isEmpty() ? name : name + "*";
    }
}
