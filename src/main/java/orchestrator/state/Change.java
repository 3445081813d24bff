package orchestrator.state;

import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** A change to the pinned state, as a value. Nothing happens until a step that holds it is committed. */
@FunctionalInterface
public interface Change {
    Change NONE = state -> state;

    PinnedState apply(PinnedState state);

    default Change and(Change next) {
        return state -> next.apply(apply(state));
    }

    default Change onlyIf(boolean wanted) {
        return wanted ? this : NONE;
    }

    static Change all(Change... changes) {
        return Arrays.stream(changes).reduce(NONE, Change::and);
    }

    static <T> Change each(Collection<T> items, Function<T, Change> change) {
        return all(items.stream().map(change).toArray(Change[]::new));
    }

    /** A change that depends on the state that it meets. */
    static Change given(Function<PinnedState, Change> change) {
        return state -> change.apply(state).apply(state);
    }

    static Change clear(Key<?>... keys) {
        return each(List.of(keys), Key::clear);
    }

    static Change increment(Key<Integer> key) {
        return given(state -> key.set(state.count(key) + 1));
    }

    /** Watermarks only move forward. */
    static Change raise(Key<Long> watermark, long id) {
        return given(state -> watermark.set(id).onlyIf(id > state.mark(watermark)));
    }

    static <T> Change add(Key<List<T>> key, T item) {
        return given(state -> key.set(Stream.concat(state.list(key).stream(), Stream.of(item))
                .distinct()
                .toList()));
    }

    /** Takes these keys over from another state, exactly as they are written there. */
    static Change copy(PinnedState from, Key<?>... keys) {
        var names = Arrays.stream(keys).flatMap(key -> key.names().stream()).toList();
        return new PinnedState.Patch(from.json().deepCopy().retain(names), List.of());
    }
}
