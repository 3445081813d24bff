package orchestrator.stage.planning;

import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import orchestrator.engine.View;
import orchestrator.github.Issue;
import orchestrator.reply.Slice;
import orchestrator.sizegate.Cycle;
import orchestrator.sizegate.GateState;
import orchestrator.sizegate.Snapshots;
import orchestrator.split.Ancestry;
import orchestrator.split.Descent;
import orchestrator.split.Family;
import orchestrator.split.Resource;
import orchestrator.split.SplitLedger;
import orchestrator.split.SplitReceipt;
import orchestrator.state.Change;

/** What the children of an ordinary split inherit from earlier splits, and whether a child still bears that out. */
record Lineage(View view) {
    private static final Pattern SNAPSHOT_REF = Pattern.compile("refs/orchestrator/late-split[\\w./-]*\\d");

    /** The ancestry of each child. It points at the parent's snapshot only while that is held. */
    Optional<Ancestry> inheritance() {
        return new Snapshots(view)
                .ancestryOfChildren()
                .map(ancestry ->
                        snapshot(ancestry).contains(Resource.State.RETAINED) ? ancestry : ancestry.withoutSnapshot());
    }

    boolean holdsSnapshot() {
        return inheritance().map(Ancestry::snapshotRef).isPresent();
    }

    /** Why the parent's own record cannot say what its children inherit. */
    Optional<String> doubt() {
        var gate = GateState.of(view);
        var ancestry = new Snapshots(view).ancestryOfChildren();
        if (Descent.of(view).damaged()
                || SplitLedger.of(view).damaged()
                || gate.isDamaged(GateState.Part.ID, GateState.Part.MEASUREMENT)
                || (!gate.hasCommit() && Cycle.in(Cycle.Status.SPLIT, view).isPresent())) {
            return Optional.of("the record of earlier splits in my pinned comment cannot be read");
        }
        if (ancestry.filter(next -> next.depth() > Ancestry.MAX_DEPTH).isPresent()) {
            return Optional.of("this issue is already " + Ancestry.MAX_DEPTH + " splits deep");
        }
        return ancestry.filter(next ->
                        next.snapshotRef() != null && snapshot(next).stream().allMatch(Resource.State.PENDING::equals))
                .map(next -> "my pinned comment does not say whether this issue's snapshot is still held");
    }

    /** Why a slice may not become a child. */
    Optional<String> doubt(Slice slice) {
        return foreignRef(slice.title(), slice.body())
                .map(ref -> "a child names " + ref + ", which is not kept for it");
    }

    /** Why a recorded child may not be released. */
    Optional<String> doubtOnRelease(View child) {
        var seed = Descent.of(child);
        if (Family.of(view).kept().contains(child.number())) {
            // Its receipt and its lineage are those of the split that made it.
            return unless(seed.isFrom(view.number()), child, "has lost what its split pinned on it");
        }
        boolean whole = Descent.parentOnRecord(child)
                && seed.ancestryOnRecord() == inheritance().isPresent()
                && seed.ancestry().map(Ancestry::snapshotRef).stream()
                        .allMatch(ref -> SplitLedger.of(view).consumers().contains(child.number())
                                && pointer(seed.ancestry()).equals(pointer(inheritance())));
        return doubtOnSeeding(child).or(() -> unless(whole, child, "has lost part of what the split pinned on it"));
    }

    /** The same for a split that is being finished, which fills in what is missing and corrects a pointer. */
    Optional<String> doubtOnSeeding(View child) {
        var seed = Descent.of(child);
        var issue = child.issue();
        var children = Family.of(view).children();
        boolean ours = child.found().isPresent()
                && (!Descent.parentOnRecord(child) || seed.isFrom(view.number()))
                && (!seed.ancestryOnRecord()
                        || (inheritance().isPresent() && place(seed.ancestry()).equals(place(inheritance()))));
        boolean inItsSlot = Collections.frequency(children, child.number()) == 1
                && SplitReceipt.in(issue.body()).stream()
                        .allMatch(found -> receipt(children.indexOf(child.number())).stream()
                                .allMatch(found::equals));
        return unless(ours, child, "has a pinned comment that is not what the split gave it")
                .or(() -> unless(inItsSlot, child, "is not the child that the split made for its place"))
                .or(() -> foreignRef(issue.title(), issue.body())
                        .map(ref -> "#%d names %s, which is not kept for it".formatted(child.number(), ref)));
    }

    /** The receipt of a slice; empty for a split so old that it had none. */
    Optional<SplitReceipt> receipt(int index) {
        return Family.of(view)
                .attempt()
                .map(attempt -> new SplitReceipt(view.number(), attempt, index, SplitReceipt.lineage(inheritance())));
    }

    /** The issues of ours that carry the next slice's receipt, while the split is short of children. */
    List<Issue> unrecorded() {
        var family = Family.of(view);
        return receipt(family.children().size()).filter(receipt -> family.shortOfChildren()).stream()
                .flatMap(receipt -> view.github().ownIssues(view.issue().createdAt()).stream()
                        .filter(issue -> !issue.pullRequest() && receipt.slotNamedIn(issue.body())))
                .sorted(Comparator.comparing(Issue::number))
                .toList();
    }

    /** Keeps the parent's snapshot, if it holds one, until these issues are closed. */
    Change snapshotKeptFor(List<Integer> children) {
        return Change.each(children, SplitLedger::withConsumer)
                .onlyIf(holdsSnapshot() && !SplitLedger.of(view).consumersDamaged());
    }

    private Optional<String> foreignRef(String title, String body) {

        var kept = inheritance().filter(ancestry -> ancestry.snapshotRef() != null).stream()
                .flatMap(ancestry -> Stream.of(ancestry.snapshotRef(), new Snapshots(view).mirror(ancestry)))
                .toList();
        return SNAPSHOT_REF
                .matcher(title + " " + body)
                .results()
                .map(MatchResult::group)
                .filter(ref -> !kept.contains(ref))
                .map(view.quoting()::code)
                .findFirst();
    }

    private List<Resource.State> snapshot(Ancestry ancestry) {
        return SplitLedger.of(view).statesOf(ancestry.snapshotRef());
    }

    private static Optional<String> place(Optional<Ancestry> ancestry) {
        return ancestry.map(known -> known.lineage() + " under " + known.parent());
    }

    private static Optional<String> pointer(Optional<Ancestry> ancestry) {
        return ancestry.map(known -> known.snapshotRef() + " at " + known.snapshotSha());
    }

    private static Optional<String> unless(boolean holds, View child, String fault) {
        return holds ? Optional.empty() : Optional.of("#" + child.number() + " " + fault);
    }
}
