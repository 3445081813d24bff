package orchestrator.daemon;

import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import orchestrator.github.Issue;
import orchestrator.state.Label;

/**
 * The order in which a start reads a repository's issues. What is new, or has changed last, is the likeliest to have
 * someone waiting.
 *
 * @param first oldest first
 * @param later to be read as the quota allows
 */
record StartOrder(List<Issue> first, List<Issue> later) {
    private static final int LATEST = 25;

    /**
     * Orders one repository's issues.
     *
     * @param changedAt the later of the issue's last change and its pull request's
     * @param repositories how many start together
     */
    static StartOrder of(List<Issue> oldestFirst, Function<Issue, Instant> changedAt, int repositories) {
        var latestFirst = Comparator.comparing(changedAt).reversed();
        var latest = oldestFirst.stream()
                .sorted(latestFirst)
                .limit(Math.max(1, LATEST / repositories))
                .map(Issue::number)
                .collect(Collectors.toSet());
        var urgent = oldestFirst.stream()
                .collect(Collectors.partitioningBy(row ->
                        latest.contains(row.number()) || Label.of(row.labels()).isEmpty()));
        var rest = urgent.getOrDefault(false, List.of());
        return new StartOrder(
                urgent.getOrDefault(true, List.of()),
                Stream.concat(
                                rest.stream().filter(row -> !awaitsMerge(row)),
                                rest.stream().filter(StartOrder::awaitsMerge).sorted(latestFirst))
                        .toList());
    }

    static boolean awaitsMerge(Issue row) {
        return Label.of(row.labels()).equals(Optional.of(Label.IN_REVIEW));
    }
}
