package orchestrator.workflow;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import orchestrator.config.Setting;
import orchestrator.event.Event;
import orchestrator.event.Events;
import orchestrator.git.History;
import orchestrator.github.Comment;
import orchestrator.github.Issue;
import orchestrator.github.PullRequest;
import orchestrator.github.Review;
import orchestrator.process.Unavailable;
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
import org.jspecify.annotations.Nullable;

/**
 * One issue under its claim: what GitHub says of it, its pinned state as the pass is changing it, and the mechanisms
 * that stages work through.
 */
public final class Pass {
    private final Project project;
    private final int number;
    private final Turn turn;
    private final PinnedState state;
    private final boolean corrupt;
    private final boolean closeIsOlder;
    private final Parks parks = new Parks(this);
    private Reading reading;
    private Optional<Comment> pinned;
    private Optional<Run> finishedRun = Optional.empty();
    private @Nullable Conversation conversation;
    private boolean readSinceWrite;
    private boolean lookedAgain;
    private boolean reread;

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
        reading = new Reading(project, number, Optional.empty());
        pinned = findPinned();
        var parsed = PinnedComment.stateOf(pinned);
        corrupt = parsed.isEmpty();
        state = parsed.orElseGet(PinnedState::new);
        closeIsOlder = turn.sawClosed() && !state.has(Late.FROZEN);
        reading.expect(label(), state.get(Keys.PULL));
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
        reread(Optional.empty());
    }

    /** The same, except for the issue itself where one of the effects has only just looked at it. */
    void rereadAfterEffects() {
        reread(Optional.of(issue()).filter(known -> lookedAgain && fresh()));
    }

    private void reread(Optional<Issue> known) {
        var label = label();
        reading = new Reading(project, number, known);
        lookedAgain = false;
        conversation = null;
        readSinceWrite = true;
        reread = true;
        reading.expect(label, state.get(Keys.PULL));
        if (label.filter(stage -> stage != Label.IN_REVIEW && !stage.ended()).isPresent()) {
            // A pass that is under way nearly always needs the base next, and asking costs no quota.
            reading.baseTip.start();
        }
        if (!findPinned().map(Comment::body).equals(pinned.map(Comment::body))) {
            throw new Superseded("the pinned comment changed");
        }
    }

    /** For effects that must not happen on an issue that was paused, closed or relabelled since the commit. */
    public void lookAgain() {
        if (state.is(Late.CANCELLED)) {
            throw new Effect.Overtaken("the late cycle was cancelled");
        }
        if (!readSinceWrite) {
            var label = label();
            reread();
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

    public int number() {
        return number;
    }

    public Issue issue() {
        return reading.issue.get().orElseThrow(Gone::new);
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
        return threadOf(on).get();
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
        var read = reading.pull(pullNumber).pull();
        if (read.get().open()
                && !read.get().fork()
                && state.holds(Keys.PUSHED_OVER, read.get().head())) {
            // GitHub moves a pull request's head a moment after its branch.
            read.update(
                    pull -> project.github().tip(pull.branch()).map(pull::at).orElse(pull));
        }
        return read.get();
    }

    public List<Comment> inlineComments() {
        return reading.pull(pull().number()).inline().get();
    }

    public List<Review> reviews() {
        return reading.pull(pull().number()).reviews().get();
    }

    /** The tip of the base branch as GitHub names it. The clone may not have it yet. */
    public String baseTip() {
        return reading.baseTip
                .get()
                .orElseThrow(() -> new Unavailable("the base branch '%s' does not exist in %s"
                        .formatted(
                                project.target().baseBranch(), project.target().slug())));
    }

    // The state, and who we are

    public PinnedState state() {
        return state;
    }

    public boolean hasPinnedComment() {
        return pinned.isPresent();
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
        if (conversation == null) {
            conversation = new Conversation(this);
        }
        return conversation;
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

    // For effects, which keep the reading true to what they wrote

    public void noteComment(int on, Comment comment) {
        threadOf(on)
                .update(thread -> thread.stream().anyMatch(old -> old.id() == comment.id())
                        ? thread
                        : Stream.concat(thread.stream(), Stream.of(comment)).toList());
        state.noteOwnComment(comment.id());
        noteWrite();
        conversation = null;
    }

    public void rereadThread() {
        reading.thread.update(old -> project.github().comments(number));
        conversation = null;
    }

    public void noteWrite() {
        readSinceWrite = false;
    }

    public void noteLabels(List<String> labels) {
        reading.issue.update(issue -> issue.map(old -> old.withLabels(labels)));
    }

    public void notePull(int pullNumber, UnaryOperator<PullRequest> change) {
        reading.pull(pullNumber).pull().update(change);
    }

    Optional<Comment> pinned() {
        return pinned;
    }

    void notePinned(Comment written) {
        pinned = Optional.of(written);
        noteWrite();
    }

    void noteRun(Optional<Run> run) {
        finishedRun = run;
    }

    /** A pass's first reading is taken in two rounds, so no write may rest on it. */
    boolean fresh() {
        return reread && reading.fresh();
    }

    private Later<List<Comment>> threadOf(int on) {
        return on == number ? reading.thread : reading.pull(on).thread();
    }

    private Optional<Comment> findPinned() {
        return PinnedComment.find(project.github(), thread(issue().number()));
    }

    @Override
    public String toString() {
        return project.target().slug() + "#" + number;
    }
}
