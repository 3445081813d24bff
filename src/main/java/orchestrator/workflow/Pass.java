package orchestrator.workflow;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import orchestrator.config.Setting;
import orchestrator.event.Event;
import orchestrator.event.Events;
import orchestrator.git.History;
import orchestrator.github.Comment;
import orchestrator.github.Issue;
import orchestrator.github.PullRequest;
import orchestrator.state.Keys;
import orchestrator.state.Label;
import orchestrator.state.LabelLook;
import orchestrator.state.PinnedCodec;
import orchestrator.state.PinnedState;
import orchestrator.state.late.Late;
import orchestrator.workflow.conversation.Conversation;
import orchestrator.workflow.effect.Effect;
import orchestrator.workflow.report.EvidenceFile;
import orchestrator.workflow.report.Reports;

/** One issue under its claim: its view of GitHub, its pinned state as it is being changed, and the mechanisms. */
public final class Pass {
    private final Project project;
    private final int number;
    private final Turn turn;
    private final PinnedState state;
    private final boolean corrupt;
    private final boolean closeIsOlder;
    private final Parks parks = new Parks(this);
    private final View view;
    private Optional<Run> finishedRun = Optional.empty();
    private boolean lookedAgain;

    /** The issue was deleted or transferred. */
    public static final class Gone extends RuntimeException {
        Gone() {
            super("the issue is gone", null, false, false);
        }
    }

    Pass(Project project, int number, Turn turn) {
        this.project = project;
        this.number = number;
        this.turn = turn;
        view = new View(project, number);
        var parsed = PinnedComment.stateOf(view.pinned());
        corrupt = parsed.isEmpty();
        state = parsed.orElseGet(PinnedState::new);
        closeIsOlder = turn.sawClosed() && !state.has(Late.FROZEN);
        view.expect(state.get(Keys.PULL));
    }

    /** Another issue of the repository, to look at. Writing to it takes {@link #commitTo}. */
    public Pass other(int issue) {
        return new Pass(project, issue, turn);
    }

    /** For effects: decides and commits a step of another issue, under that issue's claim. */
    public void commitTo(int issue, Function<Pass, Step> decision) {
        project.claims().holding(issue, () -> {
            try {
                var other = other(issue);
                if (!other.corrupt && !(other.held() && other.owesEffects())) {
                    var outbox = new Outbox(other);
                    outbox.drain();
                    outbox.commit(decision.apply(other));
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
    void rereadAfterEffects() {
        reread(Optional.of(issue()).filter(known -> justLooked()), Optional.empty());
    }

    boolean justLooked() {
        return lookedAgain && view.fresh();
    }

    private void reread(Optional<Issue> knownIssue, Optional<List<Comment>> knownThread) {
        lookedAgain = false;
        view.reread(state.get(Keys.PULL), knownIssue, knownThread);
    }

    /** For effects that must not happen on an issue that was paused, closed or relabelled since the commit. */
    public void lookAgain() {
        lookAgain(Optional.empty());
    }

    /** The same for one that no comment can hold back. Only a late cycle's close may be told in a comment. */
    public void lookAgainAtIssue() {
        lookAgain(Optional.of(thread(number)).filter(known -> view.fresh() && !state.has(Late.IDENTITY)));
    }

    private void lookAgain(Optional<List<Comment>> knownThread) {
        if (state.is(Late.CANCELLED)) {
            throw new Effect.Overtaken("the late cycle was cancelled");
        }
        if (!view.readSinceWrite()) {
            var label = label();
            reread(Optional.empty(), knownThread);
            // A close cancels a late cycle for good, so there it must be seen after the last effect too.
            lookedAgain = !state.has(Late.IDENTITY);
            if (held()) {
                throw new Superseded("the issue was paused");
            }
            if (!issue().open() || !label().equals(label) || closedOnItsCycle()) {
                throw new Effect.Overtaken("the issue was closed or relabelled");
            }
        }
    }

    // What GitHub says

    public View view() {
        return view;
    }

    public int number() {
        return number;
    }

    public Issue issue() {
        return view.issue();
    }

    public Optional<Label> label() {
        return Label.of(issue().labels());
    }

    public boolean wears(Label... labels) {
        return label().filter(List.of(labels)::contains).isPresent();
    }

    /** Whether the issue was seen closed while it held a candidate, even if it is open again by now. */
    public boolean closedOnItsCycle() {
        return Closes.seen(this, turn.sawClosed() && !closeIsOlder && state.has(Late.FROZEN));
    }

    public boolean held() {
        return LabelLook.held(issue().labels());
    }

    /** The comments on the issue or on a pull request, oldest first. */
    public List<Comment> thread(int on) {
        return view.thread(on);
    }

    /** Our comment there that carries the marker. The account alone is not enough: it may be a person's too. */
    public Optional<Comment> said(int on, String marker) {
        return thread(on).stream()
                .filter(comment -> project.github().wrote(comment.author())
                        && comment.body().contains(marker)
                        && !PinnedCodec.isPinned(comment.body()))
                .findFirst();
    }

    /** The issue's recorded pull request. */
    public Optional<PullRequest> findPull() {
        return state.get(Keys.PULL).map(this::pull);
    }

    /** For stages that only run with one. */
    public PullRequest pull() {
        return findPull().orElseThrow();
    }

    public PullRequest pull(int pullNumber) {
        return view.pull(pullNumber, state.get(Keys.PUSHED_OVER));
    }

    /** The tip of the base branch as GitHub names it. The clone may not have it yet. */
    public String baseTip() {
        return view.baseTip();
    }

    // The state, and who we are

    public PinnedState state() {
        return state;
    }

    public boolean hasPinnedComment() {
        return view.pinned().isPresent();
    }

    /** Whether a step of this issue is under way, or was left half done. */
    public boolean owesEffects() {
        return new Outbox(this).owes();
    }

    public boolean corrupt() {
        return corrupt;
    }

    /** The run whose outcome this step deals with. */
    public Optional<Run> finishedRun() {
        return finishedRun;
    }

    public Project project() {
        return project;
    }

    public Turn turn() {
        return turn;
    }

    public <T> T setting(Setting<T> setting) {
        return project.target().settings().get(setting);
    }

    public Instant now() {
        return project.services().clock().instant();
    }

    public String branch() {
        return project.git().names().branch(number, state.get(Keys.BRANCH), state.has(Keys.PULL));
    }

    public History history() {
        return project.git().history();
    }

    public void emit(Event event) {
        project.services().events().emit(origin(), event);
    }

    public Events.Origin origin() {
        return new Events.Origin(
                project.target().slug(), number, label().map(Label::stage).orElse(null));
    }

    public Event.PullFacts facts(String head) {
        return new Event.PullFacts(
                state.count(Keys.PULL),
                head,
                state.count(Keys.REVIEW_ROUND),
                state.count(Keys.RETRIES),
                state.count(Keys.CONFLICT_ROUND));
    }

    // The mechanisms

    public Conversation conversation() {
        return new Conversation(this);
    }

    public Parks parks() {
        return parks;
    }

    public Quoting quoting() {
        return new Quoting(project.services().configuration().secrets());
    }

    public Checkouts checkouts() {
        return new Checkouts(this);
    }

    public Developer developer() {
        return new Developer(this);
    }

    public Publisher publisher() {
        return new Publisher(this);
    }

    public Reports reports() {
        return new Reports(this);
    }

    public EvidenceFile evidence() {
        return new EvidenceFile(this);
    }

    public Prompts prompts() {
        return new Prompts(this);
    }

    /** For effects: a comment of ours that has landed. */
    public void noteComment(int on, Comment comment) {
        view.noteComment(on, comment);
        state.noteOwnComment(comment.id());
    }

    public void noteWrite() {
        view.noteWrite();
    }

    void noteRun(Optional<Run> run) {
        finishedRun = run;
    }

    @Override
    public String toString() {
        return project.target().slug() + "#" + number;
    }
}
