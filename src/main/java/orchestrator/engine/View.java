package orchestrator.engine;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import orchestrator.agent.UsageLimit;
import orchestrator.config.Backend;
import orchestrator.config.Configuration;
import orchestrator.config.Setting;
import orchestrator.config.Target;
import orchestrator.github.Checks;
import orchestrator.github.Comment;
import orchestrator.github.GitHubReader;
import orchestrator.github.Issue;
import orchestrator.github.PullRequest;
import orchestrator.github.Review;
import orchestrator.state.Change;
import orchestrator.state.HasState;
import orchestrator.state.Label;
import orchestrator.state.LabelLook;
import orchestrator.state.Park;
import orchestrator.state.PinnedCodec;
import orchestrator.state.PinnedState;

/** One issue as a stage sees it. Nothing that can be reached from here writes to GitHub or changes the state. */
public final class View implements HasState {
    /** A run that has ended, as far as the packages below the runs need to know it. */
    public interface FinishedRun {
        /** The pull request's head, if the checkout had it when the run began; otherwise empty. */
        String builtOn();

        /** What the sandbox kept from it. An agent that could not do its work may not know why, or may not say. */
        String refusals();
    }

    private final Pass pass;
    private final PinnedState state;
    private final Optional<FinishedRun> finishedRun;
    private final boolean retrying;

    View(Pass pass, PinnedState state, Optional<FinishedRun> finishedRun, boolean retrying) {
        this.pass = pass;
        this.state = state;
        this.finishedRun = finishedRun;
        this.retrying = retrying;
    }

    // The state, and views of what it would be

    @Override
    public PinnedState state() {
        return state;
    }

    /** With no park named, whether it is parked at all. */
    public boolean parked(Park... parks) {
        return Parking.of(this).is(parks);
    }

    public View with(Change change) {
        return new View(pass, change.apply(state), finishedRun, retrying);
    }

    /** The issue as the step's commit leaves it, before any effect. */
    public View after(Step step) {
        return with(step.change());
    }

    /** The first step, and then whatever is decided on the state that it leaves. */
    public Step after(Step first, Function<View, Step> decision) {
        return first.then(decision.apply(after(first)));
    }

    public Step after(Change first, Function<View, Step> decision) {
        return after(Step.of(first), decision);
    }

    /** The view in which a run is judged. */
    public View judging(FinishedRun run) {
        return new View(pass, state, Optional.of(run), retrying);
    }

    public Optional<FinishedRun> finishedRun() {
        return finishedRun;
    }

    /** The view in which a park is tried again with no word from anyone: as if it were lifted. */
    public View forRetry() {
        return new View(pass, Parking.lifted().apply(state), finishedRun, true);
    }

    public boolean retrying() {
        return retrying;
    }

    /** The state as the pass found it; empty when the pinned comment does not parse. */
    public Optional<PinnedState> found() {
        return pass.found();
    }

    public Optional<Long> pinnedCommentId() {
        return pass.readings().pinned().map(Comment::id);
    }

    public boolean hasPinnedComment() {
        return pass.readings().pinned().isPresent();
    }

    /** Whether a step of this issue is under way, or was left half done. */
    public boolean hasOutbox() {
        return Outbox.isIn(state);
    }

    // What GitHub says

    public int number() {
        return pass.number();
    }

    public Issue issue() {
        return pass.readings().issue();
    }

    public Optional<Label> label() {
        return Label.of(issue().labels());
    }

    public boolean wears(Label... labels) {
        return label().filter(List.of(labels)::contains).isPresent();
    }

    /** The workflow labels that we have put on, oldest first. */
    public List<Label> stagesWeApplied() {
        return github().labelsWeApplied(number()).stream()
                .flatMap(name -> Label.of(List.of(name)).stream())
                .toList();
    }

    /** Whether a person has put on `paused` or `backlog`. */
    public boolean paused() {
        return LabelLook.paused(issue().labels());
    }

    /** The comments on the issue or on a pull request, oldest first. */
    public List<Comment> thread(int on) {
        return pass.readings().thread(on);
    }

    /** Our comment there that carries the marker. The account alone is not enough: it may be a person's too. */
    public Optional<Comment> said(int on, String marker) {
        return thread(on).stream()
                .filter(comment -> github().wrote(comment.author())
                        && comment.body().contains(marker)
                        && !PinnedCodec.isPinned(comment.body()))
                .findFirst();
    }

    /** The issue's recorded pull request. */
    public Optional<PullRequest> findPull() {
        return Branch.of(this).pull().map(this::pull);
    }

    public Optional<PullRequest> openPull() {
        return findPull().filter(PullRequest::open);
    }

    /** For stages that only run with one. */
    public PullRequest pull() {
        return findPull().orElseThrow();
    }

    public PullRequest pull(int number) {
        return pass.readings().pull(number, Branch.of(this).pushedOver());
    }

    public List<Comment> inlineComments() {
        return pass.readings().inlineComments(pull());
    }

    public List<Review> reviews() {
        return pass.readings().reviews(pull());
    }

    public Checks.Reading checks(String commit) {
        return pass.readings().checks(commit);
    }

    /** The tip of the base branch as GitHub names it. The clone may not have it yet. */
    public String baseTip() {
        return pass.readings().baseTip();
    }

    /** Another issue of the repository. */
    public View other(int issue) {
        return pass.other(issue).view();
    }

    /** For questions that are asked anew each time. */
    public GitHubReader github() {
        return pass.github();
    }

    public Checkouts git() {
        return new Checkouts(this, pass.git());
    }

    // What this host knows

    public <T> Optional<T> spooled(Spool.Item item, Class<T> type) {
        return pass.project().spool().get(number(), item, type);
    }

    /** What keeps the CLI from taking a run now. */
    public Optional<UsageLimit> usageLimit(Backend cli) {
        return pass.project().services().limits().of(cli).filter(limit -> limit.stands(now()));
    }

    // The settings and the moment

    public Target target() {
        return pass.project().target();
    }

    public Configuration configuration() {
        return pass.project().services().configuration();
    }

    public <T> T setting(Setting<T> setting) {
        return target().settings().get(setting);
    }

    public String mentions() {
        return target().settings().mentions();
    }

    public Quoting quoting() {
        return new Quoting(configuration().secrets());
    }

    public Instant now() {
        return pass.project().services().clock().instant();
    }

    /** Whether a listing had shown the issue closed before this pass began. */
    public boolean closedBeforeThePass() {
        return pass.closedBefore();
    }

    public Occasion occasion() {
        return pass.turn();
    }

    @Override
    public String toString() {
        return pass.toString();
    }
}
