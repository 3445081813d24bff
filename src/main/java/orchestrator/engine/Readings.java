package orchestrator.engine;

import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import orchestrator.github.Checks;
import orchestrator.github.Comment;
import orchestrator.github.Issue;
import orchestrator.github.PullRequest;
import orchestrator.github.Refused;
import orchestrator.github.Review;
import orchestrator.process.Unavailable;
import orchestrator.state.Label;

/** What GitHub says of one issue during a pass: its latest reading, kept true to our own writes, and when to take another. */
public final class Readings {
    private final Project project;
    private final int number;
    private Reading reading;
    private Optional<Reading> ahead = Optional.empty();
    private Optional<Comment> pinned;
    private boolean firstReading = true;
    private boolean readSinceWrite;
    private boolean written;
    private boolean readsNext;
    private boolean issueKnown;
    private Optional<String> openedWith = Optional.empty();

    Readings(Project project, int number) {
        this.project = project;
        this.number = number;
        reading = new Reading(project, number);
        reading.issue.start();
        pinned = findPinned();
    }

    Issue issue() {
        return reading.issue.get().orElseThrow(Pass.Gone::new);
    }

    List<Comment> thread(int on) {
        return threadOf(on).get();
    }

    public Optional<Comment> pinned() {
        return pinned;
    }

    /** GitHub moves a pull request's head a moment after its branch, so one that we have pushed over is checked. */
    PullRequest pull(int pullNumber, Optional<String> pushedOver) {
        var read = reading.pull(pullNumber).pull();
        if (read.get().open()
                && !read.get().fork()
                && pushedOver.equals(Optional.of(read.get().head()))) {
            read.update(
                    pull -> project.github().tip(pull.branch()).map(pull::at).orElse(pull));
        }
        return read.get();
    }

    List<Comment> inlineComments(PullRequest pull) {
        return pull.hasInlineComments() ? reading.pull(pull.number()).inline().get() : List.of();
    }

    List<Review> reviews(PullRequest pull) {
        return reading.pull(pull.number()).reviews().get();
    }

    Checks.Reading checks(String commit) {
        return reading.checks(commit).get();
    }

    String baseTip() {
        var target = project.target();
        return reading.baseTip
                .get()
                .orElseThrow(() -> new Unavailable(
                        "the base branch '%s' does not exist in %s".formatted(target.baseBranch(), target.slug())));
    }

    /** Starts the readings that the issue's stage is sure to ask for. */
    public void expect(Optional<Integer> pullNumber) {
        reading.expect(Label.of(issue().labels()), pullNumber);
    }

    /** Reads again all but what is known. Throws Superseded when the pinned comment is no longer as we last saw it. */
    void reread(Optional<Integer> pullNumber, Optional<Issue> knownIssue, Optional<List<Comment>> knownThread) {
        var label = Label.of(issue().labels());
        reading = ahead.filter(Reading::fresh).orElseGet(() -> new Reading(project, number));
        knownIssue.map(Optional::of).ifPresent(reading.issue::know);
        knownThread.ifPresent(reading.thread::know);
        reading.issue.start();
        begin(reading, label, pullNumber);
        ahead = Optional.empty();
        firstReading = false;
        readSinceWrite = true;
        issueKnown = false;
        if (knownThread.isEmpty() && !findPinned().map(Comment::body).equals(pinned.map(Comment::body))) {
            throw new Superseded("the pinned comment changed");
        }
    }

    /**
     * While the last label of a step comes off, begins the reading that follows the step. The issue itself is left out,
     * since it would show either label: it was read a moment ago, and the answer to the removal has its labels.
     */
    void readAhead(Label label, Branch branch) {
        if (!readsNext || !fresh()) {
            return;
        }
        var next = new Reading(project, number);
        begin(next, Optional.of(label), branch.pull());
        if (label == Label.IN_REVIEW) {
            // Where a head has no checks, the one before it tells whether any are to come.
            var earlier =
                    branch.pushedOver().filter(any -> !project.github().checks().everSeen());
            Stream.concat(branch.pushed().stream(), earlier.stream())
                    .forEach(head -> next.checks(head).start());
        }
        ahead = Optional.of(next);
        issueKnown = true;
    }

    /** Says whether a reading follows the effect that is about to be performed, with no other write between them. */
    void readsNext(boolean follows) {
        readsNext = follows;
    }

    /** Where nothing had to be written, an effect that looks again may rest on the reading that decided on it. */
    void beforeEffects() {
        written = true;
        readSinceWrite &= fresh();
    }

    void lookedAtIssue() {
        issueKnown = true;
    }

    /** Whether the step's effects leave no need to read the issue itself again. */
    boolean knowsIssue() {
        return issueKnown && fresh();
    }

    /** Whether a write may rest on it. A pass's first reading never may, since it is taken in two rounds. */
    boolean fresh() {
        return !firstReading && reading.fresh();
    }

    boolean readSinceWrite() {
        return readSinceWrite;
    }

    // For effects

    public void rereadThread() {
        reading.thread.update(old -> project.github().comments(number));
    }

    /** Whether this pass has written anything yet. */
    public boolean written() {
        return written;
    }

    public void noteWrite() {
        written = true;
        readSinceWrite = false;
        ahead = Optional.empty();
    }

    public void noteLabels(List<String> labels) {
        reading.issue.update(issue -> issue.map(old -> old.withLabels(labels)));
    }

    public void noteOpened(String description) {
        openedWith = Optional.of(description);
    }

    /** The description of a pull request that this pass has just opened, which saves reading it. It is given once. */
    public Optional<String> takeOpened() {
        var description = openedWith;
        openedWith = Optional.empty();
        return description;
    }

    public void notePull(int pullNumber, UnaryOperator<PullRequest> change) {
        reading.pull(pullNumber).pull().update(change);
    }

    void noteComment(int on, Comment comment) {
        threadOf(on)
                .update(thread -> thread.stream().anyMatch(old -> old.id() == comment.id())
                        ? thread
                        : Stream.concat(thread.stream(), Stream.of(comment)).toList());
        noteWrite();
    }

    void notePinned(Comment written) {
        pinned = Optional.of(written);
        noteWrite();
    }

    private static void begin(Reading next, Optional<Label> label, Optional<Integer> pullNumber) {
        next.thread.start();
        next.expect(label, pullNumber);
        if (label.filter(stage -> stage != Label.IN_REVIEW && !stage.ended()).isPresent()) {
            // A pass that is under way nearly always needs the base next, and asking costs no quota.
            next.baseTip.start();
        }
    }

    private Later<List<Comment>> threadOf(int on) {
        return on == number ? reading.thread : reading.pull(on).thread();
    }

    private Optional<Comment> findPinned() {
        try {
            return PinnedComment.find(project.github(), thread(number));
        } catch (Refused e) {
            throw reading.issue.get().isEmpty() ? new Pass.Gone() : e;
        }
    }
}
