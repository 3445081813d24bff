package orchestrator.state;

import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import orchestrator.config.Setting;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The label moves that the daemon may make. A person's are never checked. */
public final class Transitions {
    private static final Logger LOG = LoggerFactory.getLogger("orchestrator.state_machine");

    private Transitions() {}

    public static Set<Label> from(Optional<Label> label) {
        return label.map(Transitions::from).orElse(EnumSet.of(Label.DECOMPOSING, Label.IMPLEMENTING));
    }

    /** Warns of a move that the table lacks, or refuses it. */
    public static void check(Optional<Label> from, Label to, Setting.Strictness strictness) {
        if (strictness != Setting.Strictness.OFF
                && !from.equals(Optional.of(to))
                && !from(from).contains(to)) {
            var move = "undeclared transition from " + from.map(Label::wireName).orElse("no label") + " to "
                    + to.wireName();
            if (strictness == Setting.Strictness.ENFORCE) {
                throw new IllegalStateException(move);
            }
            LOG.warn(move);
        }
    }

    private static Set<Label> from(Label label) {
        return switch (label) {
            case DECOMPOSING ->
                EnumSet.complementOf(EnumSet.of(Label.DECOMPOSING, Label.QUESTION, Label.DISCUSSION, Label.DONE));
            case READY -> EnumSet.of(Label.IMPLEMENTING, Label.DECOMPOSING);
            case BLOCKED -> EnumSet.of(Label.READY, Label.DECOMPOSING);
            case UMBRELLA -> orOut();
            case IMPLEMENTING, RESOLVING_CONFLICT -> orOut(Label.VALIDATING);
            case VALIDATING -> orOut(Label.DOCUMENTING, Label.FIXING, Label.RESOLVING_CONFLICT);
            case DOCUMENTING, FIXING -> orOut(Label.IN_REVIEW, Label.VALIDATING, Label.RESOLVING_CONFLICT);
            case IN_REVIEW -> orOut(Label.FIXING, Label.VALIDATING, Label.RESOLVING_CONFLICT);
            case QUESTION -> EnumSet.of(Label.DONE);
            case DISCUSSION -> EnumSet.of(Label.DONE, Label.REJECTED);
            case DONE -> EnumSet.of(Label.REJECTED);
            case REJECTED -> EnumSet.noneOf(Label.class);
        };
    }

    /** These labels, or out of the road: to be decomposed again, or to either ending. */
    private static Set<Label> orOut(Label... labels) {
        var targets = EnumSet.of(Label.DECOMPOSING, Label.DONE, Label.REJECTED);
        targets.addAll(List.of(labels));
        return targets;
    }
}
