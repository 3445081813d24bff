package orchestrator.dashboard.data;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import orchestrator.state.Label;

/**
 * What an issue's records show of its way.
 *
 * @param stays its stages in order. The last has not ended, and lasts no time
 * @param lostRuns the starts of runs whose end was never recorded
 */
public record IssueHistory(List<Stay> stays, List<Fact> lostRuns) {
    private static final Set<String> ENDINGS =
            Stream.of(Label.values()).filter(Label::ended).map(Label::stage).collect(Collectors.toUnmodifiableSet());

    /** An issue that is done after one of these had no pull request of its own. */
    private static final Set<String> WITHOUT_A_PULL =
            Set.of("decomposing", "ready", "blocked", "umbrella", "question", "discussion");

    /**
     * A time in one stage, in seconds since the epoch.
     *
     * @param byHand whether the issue was found with that label, and not moved to it by a daemon
     */
    public record Stay(String stage, long from, long to, boolean byHand) {
        public long seconds() {
            return to - from;
        }

        public boolean ending() {
            return ENDINGS.contains(stage);
        }

        public Stay until(long end) {
            return new Stay(stage, from, end, byHand);
        }

        /** Whether an issue that is done after this was merged. */
        boolean merges() {
            return !WITHOUT_A_PULL.contains(stage);
        }
    }

    static IssueHistory of(List<Fact> facts) {
        var stays = new ArrayList<Stay>();
        var lost = new ArrayList<Fact>();
        Stay present = null;
        Fact started = null;
        boolean stepEnded = false;
        // The records of a step that moves the label still name the old one, up to the step's evaluation.
        boolean moving = false;
        for (var fact : facts) {
            var stage = fact.traits().stage();
            var kind = fact.traits().kind();
            boolean enters = kind == Fact.Kind.STAGE_ENTER;
            if (enters
                    || (!moving
                            && !stage.isEmpty()
                            && (present == null || (kind != Fact.Kind.RUN && !present.stage.equals(stage))))) {
                if (present != null) {
                    stays.add(present.until(fact.at()));
                }
                present = new Stay(stage, fact.at(), fact.at(), !enters);
            }
            switch (kind) {
                case STAGE_ENTER -> moving = true;
                case EVALUATION -> {
                    moving = false;
                    stepEnded = true;
                }
                case RUN_START -> {
                    Optional.ofNullable(started).ifPresent(lost::add);
                    started = fact;
                    stepEnded = false;
                }
                case RUN -> started = null;
                case PARK, OTHER -> {}
            }
        }
        Optional.ofNullable(present).ifPresent(stays::add);
        Optional.ofNullable(stepEnded ? started : null).ifPresent(lost::add);
        return new IssueHistory(stays, lost);
    }

    /** How often its work was sent back, by a reviewer, a person or a check. */
    public long timesSentBack() {
        return stays.stream()
                .filter(stay -> stay.stage.equals(Label.FIXING.stage()))
                .count();
    }
}
