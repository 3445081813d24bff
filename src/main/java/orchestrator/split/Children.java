package orchestrator.split;

import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import orchestrator.engine.Milestone;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.reply.Slice;
import orchestrator.state.Change;
import orchestrator.state.PinnedState;
import orchestrator.text.Text;

/**
 * Makes the children of a split, the decomposer's or the size gate's: each is created, seeded and linked exactly once.
 *
 * @param reuse tells a child's developer how to use the parent's snapshot
 */
public record Children(View view, Optional<Ancestry> ancestry, String reuse) {
    private static final int MAX_SLICE = 55_000;

    /**
     * Makes the slices' children, past those that exist.
     *
     * @param receipt the marker in the body of the child with a given index
     * @param late whether it is the size gate's split
     */
    public Step create(List<Slice> slices, int existing, IntFunction<String> receipt, boolean late) {
        var created = IntStream.range(existing, slices.size())
                .mapToObj(index -> Step.of(child(slices.get(index), receipt.apply(index), late)));
        // A child that is kept from an earlier plan has its own state, and may be at work.
        var seeded = IntStream.range(Family.of(view).kept().size(), slices.size())
                .mapToObj(index -> seed(
                        index,
                        Optional.of(Text.head(scope(slices.get(index)), 4000)).filter(scope -> late)));
        return Step.of(Family.planned(slices)).then(Step.of(created)).then(Step.of(seeded));
    }

    /** A child inherits its lineage, and never its parent's measurement or exemption. */
    public Step seed(int index, Optional<String> scope) {
        return Step.of(new SeedChild(
                index,
                PinnedState.BLANK.patchFor(
                        Descent.from(view.number(), ancestry, scope).and(Milestone.CREATED.at(view.now())))));
    }

    /** Whether our account has opened an issue with this receipt. If so, how that is recorded. */
    public static Optional<Change> findLate(View view, String receipt) {
        return new CreateChild("", "", receipt, view.issue().createdAt(), true, true).find(view);
    }

    private CreateChild child(Slice slice, String receipt, boolean late) {
        var estimate = !late || slice.estimatedAddedLines() == null
                ? ""
                : "The planner expects this to add about %d lines, tests and docs included. That is an estimate, and no limit."
                        .formatted(slice.estimatedAddedLines());
        return new CreateChild(
                Text.head(view.quoting().inert(Text.trim(slice.title()).replaceAll("\\R", " ")), 250),
                Text.paragraphs(scope(slice), estimate, receipt, reuse, "Parent: #" + view.number()),
                receipt,
                view.issue().updatedAt(),
                ancestry.map(Ancestry::snapshotRef).isPresent(),
                late);
    }

    private String scope(Slice slice) {
        return Text.cut(view.quoting().inert(Text.trim(slice.body())), MAX_SLICE);
    }
}
