package orchestrator.state;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import orchestrator.text.Json;

/** An issue's state, as kept in its pinned comment. It never changes, and keys that we don't know are carried along. */
public final class PinnedState implements HasState {
    public static final PinnedState BLANK = new PinnedState(Json.object());

    /** Keys with this prefix only feed the status, and give way to all others. */
    public static final String DISPENSABLE = "status_";

    private final ObjectNode json;

    /** A change in the form in which it can be stored. */
    public record Patch(ObjectNode set, List<String> remove) implements Change {
        /** From pairs of a key and its value, which is how the original stores a change. */
        public static Patch ofPairs(Stream<JsonNode> pairs) {
            var values = Json.object();
            pairs.filter(pair -> pair.isArray() && pair.size() == 2)
                    .forEach(pair -> values.set(pair.get(0).asText(), pair.get(1)));
            return new Patch(values, List.of());
        }

        public List<JsonNode> pairs() {
            var values = set.deepCopy();
            remove.forEach(values::putNull);
            return values.propertyStream()
                    .map(pair -> Json.tree(List.of(pair.getKey(), pair.getValue())))
                    .toList();
        }

        @Override
        public PinnedState apply(PinnedState state) {
            return state.edited(json -> json.remove(remove).setAll(set));
        }
    }

    PinnedState(ObjectNode json) {
        this.json = json;
    }

    @Override
    public PinnedState state() {
        return this;
    }

    /** Empty when the key is absent, null or damaged. */
    public <T> Optional<T> get(Key<T> key) {
        return key.read(json);
    }

    public boolean is(Key<Boolean> key) {
        return get(key).orElse(false);
    }

    public int count(Key<Integer> key) {
        return get(key).orElse(0);
    }

    public long mark(Key<Long> key) {
        return get(key).orElse(0L);
    }

    public <T> List<T> list(Key<List<T>> key) {
        return get(key).orElse(List.of()).stream().filter(Objects::nonNull).toList();
    }

    /** Whether the key has a value, readable or not. */
    public boolean has(Key<?> key) {
        return written(key) && !key.raw(json).isNull();
    }

    /** Whether the key is there at all, even as null. */
    public boolean written(Key<?> key) {
        return !key.raw(json).isMissingNode();
    }

    public boolean damaged(Key<?> key) {
        return has(key) && get(key).isEmpty();
    }

    /** What the change would do to this state. */
    public Patch patchFor(Change change) {
        var next = change.apply(this).json;
        var set = Json.object();
        next.forEachEntry((name, value) -> {
            if (!value.equals(json.get(name))) {
                set.set(name, value);
            }
        });
        return new Patch(
                set,
                json.propertyStream()
                        .map(Map.Entry::getKey)
                        .filter(name -> !next.has(name))
                        .toList());
    }

    /** By how many characters the pinned comment would be too long, with so many kept free. It fits at 0 or less. */
    public int excess(int reserve) {
        return PinnedCodec.render(essential()).length() + reserve - PinnedCodec.LIMIT;
    }

    /** The state as it is written: whole, if that fits. */
    public PinnedState fitted() {
        return PinnedCodec.render(this).length() <= PinnedCodec.LIMIT ? this : essential();
    }

    private PinnedState essential() {
        return edited(
                copy -> copy.properties().removeIf(member -> member.getKey().startsWith(DISPENSABLE)));
    }

    /** The members' values are shared between states, so an edit replaces them and never alters one. */
    PinnedState edited(Consumer<ObjectNode> edit) {
        var copy = Json.object();
        edit.accept(copy.setAll(json));
        return new PinnedState(copy);
    }

    ObjectNode json() {
        return json;
    }
}
