package orchestrator.workflow;

import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import orchestrator.github.Issue;
import orchestrator.process.Threads;
import orchestrator.state.Family;
import orchestrator.state.Keys;
import orchestrator.state.PinnedState;
import orchestrator.state.Slice;
import orchestrator.state.late.Late;
import orchestrator.text.Text;
import orchestrator.workflow.effect.CreateChild;
import orchestrator.workflow.effect.Effect;
import orchestrator.workflow.effect.SeedChild;
import orchestrator.workflow.late.Leftovers;

/** Makes the children of a split, ordinary or late: each is created, seeded and linked exactly once. */
public record Children(Pass pass) {
    private static final int MAX_SLICE = 55_000;

    /**
     * The effects that make the slices' children, past those that exist.
     *
     * @param receipt the marker in the body of the child with a given index
     */
    public Step create(
            List<Slice> slices,
            int existing,
            IntFunction<String> receipt,
            Optional<Late.Ancestry> ancestry,
            boolean late) {
        var state = pass.state();
        var dependencies = new TreeMap<Integer, List<Integer>>();
        IntStream.range(0, slices.size())
                .filter(index -> !slices.get(index).dependsOn().isEmpty())
                .forEach(index -> dependencies.put(index, slices.get(index).dependsOn()));
        state.set(Family.EXPECTED_CHILDREN, slices.size());
        state.set(Family.DEPENDENCIES, dependencies);
        boolean consumer = ancestry.map(Late.Ancestry::snapshotRef).isPresent();
        var step = Step.none();
        for (int index = existing; index < slices.size(); index++) {
            var slice = slices.get(index);
            var body = Text.paragraphs(
                    scope(slice),
                    !late || slice.estimatedAddedLines() == null
                            ? ""
                            : "## Estimated all-path addition budget: %d lines\n\nThis counts every path and binds nothing: the child's own diff will be measured."
                                    .formatted(slice.estimatedAddedLines()),
                    receipt.apply(index),
                    ancestry.map(new Leftovers(pass)::reuseInstructions).orElse(""),
                    "Parent: #" + pass.number());
            var title = Text.head(pass.quoting().inert(Text.trim(slice.title()).replaceAll("\\R", " ")), 250);
            step = step.then(new CreateChild(
                    title, body, receipt.apply(index), pass.issue().updatedAt(), consumer, late));
        }
        for (int index = 0; index < slices.size(); index++) {
            step = step.then(seed(
                    index, ancestry, late ? Optional.of(Text.head(scope(slices.get(index)), 4000)) : Optional.empty()));
        }
        return step;
    }

    /** A child inherits its lineage, and never its parent's measurement or exemption. */
    public Effect seed(int index, Optional<Late.Ancestry> ancestry, Optional<String> scope) {
        var seed = new PinnedState();
        seed.set(Family.PARENT, pass.number());
        seed.set(Keys.CREATED_AT, pass.now());
        seed.put(Late.ANCESTRY, ancestry);
        seed.put(Late.DECLARED_SCOPE, scope);
        return new SeedChild(index, seed.changesSince(new PinnedState()));
    }

    /** The parent's children in slice order, read afresh and side by side. One that was deleted is empty. */
    public List<Optional<Issue>> read() {
        var github = pass.project().github();
        return pass.state().list(Family.CHILDREN).stream()
                .map(child -> Threads.IO.submit(() -> github.issue(child)))
                .toList()
                .stream()
                .map(Threads::await)
                .toList();
    }

    /** The indexes of the children that must be done before this one starts. */
    public List<Integer> dependencies(int index) {
        return pass.state()
                .get(Family.DEPENDENCIES)
                .map(graph -> graph.get(index))
                .orElse(List.of());
    }

    private String scope(Slice slice) {
        return Text.cut(pass.quoting().inert(Text.trim(slice.body())), MAX_SLICE);
    }
}
