package orchestrator.dashboard.data;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** How the selected issues moved: those that ended in the period, and the stays in a stage that did. */
public final class FlowFigures {
    /** Some lengths of time, in seconds. */
    public static final class Spread {
        private long[] seconds = new long[16];
        private int count;
        private boolean sorted;

        void add(long length) {
            seconds = count < seconds.length ? seconds : Arrays.copyOf(seconds, 2 * count);
            seconds[count++] = length;
            sorted = false;
        }

        public int count() {
            return count;
        }

        /** By nearest rank; NaN when there are none. */
        public double percentile(int percent) {
            if (!sorted) {
                Arrays.sort(seconds, 0, count);
                sorted = true;
            }
            return count == 0 ? Double.NaN : (double) seconds[(count * percent - 1) / 100];
        }
    }

    /** Issues for each slot of the period. */
    public final long[] merged;

    public final long[] doneOtherwise;
    public final long[] rejected;

    /** Every selected run of the merged issues, also from before the period. */
    public final RunTally ofMerged = new RunTally();

    /** From a merged issue's first stage to its last. */
    public final Spread leadTime = new Spread();

    public final Map<String, Spread> timeInStage = new HashMap<>();

    public FlowFigures(Facts facts, Selection selection) {
        int slots = selection.period().slots();
        merged = new long[slots];
        doneOtherwise = new long[slots];
        rejected = new long[slots];
        if (selection.takes(Facet.EVENT, Fact.STAGE_ENTER)) {
            facts.issues().stream().filter(selection::takes).forEach(issue -> add(issue, selection));
        }
    }

    public long resolved() {
        return Arrays.stream(merged).sum() + Arrays.stream(doneOtherwise).sum();
    }

    public double usdPerMerged() {
        return ofMerged.knownUsd() / leadTime.count();
    }

    private void add(IssueFacts issue, Selection selection) {
        var period = selection.period();
        var stays = issue.stays();
        int ending = -1;
        for (int i = 0; i < stays.size(); i++) {
            var stay = stays.get(i);
            if (IssueFacts.ENDINGS.contains(stay.stage())) {
                boolean repeated = i > 0 && stays.get(i - 1).stage().equals(stay.stage());
                ending = period.has(stay.from()) && !repeated ? i : ending;
            } else if (i + 1 < stays.size() && period.has(stay.to()) && selection.takes(Facet.STAGE, stay.stage())) {
                timeInStage.computeIfAbsent(stay.stage(), stage -> new Spread()).add(stay.seconds());
            }
        }
        if (ending < 0) {
            return;
        }
        var end = stays.get(ending);
        int slot = period.slotOf(end.from());
        if (end.stage().equals("rejected")) {
            rejected[slot]++;
        } else if (ending == 0 || !IssueFacts.mergesFrom(stays.get(ending - 1).stage())) {
            doneOtherwise[slot]++;
        } else {
            merged[slot]++;
            leadTime.add(end.from() - stays.get(0).from());
            for (var fact : issue.facts) {
                if (fact.is(Fact.RUN) && selection.takes(fact)) {
                    ofMerged.add(fact);
                }
            }
        }
    }
}
