package orchestrator.dashboard.data;

import java.time.Instant;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** What the selected runs used and cost, and which other events came with them. */
public final class SpendFigures {
    public static final int LAST_ROUND = 6;

    /** The runs of one role in one review round. */
    public record RoundAndRole(int round, String role) {}

    /** A kind of event, with the word that tells most about it. */
    public record Happening(String event, String detail) {}

    /** Oldest first. */
    public final List<Fact> runs = new ArrayList<>();

    /** A tally of all the runs for each slot of the period. */
    public final List<RunTally> slots;

    public final RunTally total;

    /** Of as long a time just before. Empty unless the records reach back to its start. */
    public final RunTally before = new RunTally();

    /** The repositories that have a record of an issue. */
    public final Set<String> repositories = new TreeSet<>();

    public final Map<Happening, Long> happenings = new HashMap<>();
    public final long records;
    public final long issues;
    private final DayRange period;

    public SpendFigures(Facts facts, Selection selection, Instant now) {
        period = selection.period();
        var earlier = period.before(now);
        boolean comparable = facts.oldest()
                .filter(oldest -> oldest.getEpochSecond() <= earlier.from())
                .isPresent();
        // Traits are shared, and comparing them by identity is what makes a million records quick to count.
        var counts = new IdentityHashMap<Fact.Traits, long[]>();
        var touched = new HashSet<IssueFacts>();
        IssueFacts previous = null;
        for (var fact : facts.all()) {
            if (period.has(fact.at()) && selection.takes(fact)) {
                counts.computeIfAbsent(fact.traits(), traits -> new long[1])[0]++;
                if (fact.issue() != previous) {
                    previous = fact.issue();
                    touched.add(previous);
                }
                if (fact.is(Fact.Kind.RUN)) {
                    runs.add(fact);
                }
            } else if (comparable && earlier.has(fact.at()) && fact.is(Fact.Kind.RUN) && selection.takes(fact)) {
                before.add(fact);
            }
        }
        counts.forEach((traits, count) ->
                happenings.merge(new Happening(traits.event(), traits.detail()), count[0], Long::sum));
        runs.sort(Comparator.comparingLong(Fact::at));
        total = RunTally.of(runs);
        slots = overTime(run -> true);
        records = happenings.values().stream().mapToLong(count -> count).sum();
        touched.removeIf(issue -> issue.number() == 0);
        touched.forEach(issue -> repositories.add(issue.repo()));
        issues = touched.size();
    }

    /** The costliest group first. */
    public <K> List<Map.Entry<K, RunTally>> by(Function<Fact, K> key) {
        var groups = new LinkedHashMap<K, RunTally>();
        runs.forEach(run ->
                groups.computeIfAbsent(key.apply(run), any -> new RunTally()).add(run));
        return costliestFirst(groups);
    }

    /** The same by what runs share. Traits are few, so each is asked for its key only once. */
    public <K> List<Map.Entry<K, RunTally>> byTrait(Function<Fact.Traits, K> key) {
        var groups = new LinkedHashMap<K, RunTally>();
        var ofTraits = new IdentityHashMap<Fact.Traits, RunTally>();
        Function<Fact.Traits, RunTally> group =
                traits -> groups.computeIfAbsent(key.apply(traits), any -> new RunTally());
        runs.forEach(run -> ofTraits.computeIfAbsent(run.traits(), group).add(run));
        return costliestFirst(groups);
    }

    private static <K> List<Map.Entry<K, RunTally>> costliestFirst(Map<K, RunTally> groups) {
        return groups.entrySet().stream()
                .sorted(Comparator.comparingDouble(group -> -group.getValue().usd()))
                .toList();
    }

    /** A tally for each slot of the period. */
    public List<RunTally> overTime(Predicate<Fact> counted) {
        var tallies = Stream.generate(RunTally::new).limit(period.slots()).toList();
        for (var run : runs) {
            if (counted.test(run)) {
                tallies.get(period.slotOf(run.at())).add(run);
            }
        }
        return tallies;
    }

    public List<Map.Entry<RoundAndRole, RunTally>> byRound() {
        return byTrait(traits -> new RoundAndRole(Math.max(0, Math.min(LAST_ROUND, traits.round())), traits.role()))
                .stream()
                .filter(group -> reviews(group.getKey().role))
                .sorted(Map.Entry.comparingByKey(
                        Comparator.comparingInt(RoundAndRole::round).thenComparing(RoundAndRole::role)))
                .toList();
    }

    /** Whether a run mended work that was sent back, or reviewed it again. The docs pass comes once either way. */
    public static boolean rework(Fact run) {
        var traits = run.traits();
        return reviews(traits.role())
                && (traits.stage().equals("fixing")
                        || (traits.round() > 0 && !traits.stage().equals("documenting")));
    }

    /** Input and output tokens by weekday, from Monday, and hour. */
    public long[][] byHour() {
        var tokens = new long[7][24];
        var rules = period.zone().getRules();
        for (var run : runs) {
            var time = LocalDateTime.ofEpochSecond(run.at(), 0, rules.getOffset(Instant.ofEpochSecond(run.at())));
            tokens[time.getDayOfWeek().getValue() - 1][time.getHour()] +=
                    run.spend().input() + run.spend().output();
        }
        return tokens;
    }

    public long count(String event) {
        return happenings.entrySet().stream()
                .filter(kind -> kind.getKey().event.equals(event))
                .mapToLong(Map.Entry::getValue)
                .sum();
    }

    private static boolean reviews(String role) {
        return role.equals("developer") || role.equals("reviewer");
    }
}
