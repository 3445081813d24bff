package orchestrator.engine;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import orchestrator.event.Event;
import orchestrator.event.Events;
import orchestrator.git.Clone;
import orchestrator.git.Worktree;
import orchestrator.github.Comment;
import orchestrator.github.GitHubRepository;
import orchestrator.github.Issue;
import orchestrator.state.Change;
import orchestrator.state.HasState;
import orchestrator.state.Label;
import orchestrator.state.LabelLook;
import orchestrator.state.PinnedState;

/** One issue under its claim, with the means to change it. Effects get this; stages get only its {@link View}. */
public final class Pass implements HasState {
    private final Project project;
    private final int number;
    private final Turn turn;
    private final Features features;
    private final Readings readings;
    private final Optional<PinnedState> found;
    private final boolean closedBefore;
    private PinnedState state;
    private Optional<View.FinishedRun> finishedRun = Optional.empty();

    /** The issue was deleted or transferred. */
    public static final class Gone extends RuntimeException {
        Gone() {
            super("the issue is gone", null, false, false);
        }
    }

    public Pass(Project project, int number, Turn turn, Features features) {
        this.project = project;
        this.number = number;
        this.turn = turn;
        this.features = features;
        readings = new Readings(project, number);
        found = PinnedComment.stateOf(readings.pinned());
        state = found.orElse(PinnedState.BLANK);
        closedBefore = turn.sawClosed();
    }

    public View view() {
        return new View(this, state, finishedRun, false);
    }

    @Override
    public PinnedState state() {
        return state;
    }

    /** What an effect has brought about. It rides the next write. */
    public void record(Change... changes) {
        state = Change.all(changes).apply(state);
    }

    /** A comment of ours that has landed. */
    public void record(int on, Comment comment) {
        readings.noteComment(on, comment);
        record(OwnComments.with(comment.id()));
    }

    /** Says which run the steps from now on deal with. */
    public void judge(Optional<View.FinishedRun> run) {
        finishedRun = run;
    }

    /** Decides and commits a step of another issue, under that issue's claim. */
    public void commitTo(int issue, Function<View, Step> decision) {
        project.claims().holding(issue, () -> {
            try {
                var other = other(issue);
                if (other.found.isPresent()
                        && !(other.view().paused() && other.view().hasOutbox())) {
                    var outbox = new Outbox(other);
                    outbox.drain();
                    outbox.commit(decision.apply(other.view()));
                    outbox.commit(Step.none());
                }
            } catch (Gone deleted) {
                // Its parent finds that out when it next reads its children.
            }
            return true;
        });
        turn.wake(issue);
    }

    /** Reads the issue again. Throws Superseded when the pinned comment is no longer as we last saw it. */
    public void reread() {
        reread(Optional.empty(), Optional.empty());
    }

    /** The same, except for the issue itself where one of the effects has only just looked at it. */
    public void rereadAfterEffects() {
        reread(Optional.of(readings.issue()).filter(known -> knowsIssue()), Optional.empty());
    }

    /** For effects that must not happen on an issue that was paused, closed or relabelled since the commit. */
    public void lookAgain() {
        lookAgain(Optional.empty());
    }

    /** The same without reading the thread, for an effect that would go ahead whatever anyone has commented. */
    public void lookAgainAtIssue() {
        lookAgain(Optional.of(readings.thread(number))
                .filter(known -> readings.fresh() && !features.closeCancels(view())));
    }

    public int number() {
        return number;
    }

    public Readings readings() {
        return readings;
    }

    public Project project() {
        return project;
    }

    public GitHubRepository github() {
        return project.github();
    }

    public Clone git() {
        return project.git();
    }

    /** The issue's worktree, which may not exist. */
    public Worktree worktree() {
        return git().worktree(number, view().git().branch());
    }

    /** Throws NoSlot when none is free. The `urgent` label outranks what the job itself would get. */
    public Turn.Slot slot(Turn.Urgency ofTheJob) {
        return turn.slot(LabelLook.urgent(view().issue().labels()) ? Turn.Urgency.URGENT : ofTheJob);
    }

    /** A new reading of the issue, for another thread while this pass runs a job. */
    public Pass aside() {
        return new Pass(project, number, Turn.ASIDE, features);
    }

    /** Gives an answer that should not wait for the job's end. It writes no state. */
    public void answerMeanwhile() {
        features.answer(view()).filter(any -> !view().paused()).ifPresent(new Outbox(this)::performAlone);
    }

    public Turn turn() {
        return turn;
    }

    public void emit(Event event) {
        emit(origin(), event);
    }

    public void emit(Events.Origin origin, Event event) {
        project.services().events().emit(origin, event);
    }

    public Events.Origin origin() {
        return new Events.Origin(
                project.target().slug(),
                number,
                view().label().map(Label::stage).orElse(null));
    }

    @Override
    public String toString() {
        return project.target().slug() + "#" + number;
    }

    Pass other(int issue) {
        return new Pass(project, issue, turn, features);
    }

    boolean closedBefore() {
        return closedBefore;
    }

    Features features() {
        return features;
    }

    Optional<PinnedState> found() {
        return found;
    }

    /** Where a close cancels the work, it must be seen after the last effect too. */
    boolean knowsIssue() {
        return readings.knowsIssue() && !features.closeCancels(view());
    }

    private void reread(Optional<Issue> knownIssue, Optional<List<Comment>> knownThread) {
        readings.reread(Branch.of(state).pull(), knownIssue, knownThread);
    }

    private void lookAgain(Optional<List<Comment>> knownThread) {
        var view = view();
        if (!readings.readSinceWrite()) {
            var label = view.label();
            reread(Optional.empty(), knownThread);
            if (view.paused()) {
                throw new Superseded("the issue was paused");
            }
            if (!view.issue().open() || !view.label().equals(label)) {
                throw new Effect.Overtaken("the issue was closed or relabelled");
            }
        }
        readings.lookedAtIssue();
        if (features.cancelled(view)) {
            throw new Effect.Overtaken("a close has cancelled the work");
        }
    }
}
