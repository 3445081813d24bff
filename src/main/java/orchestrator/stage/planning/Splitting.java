package orchestrator.stage.planning;

import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import orchestrator.github.Issue;
import orchestrator.state.Family;
import orchestrator.state.Keys;
import orchestrator.state.Label;
import orchestrator.state.Markers;
import orchestrator.state.Park;
import orchestrator.state.SplitReceipt;
import orchestrator.text.Digest;
import orchestrator.text.Text;
import orchestrator.workflow.Children;
import orchestrator.workflow.Pass;
import orchestrator.workflow.Step;
import orchestrator.workflow.effect.ListChildren;
import orchestrator.workflow.reply.Manifest;

/** An ordinary split: the manifest's children are made, and the issue waits for them. */
record Splitting(Pass pass) {
    private static final int MAX_RATIONALE = 4000;

    Step begin(Manifest manifest) {
        var state = pass.state();
        var slices = manifest.slices();
        var lineage = new Lineage(pass);
        var doubt = lineage.doubt()
                .or(() -> slices.stream()
                        .flatMap(slice -> lineage.doubt(slice).stream())
                        .findFirst());
        if (doubt.isPresent()) {
            return pass.parks()
                    .park(
                            Park.LINEAGE_UNPROVED,
                            "The decomposer wants to split this issue, but " + doubt.get() + ". I created nothing.");
        }
        state.set(Keys.DECOMPOSED_AT, pass.now());
        state.set(Family.SPLIT_ATTEMPT, Digest.random(16));
        state.set(Family.UMBRELLA, manifest.umbrella());
        state.set(Family.CHILDREN, List.of());
        return new Children(pass)
                .create(slices, 0, index -> lineage.receipt(index).orElseThrow().marker(), lineage.owed(), false)
                .then(finish(manifest.text("rationale")));
    }

    /** A split that stopped short with no outbox to finish it: the original daemon's, or one that a person interrupted. */
    Step resume() {
        var state = pass.state();
        var lineage = new Lineage(pass);
        var carriers = lineage.unrecorded();
        if (carriers.size() == 1 && untouched(carriers.get(0))) {
            state.add(Family.CHILDREN, carriers.get(0).number());
        }
        var children = state.list(Family.CHILDREN);
        lineage.keepSnapshotFor(children);
        if (children.size() < state.count(Family.EXPECTED_CHILDREN)) {
            return parkShort(children, carriers);
        }
        var made = new Children(pass);
        var doubt = lineage.doubt()
                .or(() -> made.read().stream()
                        .flatMap(Optional::stream)
                        .flatMap(child -> lineage.doubtOnSeeding(pass.other(child.number())).stream())
                        .findFirst());
        if (doubt.isPresent()) {
            return pass.parks()
                    .park(
                            Park.LINEAGE_UNPROVED,
                            "I can't finish splitting this issue, because " + doubt.get() + ".",
                            Replanning.WAY_OUT);
        }
        return IntStream.range(0, children.size())
                .mapToObj(index -> Step.none().then(made.seed(index, lineage.owed(), Optional.empty())))
                .reduce(Step.none(), Step::then)
                .then(finish(""));
    }

    private boolean untouched(Issue candidate) {
        var children = pass.state().list(Family.CHILDREN);
        return candidate.open()
                && !children.contains(candidate.number())
                && SplitReceipt.in(candidate.body()).equals(new Lineage(pass).receipt(children.size()))
                && Label.of(candidate.labels()).equals(Optional.of(Label.BLOCKED));
    }

    private Step parkShort(List<Integer> children, List<Issue> carriers) {
        var refused = carriers.stream()
                .map(Issue::number)
                .filter(number -> carriers.size() > 1 || !children.contains(number))
                .toList();
        return pass.parks()
                .park(
                        Park.DECOMPOSITION_CRASH,
                        Text.paragraphs(
                                "The split of this issue stopped after %d of %d children, and its manifest is gone."
                                        .formatted(children.size(), pass.state().count(Family.EXPECTED_CHILDREN)),
                                children.isEmpty() ? "" : "On record: " + Replanning.named(children) + ".",
                                refused.isEmpty()
                                        ? ""
                                        : "Not adopted, because it was changed or is not the only one for its place: "
                                                + Replanning.named(refused) + "."),
                        Replanning.WAY_OUT);
    }

    private Step finish(String rationale) {
        var state = pass.state();
        boolean umbrella = state.is(Family.UMBRELLA);
        var text = Text.paragraphs(
                Text.trim(":bookmark_tabs: decomposer split this into children. "
                        + Text.cut(pass.quoting().inert(rationale), MAX_RATIONALE)),
                umbrella
                        ? "This issue has no work of its own, and closes when they are all done."
                        : "The rest of this issue is implemented once they are all done.");
        var summary = state.get(Family.SPLIT_ATTEMPT)
                .map(attempt -> Step.none()
                        .then(new ListChildren(
                                text,
                                Markers.of("split-summary:issue=%d:attempt=%s".formatted(pass.number(), attempt)))));
        return summary.orElse(Step.none())
                .moveTo(umbrella ? Label.UMBRELLA : Label.BLOCKED)
                .again();
    }
}
