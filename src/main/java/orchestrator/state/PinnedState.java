package orchestrator.state;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import orchestrator.text.Json;
import orchestrator.text.Lists;

/** An issue's state, as kept in its pinned comment. Keys that we don't know are carried along untouched. */
public final class PinnedState {
    private static final int KEPT_COMMENT_IDS = 500;

    private ObjectNode json;

    /** The changes from one state to another. */
    public record Patch(ObjectNode set, List<String> remove) {}

    public PinnedState() {
        this(Json.object());
    }

    PinnedState(ObjectNode json) {
        this.json = json;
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

    public <T> boolean holds(Key<T> key, T value) {
        return get(key).equals(Optional.of(value));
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

    public <T> void set(Key<T> key, T value) {
        key.write(json, value);
    }

    public <T> void put(Key<T> key, Optional<T> value) {
        value.ifPresentOrElse(present -> set(key, present), () -> clear(key));
    }

    public void clear(Key<?>... keys) {
        Arrays.stream(keys).forEach(key -> key.clear(json));
    }

    /** For the few keys whose null means something else than their absence. */
    public void setNull(Key<?> key) {
        key.names().forEach(json::putNull);
    }

    public void keepOnly(Key<?>... keys) {
        json.retain(Arrays.stream(keys).flatMap(key -> key.names().stream()).toList());
    }

    public void increment(Key<Integer> key) {
        set(key, count(key) + 1);
    }

    /** Watermarks only move forward. */
    public void raise(Key<Long> watermark, long id) {
        if (id > mark(watermark)) {
            set(watermark, id);
        }
    }

    public <T> void add(Key<List<T>> key, T item) {
        set(key, Stream.concat(list(key).stream(), Stream.of(item)).distinct().toList());
    }

    public void noteOwnComment(long id) {
        add(Keys.OWN_COMMENTS, id);
        var ids = list(Keys.OWN_COMMENTS);
        set(Keys.OWN_COMMENTS, Lists.last(ids, KEPT_COMMENT_IDS));
    }

    /** The park that stands. One with no reason that we know waits for an answer. */
    public Optional<Park> park() {
        return is(Keys.AWAITING_HUMAN)
                ? Optional.of(Park.pinnedAs(get(Keys.PARK_REASON).orElse("")))
                : Optional.empty();
    }

    public void park(Park park) {
        set(Keys.AWAITING_HUMAN, true);
        park.pinnedReason().ifPresentOrElse(reason -> set(Keys.PARK_REASON, reason), () -> setNull(Keys.PARK_REASON));
    }

    public boolean parked() {
        return is(Keys.AWAITING_HUMAN);
    }

    public boolean parked(Park... parks) {
        return park().filter(List.of(parks)::contains).isPresent();
    }

    public void unpark() {
        if (parked()) {
            set(Keys.AWAITING_HUMAN, false);
        }
        clear(Keys.PARK_REASON);
    }

    /** Lifts the parks that only hold back the ping, and mean nothing once the head or the stage changes. */
    public void unparkPing() {
        if (parkedBeforePing()) {
            unpark();
        }
    }

    public boolean parkedBeforePing() {
        return parked(Park.UNMERGEABLE, Park.CHECKS_FAILING, Park.CHECKS_PENDING);
    }

    public PinnedState copy() {
        return new PinnedState(json.deepCopy());
    }

    public void revertTo(PinnedState earlier) {
        json = earlier.json.deepCopy();
    }

    public Patch changesSince(PinnedState earlier) {
        var set = json.deepCopy();
        earlier.json.forEachEntry((name, old) -> {
            if (old.equals(set.get(name))) {
                set.remove(name);
            }
        });
        return new Patch(
                set,
                earlier.json.properties().stream()
                        .map(Map.Entry::getKey)
                        .filter(name -> !json.has(name))
                        .toList());
    }

    public void apply(Patch patch) {
        json.remove(patch.remove).setAll(patch.set.deepCopy());
    }

    ObjectNode json() {
        return json;
    }
}
