package orchestrator.standing;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import orchestrator.analytics.Dollars;
import orchestrator.engine.Journal;
import orchestrator.engine.Parking;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.event.Event;
import orchestrator.event.Wait;
import orchestrator.run.Launch;
import orchestrator.run.Spending;
import orchestrator.run.Task;
import orchestrator.state.Label;
import orchestrator.text.Text;

/** The status that people see in the pinned comment. It mentions nobody, since an edit that adds a mention notifies. */
public final class StatusText {
    /** The stages in which waiting for a person is the usual course. */
    private static final Set<Label> PEOPLES_TURN = Set.of(Label.IN_REVIEW, Label.QUESTION, Label.DISCUSSION);

    private StatusText() {}

    /** The issue as the step leaves it: the view has its state, and the label is the one that it moves to. */
    public static String of(View view, Optional<Label> label, Step step) {
        var task = step.job(Launch.class).map(Launch::task);
        var standing = Standings.of(
                task.isPresent() ? view.with(Parking.lifted()) : view,
                label,
                step.sequel().waitsFor());
        var journal = Journal.of(view);
        return Text.paragraphs(
                "### " + heading(standing, label),
                task.map(StatusText::doing).orElseGet(() -> waiting(standing.waiting())),
                facts(standing, Spending.of(view).guessed()),
                IntStream.range(0, journal.steps().size())
                        .mapToObj(index -> (index + 1) + ". " + journal.steps().get(index))
                        .collect(joining("\n")),
                // Last, so that a fence which the agent left open can swallow nothing else.
                commands(standing),
                journal.plan()
                        .map(notes -> Text.fold("The planner's notes", Text.blockquote(notes)))
                        .orElse(""));
    }

    /** What can be typed on the issue now, as a list; empty when nothing can. */
    public static String offers(Event.Standing standing) {
        return standing.offers().stream()
                .map(offer -> "- " + Text.code(offer.command()) + " " + offer.effect() + ".")
                .collect(joining("\n"));
    }

    /** Why the issue waits, and what a person can do about it. */
    public static String waiting(Wait wait) {
        return ((wait.needsPerson() ? "**Needs you.** " : "") + wait.reason() + " " + wait.wayOut()).strip();
    }

    private static String heading(Event.Standing standing, Optional<Label> label) {
        if (standing.live()) {
            var stage = label.orElseThrow();
            if (!standing.needsPerson()) {
                return ":gear: " + Standings.words(stage);
            }
            // Nothing is being written or reviewed meanwhile, so the stage's name alone would be untrue.
            return ":wave: " + (PEOPLES_TURN.contains(stage) ? "" : "On hold · ") + Standings.words(stage);
        }
        return label.map(stage -> (stage == Label.DONE ? ":checkered_flag: " : ":stop_button: ")
                        + (stage.ended() ? Standings.words(stage) : "Closed"))
                .orElse(":stop_button: Not being worked on");
    }

    private static String doing(Task task) {
        return switch (task.seat()) {
            case DEVELOPER -> "The developer is at work.";
            case REVIEWER -> "The reviewer is checking the change.";
            case DECOMPOSER -> "The planner is reading the issue and the code.";
            case ADJUDICATOR -> "The change is over the size limit, and the planner is looking for a way to split it.";
            case QUESTION, DISCUSSION -> "An agent is writing its answer.";
        };
    }

    private static String facts(Event.Standing standing, boolean guessed) {
        var facts = new ArrayList<String>();
        if (standing.prNumber() != null) {
            facts.add("Pull request #" + standing.prNumber());
        }
        if (standing.runs() > 0) {
            facts.add(standing.runs() + (standing.runs() == 1 ? " agent run" : " agent runs"));
            facts.add(
                    standing.costUsd() == null
                            ? "cost unknown"
                            : Dollars.shown(standing.costUsd())
                                    + (guessed ? " (a guess: a model has no known price)" : ""));
        }
        return String.join(" · ", facts);
    }

    private static String commands(Event.Standing standing) {
        return standing.live()
                ? Text.fold(
                        "What you can type",
                        Text.paragraphs(
                                "Comment in your own words, and the agents will read it. The label `paused` stops further steps until you take it off.",
                                offers(standing)))
                : "";
    }
}
