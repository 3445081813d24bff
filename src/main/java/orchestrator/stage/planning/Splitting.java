package orchestrator.stage.planning;

import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import orchestrator.engine.Milestone;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.github.Issue;
import orchestrator.reply.Manifest;
import orchestrator.reply.Slice;
import orchestrator.sizegate.Snapshots;
import orchestrator.split.Children;
import orchestrator.split.Family;
import orchestrator.split.ListChildren;
import orchestrator.split.SplitReceipt;
import orchestrator.state.Change;
import orchestrator.state.Label;
import orchestrator.state.Markers;
import orchestrator.state.Park;
import orchestrator.text.Digest;
import orchestrator.text.Text;

/** An ordinary split: the manifest's children are made, and the issue waits for them. */
record Splitting(View view) {
    private static final int MAX_RATIONALE = 4000;

    Step begin(Manifest manifest) {
        var plan = new NewPlan(List.of(), manifest.slices());
        return refusal(plan.added()).orElseGet(() -> begin(manifest, plan));
    }

    /** The park for slices that may not become children. */
    Optional<Step> refusal(List<Slice> slices) {
        var lineage = new Lineage(view);
        var doubt = lineage.doubt()
                .or(() -> slices.stream()
                        .flatMap(slice -> lineage.doubt(slice).stream())
                        .findFirst());
        return doubt.map(why -> Step.park(
                Park.LINEAGE_UNPROVED, "The planner wants to split this issue, but " + why + ". I created nothing."));
    }

    Step begin(Manifest manifest, NewPlan plan) {
        var begun = Milestone.DECOMPOSED
                .at(view.now())
                .and(Family.begun(Optional.of(Digest.random(16)), manifest.umbrella(), plan.kept()))
                .and(Family.keeping(plan.kept()));
        return view.after(
                begun,
                next -> new Splitting(next)
                        .children()
                        .create(
                                plan.slices(),
                                plan.kept().size(),
                                index -> new Lineage(next)
                                        .receipt(index)
                                        .orElseThrow()
                                        .marker(),
                                false)
                        .then(new Splitting(next).finish(manifest.text("rationale"))));
    }

    private Children children() {
        return new Snapshots(view).children(new Lineage(view).inheritance());
    }

    /** A split that stopped short with no outbox to finish it: the original daemon's, or one that a person interrupted. */
    Step resume() {
        var carriers = new Lineage(view).unrecorded();
        var adopted = carriers.size() == 1 && untouched(carriers.get(0))
                ? Family.withChild(carriers.get(0).number())
                : Change.NONE;
        return view.after(adopted, next -> new Splitting(next).carryOn(carriers));
    }

    private Step carryOn(List<Issue> carriers) {
        var family = Family.of(view);
        return Step.of(new Lineage(view).snapshotKeptFor(family.children()))
                .then(family.shortOfChildren() ? parkShort(family.children(), carriers) : seedAll(family));
    }

    private Step seedAll(Family family) {
        var lineage = new Lineage(view);
        var doubt = lineage.doubt()
                .or(() -> family.read(view).stream()
                        .flatMap(Optional::stream)
                        .filter(child -> !family.kept().contains(child.number()))
                        .flatMap(child -> lineage.doubtOnSeeding(view.other(child.number())).stream())
                        .findFirst());
        if (doubt.isPresent()) {
            return Step.park(
                    Park.LINEAGE_UNPROVED,
                    "I can't finish splitting this issue, because " + doubt.get() + ".",
                    Replanning.WAY_OUT);
        }
        return Step.of(IntStream.range(family.kept().size(), family.children().size())
                        .mapToObj(index -> children().seed(index, Optional.empty())))
                .then(finish(""));
    }

    private boolean untouched(Issue candidate) {
        var children = Family.of(view).children();
        return candidate.open()
                && !children.contains(candidate.number())
                && SplitReceipt.in(candidate.body()).equals(new Lineage(view).receipt(children.size()))
                && Label.of(candidate.labels()).equals(Optional.of(Label.BLOCKED));
    }

    private Step parkShort(List<Integer> children, List<Issue> carriers) {
        var refused = carriers.stream()
                .map(Issue::number)
                .filter(number -> carriers.size() > 1 || !children.contains(number))
                .toList();
        return Step.park(
                Park.DECOMPOSITION_CRASH,
                Text.paragraphs(
                        "The split of this issue stopped after %d of %d sub-issues, and the rest of its plan is lost."
                                .formatted(
                                        children.size(),
                                        Family.of(view).expected().orElse(0)),
                        children.isEmpty() ? "" : "On record: " + Replanning.named(children) + ".",
                        refused.isEmpty()
                                ? ""
                                : "Not adopted, because it was changed or is not the only one for its place: "
                                        + Replanning.named(refused) + "."),
                Replanning.WAY_OUT);
    }

    private Step finish(String rationale) {

        boolean umbrella = Family.of(view).umbrella();
        var text = Text.paragraphs(
                Text.trim(":bookmark_tabs: The planner split this into sub-issues. "
                        + Text.cut(view.quoting().inert(rationale), MAX_RATIONALE)),
                umbrella
                        ? "This issue has no work of its own, and closes when they are all done."
                        : "The rest of this issue is implemented once they are all done.");
        var summary = Family.of(view)
                .attempt()
                .map(attempt -> Step.none()
                        .then(new ListChildren(
                                text,
                                Markers.of("split-summary:issue=%d:attempt=%s".formatted(view.number(), attempt)))));
        return summary.orElse(Step.none())
                .moveTo(umbrella ? Label.UMBRELLA : Label.BLOCKED)
                .continueNow();
    }
}
