package orchestrator.split;

import com.fasterxml.jackson.core.type.TypeReference;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import orchestrator.engine.View;
import orchestrator.github.Issue;
import orchestrator.process.Threads;
import orchestrator.reply.Slice;
import orchestrator.state.Change;
import orchestrator.state.HasState;
import orchestrator.state.Key;

/**
 * The children of an issue that was split.
 *
 * @param order for a child's index, the indexes of those that must be done first; empty when it cannot be read
 * @param expected how many children the split is to have, once it has begun
 * @param umbrella whether the issue has no work of its own
 * @param attempt tells this split's receipts from an earlier one's
 * @param kept the children that an earlier plan made
 * @param resolved whether an umbrella has said that its children are all done
 * @param manifestError why the decomposer's last manifest was refused
 */
public record Family(
        List<Integer> children,
        Optional<Map<Integer, List<Integer>>> order,
        Optional<Integer> expected,
        boolean umbrella,
        Optional<String> attempt,
        List<Integer> kept,
        boolean resolved,
        Optional<String> manifestError) {
    private static final Key<List<Integer>> CHILDREN = Key.list("children", Integer.class);
    private static final Key<Map<Integer, List<Integer>>> ORDER = Key.of("dep_graph", new TypeReference<>() {});
    private static final Key<Integer> EXPECTED = Key.of("expected_children_count", Integer.class);
    private static final Key<Boolean> UMBRELLA = Key.of("umbrella", Boolean.class);
    private static final Key<String> ATTEMPT = Key.of("split_attempt", String.class);
    private static final Key<List<Integer>> KEPT =
            Key.list("split_kept_children", Integer.class).removable();
    private static final Key<Instant> RESOLVED_AT = Key.time("umbrella_resolved_at");
    private static final Key<String> MANIFEST_ERROR =
            Key.of("decomposer_manifest_error", String.class).removable();

    public static Family of(HasState holder) {
        var state = holder.state();
        return new Family(
                state.list(CHILDREN),
                state.has(ORDER) ? state.get(ORDER) : Optional.of(Map.of()),
                state.get(EXPECTED),
                state.is(UMBRELLA),
                state.get(ATTEMPT),
                state.list(KEPT),
                state.has(RESOLVED_AT),
                state.get(MANIFEST_ERROR));
    }

    public boolean begun() {
        return expected.isPresent() || !children.isEmpty();
    }

    public boolean shortOfChildren() {
        return children.size() < expected.orElse(0);
    }

    /** The indexes of the children that must be done before this one starts. */
    public List<Integer> needs(int index) {
        return order.map(graph -> graph.get(index)).orElse(List.of());
    }

    /** The same by issue numbers. */
    public Set<Integer> needed(int child) {
        return needs(children.indexOf(child)).stream()
                .filter(index -> index >= 0 && index < children.size())
                .map(children::get)
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /** The children in slice order, read afresh and side by side. One that was deleted is empty. */
    public List<Optional<Issue>> read(View view) {
        return children.stream()
                .map(child -> Threads.IO.submit(() -> view.github().issue(child)))
                .toList()
                .stream()
                .map(Threads::await)
                .toList();
    }

    public static Change begun(Optional<String> attempt, boolean umbrella, List<Integer> children) {
        return Change.all(ATTEMPT.put(attempt), UMBRELLA.set(umbrella), CHILDREN.set(children));
    }

    public static Change keeping(List<Integer> children) {
        return KEPT.set(children).onlyIf(!children.isEmpty());
    }

    public static Change withChild(int child) {
        return Change.add(CHILDREN, child);
    }

    public static Change attemptOver() {
        return ATTEMPT.clear();
    }

    public static Change resolvedAt(Optional<Instant> time) {
        return RESOLVED_AT.put(time);
    }

    public static Change manifestRefused(Optional<String> why) {
        return MANIFEST_ERROR.put(why);
    }

    /** Throws the plan away. */
    public static Change dissolved() {
        return Change.all(
                CHILDREN.set(List.of()),
                ORDER.set(Map.of()),
                Change.clear(EXPECTED, ATTEMPT, KEPT, UMBRELLA, RESOLVED_AT, MANIFEST_ERROR));
    }

    static Change planned(List<Slice> slices) {
        var order = new TreeMap<Integer, List<Integer>>();
        IntStream.range(0, slices.size())
                .filter(index -> !slices.get(index).dependsOn().isEmpty())
                .forEach(index -> order.put(index, slices.get(index).dependsOn()));
        return EXPECTED.set(slices.size()).and(ORDER.set(order));
    }
}
