package orchestrator.stage.planning;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import orchestrator.engine.Quoting;
import orchestrator.github.Issue;
import orchestrator.reply.Slice;
import orchestrator.split.Family;
import orchestrator.state.Markers;
import orchestrator.text.Text;

/**
 * A manifest's slices, matched against the children that exist.
 *
 * @param kept the children that stay
 * @param slices theirs first, in that order, and then those that need a child
 */
record NewPlan(List<Integer> kept, List<Slice> slices) {
    static NewPlan of(List<Slice> slices, List<Issue> children, Quoting quoting) {
        var found = new LinkedHashMap<Integer, Integer>();
        for (int index = 0; index < slices.size(); index++) {
            var slice = slices.get(index);
            int place = index;
            children.stream()
                    .filter(child -> !found.containsValue(child.number()) && describes(slice, child, quoting))
                    .findFirst()
                    .ifPresent(child -> found.put(place, child.number()));
        }
        var order = Stream.concat(
                        found.keySet().stream(),
                        IntStream.range(0, slices.size()).boxed())
                .distinct()
                .toList();
        return new NewPlan(
                List.copyOf(found.values()),
                order.stream()
                        .map(slices::get)
                        .map(slice -> new Slice(
                                slice.title(),
                                slice.body(),
                                slice.dependsOn().stream().map(order::indexOf).toList(),
                                slice.estimatedAddedLines()))
                        .toList());
    }

    List<Slice> added() {
        return slices.subList(kept.size(), slices.size());
    }

    /** Whether it has the same children, each waiting for the same others. */
    boolean isThatOf(Family family) {
        return added().isEmpty()
                && Set.copyOf(kept).equals(Set.copyOf(family.children()))
                && IntStream.range(0, kept.size())
                        .allMatch(index -> family.needed(kept.get(index))
                                .equals(slices.get(index).dependsOn().stream()
                                        .map(kept::get)
                                        .collect(Collectors.toSet())));
    }

    /** A slice that asks for anything else is a new child, so that no change of plan is lost. */
    private static boolean describes(Slice slice, Issue child, Quoting quoting) {
        return plain(quoting.inert(slice.title())).equals(plain(quoting.inert(child.title())))
                && plain(quoting.inert(scope(slice.body()))).equals(plain(quoting.inert(scope(child.body()))));
    }

    /** A child's body, less what we put under it. */
    private static String scope(String body) {
        int receipt = body.indexOf(Markers.RESERVED);
        return receipt < 0 ? body : body.substring(0, receipt);
    }

    private static String plain(String text) {
        return Text.lower(text).replace("\u200b", "").replaceAll("\\s+", " ").strip();
    }
}
