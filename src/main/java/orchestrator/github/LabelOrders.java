package orchestrator.github;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import orchestrator.process.Unavailable;
import orchestrator.text.Json;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Leaves out of an issue's labels those that look like an order and are none, so that nothing above obeys or removes
 * them. Who applied a label is asked once, and never for one that this process applied.
 */
public final class LabelOrders {
    private static final Logger LOG = LoggerFactory.getLogger(LabelOrders.class);
    private static final Duration LONGEST_LAG = Duration.ofMinutes(1);

    /** Which labels are orders, and whose. */
    public interface Rule {
        /** Whether the name is the team's own label, though it is spelt as one of ours once was. */
        boolean teams(String name);

        /** The stage or the agent profile that a label names, however it is spelt. */
        Optional<String> stage(String name);

        boolean obeys(Author by, Instant at);
    }

    /** A label that was put on an issue or taken off it, under the name that it had at the time. */
    record Change(String label, boolean added, Author by, Instant at) {
        static Optional<Change> of(JsonNode event) {
            var kind = Json.text(event, "event");
            return Optional.of(new Change(
                            Json.text(event.path("label"), "name"),
                            kind.equals("labeled"),
                            Author.of(event, "actor"),
                            Comment.time(event, "created_at")))
                    .filter(change -> change.added || kind.equals("unlabeled"));
        }
    }

    private final IntFunction<List<Change>> history;
    private final InstantSource githubTime;
    private final Map<Integer, Set<String>> obeyed = new ConcurrentHashMap<>();
    private final Map<Integer, Set<String>> ignored = new ConcurrentHashMap<>();
    private volatile @Nullable Rule rule;

    LabelOrders(IntFunction<List<Change>> history, InstantSource githubTime) {
        this.history = history;
        this.githubTime = githubTime;
    }

    /** Until this is called, every label is shown. */
    public void follow(Rule newRule) {
        rule = newRule;
    }

    /** For a row of a listing, which must cost no request: only the team's own labels are left out. */
    Issue listed(Issue row) {
        var current = rule;
        return current == null
                ? row
                : row.withLabels(row.labels().stream()
                        .filter(name -> !current.teams(name))
                        .toList());
    }

    /** The issue with only those workflow labels that are orders. */
    public Issue vetted(Issue issue) {
        return issue.withLabels(vetted(issue.number(), issue.labels(), () -> {
            if (issue.updatedAt().isAfter(githubTime.instant().minus(LONGEST_LAG))) {
                throw new Unavailable("GitHub does not show yet who labelled #" + issue.number());
            }
            // It was renamed since it was applied, so its author is the only one known to have had a hand in it.
            return new Change("", true, issue.author(), issue.createdAt());
        }));
    }

    /** The same for the labels that an issue wears just after we added one. */
    List<String> afterAdding(int number, String ours, List<String> worn) {
        var known = new HashSet<>(obeyed.getOrDefault(number, Set.of()));
        known.add(ours);
        obeyed.put(number, known);
        return afterWriting(number, worn);
    }

    /** The same for those in the answer to any write of ours. */
    List<String> afterWriting(int number, List<String> worn) {
        return vetted(number, worn, () -> new Change("", true, new Author("", false), Instant.EPOCH));
    }

    void removed(int number, String label) {
        obeyed.computeIfPresent(
                number,
                (key, known) ->
                        known.stream().filter(name -> !name.equals(label)).collect(Collectors.toSet()));
    }

    /** Whether the issue was last seen with this label from someone whose orders don't count. */
    boolean ignores(int number, String label) {
        return ignored.getOrDefault(number, Set.of()).contains(label);
    }

    private List<String> vetted(int number, List<String> worn, Supplier<Change> unrecorded) {
        var current = rule;
        if (current == null) {
            return worn;
        }
        var names = worn.stream().filter(name -> !current.teams(name)).toList();
        var orders =
                names.stream().filter(name -> current.stage(name).isPresent()).collect(Collectors.toSet());
        var known = obeyed.getOrDefault(number, Set.of());
        var changes = known.containsAll(orders) ? List.<Change>of() : history.apply(number);
        var refused = new HashSet<String>();
        for (var name : orders.stream().filter(order -> !known.contains(order)).toList()) {
            var applied = last(changes, change -> change.label.equals(name))
                    .or(() ->
                            last(changes, change -> current.stage(change.label).equals(current.stage(name))))
                    .filter(Change::added)
                    .orElseGet(unrecorded);
            if (!current.obeys(applied.by, applied.at) && refused.add(name) && !ignores(number, name)) {
                LOG.info(
                        "#{}: the label '{}' is ignored: it is from before the first start, or '{}' is not in ALLOWED_ISSUE_AUTHORS",
                        number,
                        name,
                        applied.by.login());
            }
        }
        orders.removeAll(refused);
        obeyed.compute(number, (key, before) -> orders.isEmpty() ? null : orders);
        ignored.compute(number, (key, before) -> refused.isEmpty() ? null : refused);
        return names.stream().filter(name -> !refused.contains(name)).toList();
    }

    private static Optional<Change> last(List<Change> changes, Predicate<Change> wanted) {
        return changes.stream().filter(wanted).reduce((earlier, later) -> later);
    }
}
