package orchestrator.stage.planning;

import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import orchestrator.config.Setting;
import orchestrator.engine.CloseIssue;
import orchestrator.engine.Parking;
import orchestrator.engine.PostComment;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.github.Issue;
import orchestrator.github.PullRequest;
import orchestrator.run.Run;
import orchestrator.run.Spending;
import orchestrator.sizegate.Cycle;
import orchestrator.sizegate.GateState;
import orchestrator.sizegate.Leftovers;
import orchestrator.sizegate.ProveOpen;
import orchestrator.split.Descent;
import orchestrator.split.Family;
import orchestrator.split.SplitLedger;
import orchestrator.stage.Stage;
import orchestrator.state.Label;
import orchestrator.state.Markers;
import orchestrator.state.Park;
import orchestrator.text.Text;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Blocked and umbrella: a parent releases its children in dependency order, and moves on when they are all done. */
public final class Waiting implements Stage {
    private static final Logger LOG = LoggerFactory.getLogger(Waiting.class);

    /** What a parent makes of a child. */
    private enum Progress {
        UNDER_WAY,
        /** Its pull request is merged, and nothing but its parent would label it done. */
        MERGED,
        DONE,
        REJECTED,
        CLOSED
    }

    @Override
    public Step next(View view) {
        var family = Family.of(view);
        if (family.children().isEmpty()) {
            return Replanning.onDrift(view).orElseGet(() -> childless(view));
        }
        return (family.shortOfChildren() ? Replanning.onDrift(view) : new Rethinking(view).ifAsked())
                .orElseGet(() -> walk(view));
    }

    @Override
    public Step after(Run run, View view) {
        return new Decomposing().after(run, view);
    }

    /** Whether a child, or an issue above it, still waits for a sibling. An edit takes a child out of blocked early. */
    static boolean waitsForSiblings(View child) {
        return Descent.of(child)
                .parent()
                // A parent is older than its children, so this ends.
                .filter(parent -> parent < child.number()
                        && child.github().issue(parent).filter(Issue::open).isPresent())
                .map(child::other)
                .filter(parent -> {
                    var siblings = Family.of(parent);
                    int index = siblings.children().indexOf(child.number());
                    boolean needsOne = !siblings.needs(index).isEmpty()
                            && !dependenciesDone(siblings, index, progress(parent, siblings.read(parent)));
                    return needsOne || (index >= 0 && waitsForSiblings(parent));
                })
                .isPresent();
    }

    private static Step childless(View view) {
        if (view.wears(Label.BLOCKED) && Descent.of(view).parent().isPresent()) {
            return Step.none();
        }
        return Step.parkOnce(
                view.wears(Label.BLOCKED) ? Park.BLOCKED_NO_CHILDREN : Park.UMBRELLA_NO_CHILDREN,
                "This issue is labelled `%s`, but I have no sub-issues on record for it."
                        .formatted(view.label().orElseThrow().wireName()),
                "Reply here, and I will plan it again.");
    }

    private static Step walk(View view) {
        var leftovers = new Leftovers(view);
        if (leftovers.supersededPullRevived()) {
            LOG.warn("{}: the pull request that its split closed is in use again, so nothing moves", view);
            return Step.none().waitingFor("the pull request that its split replaced to be closed again");
        }
        var numbers = Family.of(view).children();
        var issues = Family.of(view).read(view);
        var progress = progress(view, issues);
        if (progress.contains(Progress.REJECTED) || progress.contains(Progress.CLOSED)) {
            boolean rejected = progress.contains(Progress.REJECTED);
            int child = numbers.get(progress.indexOf(rejected ? Progress.REJECTED : Progress.CLOSED));
            return Step.parkOnce(
                            rejected ? Park.CHILD_REJECTED : Park.CHILD_MANUALLY_CLOSED,
                            "Sub-issue #%d was %s, so I am starting no further one."
                                    .formatted(child, rejected ? "rejected" : "closed without a merged pull request"),
                            "Reopen and relabel it to try it again. " + Replanning.WAY_OUT)
                    .then(leftovers.clearThen(cleared -> Step.none()));
        }
        if (progress.contains(Progress.MERGED)) {
            return Step.none()
                    .then(new FinishChild(numbers.get(progress.indexOf(Progress.MERGED))))
                    .continueNow();
        }
        if (progress.contains(Progress.UNDER_WAY)) {
            return release(view, issues, progress);
        }
        return Step.of(Parking.lifted())
                .then(leftovers.clearThen(cleared -> view.wears(Label.UMBRELLA)
                        ? close(cleared)
                        : ProveOpen.thenRetire(cleared)
                                .onceLanded(Family.attemptOver())
                                .moveTo(Label.READY)));
    }

    private static Step release(View view, List<Optional<Issue>> issues, List<Progress> progress) {
        var children = Family.of(view);
        var due = IntStream.range(0, issues.size())
                .filter(index -> dependenciesDone(children, index, progress))
                .mapToObj(issues::get)
                .flatMap(Optional::stream)
                .filter(child -> child.open() && Label.of(child.labels()).equals(Optional.of(Label.BLOCKED)))
                .map(child -> view.other(child.number()))
                .filter(ReleaseChild::waitsForRelease)
                .toList();
        var doubt = due.isEmpty() ? Optional.<String>empty() : doubt(view, due);
        if (doubt.isPresent()) {
            return Step.parkOnce(
                    Park.LINEAGE_UNPROVED,
                    "I am starting no sub-issue, because " + doubt.get() + ".",
                    "Restore it from its edit history, and I will carry on. " + Replanning.WAY_OUT);
        }

        var goingOn = Step.of(Parking.lifted().onlyIf(!Rethinking.plannerWaits(view)));
        if (!due.isEmpty() && waitsForSiblings(view)) {
            return goingOn.waitingFor("an issue that it depends on");
        }
        return due.stream()
                .map(child -> Step.none().then(new ReleaseChild(child.number())))
                .reduce(goingOn, Step::then)
                .waitingFor("its sub-issues");
    }

    private static Optional<String> doubt(View view, List<View> due) {

        if (Family.of(view).order().isEmpty()) {
            return Optional.of("their order in my pinned comment cannot be read");
        }
        if (SplitLedger.of(view).children().equals(Family.of(view).children())) {
            // The size gate's own children answer to their snapshot instead.
            return due.stream()
                    .filter(child -> child.found().isEmpty())
                    .findFirst()
                    .map(child -> "the pinned comment of #" + child.number() + " cannot be read");
        }
        var lineage = new Lineage(view);
        return lineage.doubt()
                .or(() -> due.stream()
                        .flatMap(child -> lineage.doubtOnRelease(child).stream())
                        .findFirst());
    }

    private static Step close(View view) {

        var text = Text.paragraphs(
                ":white_check_mark: All children are done, so this issue is too.",
                Spending.of(view).receipt().orElse(""));
        var receipt = Cycle.of(view)
                .filter(cycle -> cycle.publication().isPresent())
                .map(Cycle::identity)
                .map(cycle -> Markers.of("umbrella-resolved:issue=%d:cycle=%d:generation=%d"
                        .formatted(view.number(), cycle.cycleId(), cycle.generation())));
        boolean told = !view.setting(Setting.PROGRESS_COMMENTS)
                || Family.of(view).resolved()
                || receipt.flatMap(marker -> view.said(view.number(), marker)).isPresent();
        if (!told && receipt.isPresent()) {
            // The pull request that the split closed is read once more between this comment and the ending.
            return PostComment.once(view, view.number(), text, receipt.get()).continueNow();
        }

        var resolved = ProveOpen.thenRetire(view)
                .onceLanded(Family.resolvedAt(Optional.of(view.now())))
                .then(told ? Step.none() : Step.none().say(text))
                .note("All its sub-issues are done.");
        // A poll would take our own close for a cancellation, so a cycle's retirement is written before it.
        return GateState.of(view).hasCycle()
                ? resolved.continueNow()
                : resolved.then(new CloseIssue(true)).moveTo(Label.DONE);
    }

    private static boolean dependenciesDone(Family children, int index, List<Progress> progress) {
        return children.needs(index).stream()
                .allMatch(needed -> needed >= 0 && needed < progress.size() && progress.get(needed) == Progress.DONE);
    }

    private static List<Progress> progress(View parent, List<Optional<Issue>> children) {
        return children.stream()
                .map(child -> child.map(issue -> progress(parent, issue)).orElse(Progress.CLOSED))
                .toList();
    }

    /** A child that was closed on its way is judged by its pull request, or left to its own ending. */
    private static Progress progress(View parent, Issue child) {
        var label = Label.of(child.labels());
        if (label.filter(Label::ended).isPresent()) {
            return label.get() == Label.DONE ? Progress.DONE : Progress.REJECTED;
        }
        if (child.open() || label.equals(Optional.of(Label.IN_REVIEW))) {
            return Progress.UNDER_WAY;
        }
        var closed = parent.other(child.number());
        if (closed.findPull()
                .filter(pull -> pull.state() == PullRequest.State.MERGED)
                .isPresent()) {
            return FinishChild.due(closed) && !closed.hasOutbox() ? Progress.MERGED : Progress.UNDER_WAY;
        }
        // An umbrella closes itself just before its label moves.
        return Family.of(closed).resolved() || closed.hasOutbox() ? Progress.UNDER_WAY : Progress.CLOSED;
    }
}
