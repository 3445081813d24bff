package orchestrator.dashboard.data;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import orchestrator.event.IssueKey;
import org.jspecify.annotations.Nullable;

/** One issue's records. There is one of these for each issue, so they compare by identity. */
public final class IssueFacts {
    private final IssueKey key;
    private final boolean sample;
    final List<Fact> facts = new ArrayList<>();
    private boolean sorted = true;
    private IssueHistory.@Nullable Stay lastStay;

    IssueFacts(IssueKey key, boolean sample) {
        this.key = key;
        this.sample = sample;
    }

    void add(Fact fact) {
        sorted = sorted && (facts.isEmpty() || facts.get(facts.size() - 1).at() <= fact.at());
        facts.add(fact);
        lastStay = null;
    }

    public IssueKey key() {
        return key;
    }

    public String repo() {
        return key.repo();
    }

    public int number() {
        return key.number();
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

    public long lastAt() {
        return facts().get(facts.size() - 1).at();
    }

    public IssueHistory history() {
        var history = IssueHistory.of(facts());
        lastStay = history.stays().isEmpty()
                ? null
                : history.stays().get(history.stays().size() - 1);
        return history;
    }

    /** Kept, since every page of figures asks it of every issue. */
    Optional<IssueHistory.Stay> lastStay() {
        if (lastStay == null) {
            history();
        }
        return Optional.ofNullable(lastStay);
    }
}
