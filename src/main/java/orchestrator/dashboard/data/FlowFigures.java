package orchestrator.dashboard.data;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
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

        long sum() {
            return Arrays.stream(seconds, 0, count).sum();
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

    private static final long STUCK_AFTER_SECONDS = 3600;

    /** An issue that is in a stage now. */
    public record Open(IssueFacts issue, IssueHistory.Stay stay) {}

    /** Issues for each slot of the period. */
    public final long[] merged;

    public final long[] doneOtherwise;
    public final long[] rejected;

    /** Every run of the merged issues, whatever the period and the filters. */
    public final RunTally ofMerged = new RunTally();

    /** From a merged issue's first stage to its last. */
    public final Spread leadTime = new Spread();

    public final Map<String, Spread> timeInStage = new HashMap<>();

    /** Whatever the period. */
    public final List<Open> open = new ArrayList<>();

    /** Runs that began in the period, and whose end was never recorded. */
    public long lostRuns;

    public FlowFigures(Collection<IssueFacts> issues, Selection selection, Present present) {
        int slots = selection.period().slots();
        merged = new long[slots];
        doneOtherwise = new long[slots];
        rejected = new long[slots];
        long start = selection.period().start();
        for (var issue : issues) {
            if (selection.takes(issue)) {
                if (issue.lastAt() >= start) {
                    add(issue, selection);
                }
                present.openStay(issue)
                        .filter(stay -> selection.takes(Facet.STAGE, stay.stage()))
                        .ifPresent(stay -> open.add(new Open(issue, stay)));
            }
        }
    }

    /** Of the stays in a stage. NaN when none ended. */
    public double percentile(String stage, int percent) {
        return timeInStage.getOrDefault(stage, new Spread()).percentile(percent);
    }

    /** The longest there first. */
    public List<Open> stuck() {
        return open.stream()
                .filter(issue -> issue.stay.seconds() > STUCK_AFTER_SECONDS
                        && (!timeInStage.containsKey(issue.stay.stage())
                                || issue.stay.seconds() > percentile(issue.stay.stage(), 90)))
                .sorted(Comparator.comparingLong(issue -> -issue.stay.seconds()))
                .toList();
    }

    public long resolved() {
        return Arrays.stream(merged).sum() + Arrays.stream(doneOtherwise).sum();
    }

    public double usdPerMerged() {
        return ofMerged.knownUsd() / leadTime.count();
    }

    private void add(IssueFacts issue, Selection selection) {
        var period = selection.period();
        var history = issue.history();
        for (var start : history.lostRuns()) {
            lostRuns += period.has(start.at()) ? 1 : 0;
        }
        if (!selection.takes(Facet.EVENT, Fact.STAGE_ENTER)) {
            return;
        }
        var stays = history.stays();
        int ending = -1;
        for (int i = 0; i < stays.size(); i++) {
            var stay = stays.get(i);
            if (stay.ending()) {
                boolean repeated = i > 0 && stays.get(i - 1).stage().equals(stay.stage());
                ending = period.has(stay.from()) && !repeated && !stay.byHand() ? i : ending;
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
        } else if (ending == 0 || !stays.get(ending - 1).merges()) {
            doneOtherwise[slot]++;
        } else {
            merged[slot]++;
            leadTime.add(end.from() - stays.get(0).from());
            for (var fact : issue.facts) {
                if (fact.is(Fact.Kind.RUN)) {
                    ofMerged.add(fact);
                }
            }
        }
    }
}
