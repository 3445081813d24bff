package orchestrator.stage.planning;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import orchestrator.github.Issue;
import orchestrator.state.Family;
import orchestrator.state.Keys;
import orchestrator.state.Label;
import orchestrator.text.Text;
import orchestrator.workflow.Pass;
import orchestrator.workflow.Seat;
import orchestrator.workflow.Step;

/** An edit before any implementation throws the plan away. */
final class Replanning {
    /** A reply counts as an edit, so this ends any park of a parent. */
    static final String WAY_OUT =
            "Reply here with what should happen instead, and I will drop any children and size this issue up again.";

    private Replanning() {}

    /** The way back to decomposing from a later stage, if the requirements have changed. */
    static Optional<Step> onDrift(Pass pass) {
        return pass.conversation().drifted() ? Optional.of(reset(pass).moveTo(Label.DECOMPOSING)) : Optional.empty();
    }

    static Step reset(Pass pass) {
        var state = pass.state();
        var lineage = new Lineage(pass);
        var orphans = Stream.concat(
                        state.list(Family.CHILDREN).stream(),
                        lineage.unrecorded().stream().map(Issue::number))
                .distinct()
                .toList();
        lineage.keepSnapshotFor(orphans);
        var hash = pass.conversation().requirements().hash();
        state.set(Keys.REQUIREMENTS, hash);
        state.set(Family.CHILDREN, List.of());
        state.set(Family.DEPENDENCIES, Map.of());
        state.clear(
                Family.EXPECTED_CHILDREN,
                Family.SPLIT_ATTEMPT,
                Family.UMBRELLA,
                Keys.UMBRELLA_RESOLVED_AT,
                Keys.MANIFEST_ERROR);
        state.unpark();
        Seat.DECOMPOSER.dropSession(pass);
        return Step.none()
                .say(Text.paragraphs(
                        ":pencil2: issue content changed; sizing it up again (requirements `" + Text.head(hash, 8)
                                + "`).",
                        orphans.isEmpty()
                                ? ""
                                : "These children are now ORPHANED: " + named(orphans)
                                        + ". I no longer track them, so close any that no longer apply."));
    }

    static String named(List<Integer> issues) {
        return issues.stream().map(issue -> "#" + issue).collect(joining(", "));
    }
}
