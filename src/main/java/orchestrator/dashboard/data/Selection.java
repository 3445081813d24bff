package orchestrator.dashboard.data;

import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Function;

/** The records that someone chose to look at. A facet with nothing chosen takes everything. */
public final class Selection {
    private final DayRange period;
    private final Map<Facet, Set<String>> chosen = new EnumMap<>(Facet.class);
    private final OptionalInt issue;
    private final Facet[] facets;

    public Selection(DayRange period, Function<Facet, List<String>> choices, OptionalInt issue) {
        this.period = period;
        this.issue = issue;
        for (var facet : Facet.values()) {
            if (!choices.apply(facet).isEmpty()) {
                chosen.put(facet, Set.copyOf(choices.apply(facet)));
            }
        }
        facets = chosen.keySet().toArray(Facet[]::new);
    }

    public DayRange period() {
        return period;
    }

    boolean takes(Facet facet, String value) {
        var values = chosen.get(facet);
        return values == null || values.contains(Facet.named(value));
    }

    public boolean takes(IssueFacts facts) {
        return takes(Facet.REPO, facts.repo()) && (issue.isEmpty() || issue.getAsInt() == facts.number());
    }

    /** Whatever its time. */
    boolean takes(Fact fact) {
        for (var facet : facets) {
            boolean applies = !facet.ofRuns() || fact.is(Fact.Kind.RUN) || fact.is(TrajectoryFile.EVENT);
            if (applies && !takes(facet, facet.of(fact.issue().repo(), fact.traits()))) {
                return false;
            }
        }
        return issue.isEmpty() || issue.getAsInt() == fact.issue().number();
    }
}
