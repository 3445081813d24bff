package orchestrator.dashboard.data;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;
import orchestrator.text.Text;

/** The issues behind one figure of the analytics page. */
public record IssueList(Selection selection, Present present, Figure figure, String parkReason) {
    /** What puts an issue on the list. */
    public enum Figure {
        ALL("with any record"),
        RUNS("with runs"),
        FAILURES("with failed runs"),
        TIMEOUTS("with runs that timed out"),
        LOST("with runs whose end was not recorded"),
        PARKS("that were parked"),
        STAYS("that left a stage"),
        OPEN("that are in a stage now"),
        MERGED("that were merged"),
        RESOLVED("that were resolved"),
        REJECTED("that were rejected");

        private final String words;

        Figure(String words) {
            this.words = words;
        }

        /** What can follow "Issues". */
        public String words() {
            return words;
        }

        /** Its name in a URL. */
        public String parameter() {
            return Text.lower(name());
        }
    }

    /**
     * One issue, with its share of the figure.
     *
     * @param seconds of the stays that are counted
     */
    public record Row(IssueFacts issue, RunTally runs, long parks, long seconds) {}

    /** The greatest share first. */
    public List<Row> rows(Facts facts) {
        ToDoubleFunction<Row> share = switch (figure) {
            case PARKS -> row -> (double) row.parks;
            case STAYS, OPEN -> row -> (double) row.seconds;
            case FAILURES, TIMEOUTS -> row -> (double) row.runs.failures;
            default -> row -> row.runs.usd();
        };
        return facts.issues().stream()
                .filter(issue -> issue.number() != 0 && selection.takes(issue))
                .flatMap(issue -> row(issue).stream())
                .sorted(Comparator.comparingDouble(share)
                        .thenComparing(row -> row.issue.lastAt())
                        .reversed())
                .toList();
    }

    private Optional<Row> row(IssueFacts issue) {
        return switch (figure) {
            case ALL -> selected(issue, fact -> true);
            case RUNS -> selected(issue, fact -> fact.is(Fact.Kind.RUN));
            case FAILURES ->
                selected(issue, fact -> fact.is(Fact.Kind.RUN) && fact.traits().exit() != Fact.Exit.CLEAN);
            case TIMEOUTS ->
                selected(issue, fact -> fact.is(Fact.Kind.RUN) && fact.traits().exit() == Fact.Exit.TIMED_OUT);
            case PARKS -> selected(issue, this::countedPark);
            case LOST -> whole(issue, flow -> flow.lostRuns > 0, flow -> 0);
            case STAYS ->
                whole(
                        issue,
                        flow -> !flow.timeInStage.isEmpty(),
                        flow -> flow.timeInStage.values().stream()
                                .mapToLong(FlowFigures.Spread::sum)
                                .sum());
            case OPEN ->
                whole(
                        issue,
                        flow -> !flow.open.isEmpty(),
                        flow -> flow.open.get(0).stay().seconds());
            case MERGED -> whole(issue, flow -> flow.leadTime.count() > 0, flow -> 0);
            case RESOLVED -> whole(issue, flow -> flow.resolved() > 0, flow -> 0);
            case REJECTED -> whole(issue, flow -> Arrays.stream(flow.rejected).sum() > 0, flow -> 0);
        };
    }

    /** With the selected records of the period. */
    private Optional<Row> selected(IssueFacts issue, Predicate<Fact> wanted) {
        var facts = issue.facts.stream()
                .filter(fact -> selection.period().has(fact.at()) && selection.takes(fact))
                .toList();
        return facts.stream().anyMatch(wanted) ? Optional.of(row(issue, facts, 0)) : Optional.empty();
    }

    /** With all of its life. */
    private Optional<Row> whole(IssueFacts issue, Predicate<FlowFigures> wanted, ToLongFunction<FlowFigures> seconds) {
        return Optional.of(new FlowFigures(List.of(issue), selection, present))
                .filter(wanted)
                .map(flow -> row(issue, issue.facts, seconds.applyAsLong(flow)));
    }

    private Row row(IssueFacts issue, List<Fact> facts, long seconds) {
        return new Row(
                issue,
                RunTally.of(
                        facts.stream().filter(fact -> fact.is(Fact.Kind.RUN)).toList()),
                facts.stream().filter(this::countedPark).count(),
                seconds);
    }

    private boolean countedPark(Fact fact) {
        return fact.is(Fact.Kind.PARK)
                && (parkReason.isEmpty()
                        || parkReason.equals(Facet.named(fact.traits().detail())));
    }
}
