package orchestrator.stage.planning;

import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import orchestrator.github.Issue;
import orchestrator.state.Family;
import orchestrator.state.Label;
import orchestrator.state.Markers;
import orchestrator.state.Park;
import orchestrator.state.SplitReceipt;
import orchestrator.state.late.Late;
import orchestrator.text.Digest;
import orchestrator.text.Text;
import orchestrator.workflow.Children;
import orchestrator.workflow.Pass;
import orchestrator.workflow.Step;
import orchestrator.workflow.effect.ListChildren;
import orchestrator.workflow.late.Leftovers;
import orchestrator.workflow.reply.Manifest;

/** An ordinary split: the manifest's children are made, and the issue waits for them. */
record Splitting(Pass pass) {
    Step begin(Manifest manifest) {
        var state = pass.state();
        var slices = manifest.slices();
        var ancestry = new Leftovers(pass).ancestryOfChildren();
        var ownRef = ancestry.map(Late.Ancestry::snapshotRef).map(ref -> ref.substring(ref.indexOf("/issue-")));
        boolean foreignRef = slices.stream()
                .flatMap(slice -> Pattern.compile("refs/orchestrator/late-split[\\w./-]*\\d")
                        .matcher(slice.title() + " " + slice.body())
                        .results())
                .anyMatch(ref -> ownRef.filter(ref.group()::endsWith).isEmpty());
        if (foreignRef
                || Stream.of(Late.ANCESTRY, Late.IDENTITY, Late.RESOURCES).anyMatch(state::damaged)
                || ancestry.filter(owed -> owed.depth() > Late.MAX_DEPTH).isPresent()) {
            return pass.parks()
                    .park(
                            Park.LINEAGE_UNPROVED,
                            "The decomposer wants to split this issue, but "
                                    + (foreignRef
                                            ? "a child names a snapshot that is not kept for it."
                                            : "it is already %d splits deep, or its lineage cannot be read."
                                                    .formatted(Late.MAX_DEPTH))
                                    + " I created nothing.");
        }
        var attempt = Digest.random(16);
        state.set(Family.SPLIT_ATTEMPT, attempt);
        state.set(Family.UMBRELLA, manifest.umbrella());
        state.set(Family.CHILDREN, List.of());
        return new Children(pass)
                .create(
                        slices,
                        0,
                        index -> new SplitReceipt(pass.number(), attempt, index, SplitReceipt.lineage(ancestry))
                                .marker(),
                        ancestry,
                        false)
                .then(finish(manifest.text("rationale")));
    }

    /** A split that stopped short with no outbox to finish it: the original daemon's, or one that a person interrupted. */
    Step resume() {
        var state = pass.state();
        var ancestry = new Leftovers(pass).ancestryOfChildren();
        int expected = state.get(Family.EXPECTED_CHILDREN)
                .orElse(state.list(Family.CHILDREN).size());
        if (state.list(Family.CHILDREN).size() < expected) {
            orphan(ancestry).ifPresent(child -> state.add(Family.CHILDREN, child.number()));
        }
        var children = state.list(Family.CHILDREN);
        if (children.size() < expected) {
            return pass.parks()
                    .park(
                            Park.DECOMPOSITION_CRASH,
                            "The split of this issue stopped after %d of %d children %s, and its manifest is gone."
                                    .formatted(children.size(), expected, children),
                            "Close those children and reply here, and I will size the issue up again.");
        }
        if (ancestry.map(Late.Ancestry::snapshotRef).isPresent()) {
            children.forEach(child -> state.add(Late.CONSUMERS, child));
        }
        return IntStream.range(0, expected)
                .mapToObj(index -> Step.none().then(new Children(pass).seed(index, ancestry, Optional.empty())))
                .reduce(Step.none(), Step::then)
                .then(finish(""));
    }

    /** The next child, if it was created and never recorded, and nobody has touched it. */
    private Optional<Issue> orphan(Optional<Late.Ancestry> ancestry) {
        var state = pass.state();
        var wanted = state.get(Family.SPLIT_ATTEMPT)
                .map(attempt -> new SplitReceipt(
                        pass.number(), attempt, state.list(Family.CHILDREN).size(), SplitReceipt.lineage(ancestry)));
        var carriers = wanted.stream()
                .flatMap(receipt -> pass
                        .project()
                        .github()
                        .ownIssues(pass.issue().createdAt())
                        .stream()
                        .filter(issue -> issue.body().contains(receipt.marker())))
                .toList();
        return carriers.stream()
                .filter(issue -> carriers.size() == 1
                        && issue.open()
                        && SplitReceipt.in(issue.body()).equals(wanted)
                        && Label.of(issue.labels()).equals(Optional.of(Label.BLOCKED)))
                .findFirst();
    }

    private Step finish(String rationale) {
        var state = pass.state();
        boolean umbrella = state.is(Family.UMBRELLA);
        var text = Text.paragraphs(
                ":bookmark_tabs: decomposer split this into children. "
                        + pass.quoting().inert(Text.cut(rationale, 4000)),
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
