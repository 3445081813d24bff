package orchestrator.workflow.late;

import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import orchestrator.state.PinnedState;
import orchestrator.state.late.Late;
import orchestrator.text.Json;

/** A stage's bookkeeping for a push, pinned for as long as its commit waits to be counted. */
public final class Spends {
    private Spends() {}

    static void keep(PinnedState state, Consumer<PinnedState> bookkeeping) {
        var spent = state.copy();
        bookkeeping.accept(spent);
        var changes = spent.changesSince(state);
        changes.remove().forEach(changes.set()::putNull);
        var pairs = changes.set()
                .propertyStream()
                .map(change -> Json.tree(List.of(change.getKey(), change.getValue())))
                .toList();
        state.put(Late.SPENDS, Optional.of(pairs).filter(some -> !some.isEmpty()));
    }

    public static Consumer<PinnedState> owed(PinnedState state) {
        var values = Json.object();
        state.list(Late.SPENDS).stream()
                .filter(pair -> pair.isArray() && pair.size() == 2)
                .forEach(pair -> values.set(pair.get(0).asText(), pair.get(1)));
        return later -> later.apply(new PinnedState.Patch(values, List.of()));
    }
}
