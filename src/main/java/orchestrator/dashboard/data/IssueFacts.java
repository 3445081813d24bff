package orchestrator.dashboard.data;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import orchestrator.state.Label;

/** One issue's records. There is one of these for each issue, so they compare by identity. */
public final class IssueFacts {
    public static final Set<String> ENDINGS =
            Stream.of(Label.values()).filter(Label::ended).map(Label::wireName).collect(Collectors.toUnmodifiableSet());

    /** An issue that is done after one of these had no pull request of its own. */
    private static final Set<String> WITHOUT_A_PULL =
            Set.of("decomposing", "ready", "blocked", "umbrella", "question", "discussion");

    /** A time in one stage, in seconds since the epoch. */
    public record Stay(String stage, long from, long to) {
        public long seconds() {
            return to - from;
        }
    }

    private final String repo;
    private final int number;
    private final boolean sample;
    final List<Fact> facts = new ArrayList<>();
    private boolean sorted = true;

    IssueFacts(String repo, int number, boolean sample) {
        this.repo = repo;
        this.number = number;
        this.sample = sample;
    }

    void add(Fact fact) {
        sorted = sorted && (facts.isEmpty() || facts.get(facts.size() - 1).at() <= fact.at());
        facts.add(fact);
    }

    public String repo() {
        return repo;
    }

    public int number() {
        return number;
    }

    /** Whether it was made up for the demo. */
    public boolean sample() {
        return sample;
    }

    /** Oldest first. */
    public List<Fact> facts() {
        if (!sorted) {
            facts.sort(Comparator.comparingLong(Fact::at));
            sorted = true;
        }
        return facts;
    }

    /** Its stages in order. The last has not ended, and lasts no time. */
    public List<Stay> stays() {
        var stays = new ArrayList<Stay>();
        for (var fact : facts()) {
            if (fact.is(Fact.STAGE_ENTER)) {
                var before = stays.isEmpty() ? null : stays.remove(stays.size() - 1);
                if (before != null) {
                    stays.add(new Stay(before.stage, before.from, fact.at()));
                }
                stays.add(new Stay(fact.traits().stage(), fact.at(), fact.at()));
            }
        }
        return stays;
    }

    /** Whether an issue that is done after this stage was merged. */
    static boolean mergesFrom(String stage) {
        return !WITHOUT_A_PULL.contains(stage);
    }
}
