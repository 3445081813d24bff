package orchestrator.standing;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import orchestrator.conversation.Steering;
import orchestrator.engine.Branch;
import orchestrator.engine.Parking;
import orchestrator.engine.View;
import orchestrator.event.Event;
import orchestrator.event.Wait;
import orchestrator.github.Issue;
import orchestrator.github.PullRequest;
import orchestrator.review.PingState;
import orchestrator.run.Ledger;
import orchestrator.run.Spending;
import orchestrator.split.Blockers;
import orchestrator.split.Descent;
import orchestrator.split.Family;
import orchestrator.state.Label;
import orchestrator.state.LabelLook;
import orchestrator.state.PinnedState;

/** The one source of where an issue stands: for its status on GitHub, the status command, the dashboard and help. */
public final class Standings {
    /** The issue's own park, if any, has had its answer by then. */
    public static final Wait SLOT = Wait.of("a free slot");

    private Standings() {}

    /** As the issue is now, given what its last step said that it waits for. */
    public static Event.Standing of(View view, Wait wait) {
        return of(view, view.label(), wait);
    }

    /** The same under the label that a step is about to give it. */
    static Event.Standing of(View view, Optional<Label> label, Wait wait) {
        var issue = view.issue();
        return of(
                issue,
                label,
                view.found().map(readable -> view.state()),
                view::pull,
                wait,
                issue.updatedAt().minus(view.github().clockAhead()));
    }

    /**
     * The same from outside a pass.
     *
     * @param pinned empty when its pinned comment is corrupt
     * @param otherwise what it waits for when its state names nothing
     */
    public static Event.Standing of(
            Issue issue, Optional<PinnedState> pinned, IntFunction<PullRequest> pulls, Wait otherwise) {
        var label = Label.of(issue.labels());
        var known = of(issue, label, pinned, pulls, Wait.NONE, issue.updatedAt());
        return known.waitsFor().isEmpty() ? of(issue, label, pinned, pulls, otherwise, issue.updatedAt()) : known;
    }

    /** The issue while a step's agent or commands run. Nobody is needed then, even under a park that they may lift. */
    public static Event.Standing working(View view) {
        return of(view.with(Parking.lifted()), Wait.NONE);
    }

    /** A stage's name in a few words, for a heading. */
    public static String words(Label stage) {
        return switch (stage) {
            case DECOMPOSING -> "Planning";
            case READY -> "Planned";
            case BLOCKED -> "Waiting for other issues";
            case UMBRELLA -> "Split into sub-issues";
            case IMPLEMENTING -> "Writing the change";
            case VALIDATING -> "In review by an agent";
            case DOCUMENTING -> "Updating the docs";
            case IN_REVIEW -> "Ready for your review";
            case FIXING -> "Working on feedback";
            case RESOLVING_CONFLICT -> "Resolving a conflict";
            case QUESTION -> "Answering a question";
            case DISCUSSION -> "In discussion";
            case DONE -> "Done";
            case REJECTED -> "Ended without a merge";
        };
    }

    private static Event.Standing of(
            Issue issue,
            Optional<Label> label,
            Optional<PinnedState> pinned,
            IntFunction<PullRequest> pulls,
            Wait wait,
            Instant touchedAt) {
        var state = pinned.orElse(PinnedState.BLANK);
        boolean live = issue.open() && label.filter(stage -> !stage.ended()).isPresent();
        boolean paused = LabelLook.paused(issue.labels());
        Wait waiting;
        if (!live) {
            waiting = Wait.NONE;
        } else if (paused) {
            waiting = Wait.of("the paused or backlog label to come off");
        } else if (pinned.isEmpty()) {
            waiting =
                    Wait.forPerson("its pinned comment to be repaired", "Restore that comment from its edit history.");
        } else if (Steering.stopped(state)) {
            waiting = new Wait(
                    "stopped",
                    "It was stopped.",
                    true,
                    "Reply `/orchestrator continue` to go on, or `/orchestrator restart` to begin again.",
                    false);
        } else if (!Blockers.of(state).names().isEmpty()) {
            waiting = Wait.of(Blockers.of(state).awaited());
        } else if (wait.equals(SLOT) || wait.delaysARun()) {
            waiting = wait;
        } else {
            waiting = ParkWords.of(state).orElseGet(() -> unparked(label.orElseThrow(), state, pulls, wait));
        }
        return new Event.Standing(
                issue.title(),
                label.map(Label::stage).orElse(""),
                live,
                waiting,
                issue.open() && !paused ? Offers.of(label.orElse(Label.REJECTED), state) : List.of(),
                Branch.of(state).pull().orElse(null),
                Ledger.of(state).used(),
                pinned.map(Spending::of).flatMap(Spending::cost).orElse(null),
                touchedAt);
    }

    private static Wait unparked(Label label, PinnedState state, IntFunction<PullRequest> pulls, Wait wait) {
        if (label == Label.IN_REVIEW && wait.equals(Wait.NONE) && pinged(state, pulls)) {
            return Wait.forPerson("a merge", "Merge the pull request, or comment on it to ask for changes.")
                    .onThePull();
        }
        // A parent writes its child's first status, so this wait is told by the state and not by a stage.
        return wait.or(Descent.of(state)
                .parent()
                .filter(parent ->
                        label == Label.BLOCKED && Family.of(state).children().isEmpty())
                .map(parent -> Wait.of("its turn among the sub-issues of #" + parent))
                .orElse(Wait.NONE));
    }

    private static boolean pinged(PinnedState state, IntFunction<PullRequest> pulls) {
        return PingState.of(state).head().isPresent()
                && Branch.of(state)
                        .pull()
                        .map(pulls::apply)
                        .filter(pull -> pull.open() && PingState.of(state).standsFor(pull.head()))
                        .isPresent();
    }
}
