package orchestrator.stage.planning;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import orchestrator.conversation.Conversation;
import orchestrator.conversation.ReadState;
import orchestrator.engine.Journal;
import orchestrator.engine.Parking;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.github.Issue;
import orchestrator.run.Seat;
import orchestrator.run.Session;
import orchestrator.split.Family;
import orchestrator.state.Label;
import orchestrator.text.Text;

/** An edit before any implementation throws the plan away, unless that is a finished split, which is for {@link Rethinking}. */
final class Replanning {
    /** A reply counts as an edit, so this ends any park of a parent. */
    static final String WAY_OUT = "Reply here with what should happen instead, and I will plan this issue again.";

    private Replanning() {}

    /** The way back to decomposing from a later stage, if the requirements have changed. */
    static Optional<Step> onDrift(View view) {
        return new Conversation(view).drifted() ? Optional.of(reset(view).moveTo(Label.DECOMPOSING)) : Optional.empty();
    }

    static Step reset(View view) {

        var lineage = new Lineage(view);
        var orphans = Stream.concat(
                        Family.of(view).children().stream(),
                        lineage.unrecorded().stream().map(Issue::number))
                .distinct()
                .toList();

        var hash = new Conversation(view).requirements().hash();
        var said = Step.none()
                .say(Text.paragraphs(
                        ":pencil2: The issue has changed, so it is planned again (edit `" + Text.head(hash, 8) + "`).",
                        orphans.isEmpty()
                                ? ""
                                : "These sub-issues are no longer part of the plan: " + named(orphans)
                                        + ". I no longer track them, so close any that no longer apply."));
        var line = "The issue changed, so it is planned again.";
        return Step.of(
                        Journal.planDropped(),
                        lineage.snapshotKeptFor(orphans),
                        ReadState.seen(hash),
                        Family.dissolved(),
                        Parking.lifted(),
                        Session.dropped(Seat.DECOMPOSER))
                .then(orphans.isEmpty() ? Journal.progress(view, line, said) : said.note(line));
    }

    static String named(List<Integer> issues) {
        return issues.stream().map(issue -> "#" + issue).collect(joining(", "));
    }
}
