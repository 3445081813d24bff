package orchestrator.split;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import orchestrator.state.Change;
import orchestrator.state.HasState;
import orchestrator.state.Key;
import org.jspecify.annotations.Nullable;

/**
 * What the size gate's splits have made outside the issue. Each must be accounted for before the issue ends.
 *
 * @param consumers the issues that were pointed at a snapshot
 * @param children those of the present cycle's split
 * @param announced whether that split has listed its children on the issue
 * @param sealed the cycle whose list of consumers can no longer grow
 */
public record SplitLedger(
        List<Resource> resources,
        boolean resourcesDamaged,
        List<Integer> consumers,
        boolean consumersDamaged,
        List<Integer> children,
        boolean announced,
        Optional<Integer> sealed) {
    private static final Key<List<Resource>> RESOURCES =
            Key.list("late_resources", Resource.class).removable();
    private static final Key<List<Integer>> CONSUMERS =
            Key.list("late_consumers", Integer.class).removable();
    private static final Key<List<Integer>> CHILDREN =
            Key.list("late_split_children", Integer.class).removable();
    private static final Key<Boolean> ANNOUNCED =
            Key.of("late_links_announced", Boolean.class).removable();
    private static final Key<Integer> SEALED = Key.of("split_ledger_sealed", Integer.class);

    public static SplitLedger of(HasState holder) {
        var state = holder.state();
        return new SplitLedger(
                state.list(RESOURCES),
                state.damaged(RESOURCES),
                state.list(CONSUMERS),
                state.damaged(CONSUMERS),
                state.list(CHILDREN),
                state.is(ANNOUNCED),
                state.get(SEALED));
    }

    public boolean damaged() {
        return resourcesDamaged || consumersDamaged;
    }

    public boolean isEmpty() {
        return !damaged() && resources.isEmpty() && consumers.isEmpty();
    }

    public List<Resource.State> statesOf(@Nullable String target) {
        return resources.stream()
                .filter(resource -> resource.target().equals(target))
                .map(Resource::state)
                .toList();
    }

    /** Enters a resource, in place of any earlier entry for the same thing. */
    public static Change entered(Resource resource) {
        return Change.given(state -> RESOURCES.set(Stream.concat(
                        state.list(RESOURCES).stream()
                                .filter(old -> old.kind() != resource.kind()
                                        || !old.target().equals(resource.target())),
                        Stream.of(resource))
                .toList()));
    }

    public static Change withConsumer(int issue) {
        return Change.add(CONSUMERS, issue);
    }

    public static Change childrenAnnounced() {
        return ANNOUNCED.set(true);
    }

    public static Change sealedFor(int cycle) {
        return SEALED.set(cycle);
    }

    public static Change cycleOver() {
        return Change.clear(CHILDREN, ANNOUNCED);
    }

    static Change withChild(int child) {
        return Change.add(CHILDREN, child)
                .and(entered(new Resource(Resource.Kind.CHILD, Integer.toString(child), Resource.State.PENDING)));
    }
}
