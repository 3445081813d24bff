package orchestrator.split;

import java.util.Optional;
import orchestrator.state.Change;
import orchestrator.state.HasState;
import orchestrator.state.Key;
import orchestrator.state.PinnedState;

/**
 * What a child knows of the split that made it.
 *
 * @param ancestry only below an issue that the size gate has split
 * @param damaged whether there is an ancestry that cannot be read
 * @param scope its slice of the parent's work
 */
public record Descent(Optional<Integer> parent, Optional<Ancestry> ancestry, boolean damaged, Optional<String> scope) {
    private static final Key<Integer> PARENT = Key.of("parent_number", Integer.class);
    private static final Key<Ancestry> ANCESTRY = Key.group("late_ancestry_", Ancestry.class);
    private static final Key<String> SCOPE =
            Key.of("late_declared_scope", String.class).removable();

    public static Descent of(HasState holder) {
        var state = holder.state();
        return new Descent(state.get(PARENT), state.get(ANCESTRY), state.damaged(ANCESTRY), state.get(SCOPE));
    }

    public static boolean parentOnRecord(HasState holder) {
        return holder.state().has(PARENT);
    }

    public boolean isFrom(int issue) {
        return parent.equals(Optional.of(issue));
    }

    public boolean ancestryOnRecord() {
        return damaged || ancestry.isPresent();
    }

    public int rootOr(int issue) {
        return ancestry.map(Ancestry::rootIssue).orElse(issue);
    }

    public int depth() {
        return ancestry.map(Ancestry::depth).orElse(0);
    }

    public static Change withAncestry(Optional<Ancestry> ancestry) {
        return ANCESTRY.put(ancestry);
    }

    public static Change keptFrom(PinnedState earlier) {
        return Change.copy(earlier, PARENT, ANCESTRY);
    }

    static Change from(int parent, Optional<Ancestry> ancestry, Optional<String> scope) {
        return Change.all(PARENT.set(parent), ANCESTRY.put(ancestry), SCOPE.put(scope));
    }
}
