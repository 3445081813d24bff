package orchestrator.split;

import java.util.Optional;
import java.util.regex.Pattern;
import orchestrator.git.Names;
import orchestrator.state.HasState;
import orchestrator.state.Markers;

/**
 * The marker in the body of an ordinary split's child.
 *
 * @param lineage the ancestry that the child is owed, or "none"
 */
public record SplitReceipt(int parent, String attempt, int index, String lineage) {
    private static final Pattern SHAPE = Pattern.compile(
            "<!--orchestrator-split-child:issue=(\\d{1,9}):attempt=([0-9a-f]{16}):index=(\\d{1,2}):lineage=(none|\\d+-\\d+-\\d+-\\d+)-->");

    /** The last whole receipt in the body. */
    public static Optional<SplitReceipt> in(String body) {
        return SHAPE.matcher(body)
                .results()
                .reduce((earlier, later) -> later)
                .map(found -> new SplitReceipt(
                        Integer.parseInt(found.group(1)),
                        found.group(2),
                        Integer.parseInt(found.group(3)),
                        found.group(4)));
    }

    public static String lineage(Optional<Ancestry> ancestry) {
        return ancestry.map(Ancestry::lineage).orElse("none");
    }

    public String marker() {
        return slot() + lineage + "-->";
    }

    /** Whether a body has a receipt for this slice, whole or not, and whatever lineage it names. */
    public boolean slotNamedIn(String body) {
        return body.contains(slot());
    }

    private String slot() {
        return Markers.RESERVED + "split-child:issue=%d:attempt=%s:index=%d:lineage=".formatted(parent, attempt, index);
    }

    /** Whether a child's pinned state is what the split was to give it. */
    public boolean matches(HasState child) {
        var descent = Descent.of(child);
        var ancestry = descent.ancestry();
        return descent.isFrom(parent)
                && !descent.damaged()
                && lineage.equals(lineage(ancestry))
                && ancestry.stream()
                        .allMatch(seeded -> seeded.parent() == parent
                                && (seeded.snapshotRef() == null
                                        || seeded.snapshotRef()
                                                .equals(Names.snapshot(
                                                        parent, seeded.cycleId(), seeded.generation()))));
    }
}
