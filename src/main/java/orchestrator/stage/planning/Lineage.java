package orchestrator.stage.planning;

import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import orchestrator.github.Issue;
import orchestrator.state.Family;
import orchestrator.state.Slice;
import orchestrator.state.SplitReceipt;
import orchestrator.state.late.Late;
import orchestrator.state.late.LateCycle;
import orchestrator.workflow.Pass;
import orchestrator.workflow.late.Leftovers;

/** What the children of an ordinary split inherit from earlier splits, and whether a child still bears that out. */
record Lineage(Pass pass) {
    private static final Pattern SNAPSHOT_REF = Pattern.compile("refs/orchestrator/late-split[\\w./-]*\\d");

    /** The ancestry of each child. It points at the parent's snapshot only while that is held. */
    Optional<Late.Ancestry> owed() {
        return new Leftovers(pass)
                .ancestryOfChildren()
                .map(ancestry -> snapshot(ancestry).contains(Late.Resource.State.RETAINED)
                        ? ancestry
                        : ancestry.withoutSnapshot());
    }

    boolean holdsSnapshot() {
        return owed().map(Late.Ancestry::snapshotRef).isPresent();
    }

    /** Why the parent's own record cannot say what its children are owed. */
    Optional<String> doubt() {
        var state = pass.state();
        var ancestry = new Leftovers(pass).ancestryOfChildren();
        if (Stream.of(Late.ANCESTRY, Late.IDENTITY, Late.FROZEN, Late.RESOURCES, Late.CONSUMERS)
                        .anyMatch(state::damaged)
                || (!state.has(Late.FROZEN)
                        && LateCycle.in(LateCycle.Status.SPLIT, state).isPresent())) {
            return Optional.of("the record of earlier splits in my pinned comment cannot be read");
        }
        if (ancestry.filter(next -> next.depth() > Late.MAX_DEPTH).isPresent()) {
            return Optional.of("this issue is already " + Late.MAX_DEPTH + " splits deep");
        }
        return ancestry.filter(next -> next.snapshotRef() != null
                        && snapshot(next).stream().allMatch(Late.Resource.State.PENDING::equals))
                .map(next -> "my pinned comment does not say whether this issue's snapshot is still held");
    }

    /** Why a slice may not become a child. */
    Optional<String> doubt(Slice slice) {
        return foreignRef(slice.title(), slice.body())
                .map(ref -> "a child names " + ref + ", which is not kept for it");
    }

    /** Why a recorded child may not be released. */
    Optional<String> doubtOnRelease(Pass child) {
        var seed = child.state();
        boolean whole = seed.has(Family.PARENT)
                && seed.has(Late.ANCESTRY) == owed().isPresent()
                && seed.get(Late.ANCESTRY).map(Late.Ancestry::snapshotRef).stream()
                        .allMatch(ref -> pass.state().list(Late.CONSUMERS).contains(child.number())
                                && pointer(seed.get(Late.ANCESTRY)).equals(pointer(owed())));
        return doubtOnSeeding(child).or(() -> unless(whole, child, "has lost part of what the split pinned on it"));
    }

    /** The same for a split that is being finished, which fills in what is missing and corrects a pointer. */
    Optional<String> doubtOnSeeding(Pass child) {
        var seed = child.state();
        var issue = child.issue();
        var children = pass.state().list(Family.CHILDREN);
        boolean ours = !child.corrupt()
                && (!seed.has(Family.PARENT) || seed.holds(Family.PARENT, pass.number()))
                && (!seed.has(Late.ANCESTRY)
                        || (owed().isPresent() && place(seed.get(Late.ANCESTRY)).equals(place(owed()))));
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
        return pass.state()
                .get(Family.SPLIT_ATTEMPT)
                .map(attempt -> new SplitReceipt(pass.number(), attempt, index, SplitReceipt.lineage(owed())));
    }

    /** The issues of ours that carry the next slice's receipt, while the split is short of children. */
    List<Issue> unrecorded() {
        var state = pass.state();
        int next = state.list(Family.CHILDREN).size();
        return receipt(next).filter(receipt -> next < state.count(Family.EXPECTED_CHILDREN)).stream()
                .flatMap(receipt -> pass
                        .project()
                        .github()
                        .ownIssues(pass.issue().createdAt())
                        .stream()
                        .filter(issue -> !issue.pullRequest() && receipt.slotNamedIn(issue.body())))
                .sorted(Comparator.comparing(Issue::number))
                .toList();
    }

    /** Keeps the parent's snapshot, if it holds one, until these issues are closed. */
    void keepSnapshotFor(List<Integer> children) {
        if (holdsSnapshot() && !pass.state().damaged(Late.CONSUMERS)) {
            children.forEach(child -> pass.state().add(Late.CONSUMERS, child));
        }
    }

    private Optional<String> foreignRef(String title, String body) {
        var names = pass.project().git().names();
        var kept = owed().filter(ancestry -> ancestry.snapshotRef() != null).stream()
                .flatMap(ancestry -> Stream.of(
                        ancestry.snapshotRef(),
                        names.snapshotMirror(ancestry.parent(), ancestry.cycleId(), ancestry.generation())))
                .toList();
        return SNAPSHOT_REF
                .matcher(title + " " + body)
                .results()
                .map(MatchResult::group)
                .filter(ref -> !kept.contains(ref))
                .map(pass.quoting()::code)
                .findFirst();
    }

    private List<Late.Resource.State> snapshot(Late.Ancestry ancestry) {
        return pass.state().list(Late.RESOURCES).stream()
                .filter(resource -> resource.target().equals(ancestry.snapshotRef()))
                .map(Late.Resource::state)
                .toList();
    }

    private static Optional<String> place(Optional<Late.Ancestry> ancestry) {
        return ancestry.map(known -> known.lineage() + " under " + known.parent());
    }

    private static Optional<String> pointer(Optional<Late.Ancestry> ancestry) {
        return ancestry.map(known -> known.snapshotRef() + " at " + known.snapshotSha());
    }

    private static Optional<String> unless(boolean holds, Pass child, String fault) {
        return holds ? Optional.empty() : Optional.of("#" + child.number() + " " + fault);
    }
}
