package orchestrator.stage.planning;

import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import orchestrator.github.Issue;
import orchestrator.github.PullRequest;
import orchestrator.state.Family;
import orchestrator.state.Keys;
import orchestrator.state.Label;
import orchestrator.state.Markers;
import orchestrator.state.Park;
import orchestrator.state.late.Late;
import orchestrator.state.late.LateCycle;
import orchestrator.text.Text;
import orchestrator.workflow.Children;
import orchestrator.workflow.Meter;
import orchestrator.workflow.Pass;
import orchestrator.workflow.Stage;
import orchestrator.workflow.Step;
import orchestrator.workflow.effect.CloseIssue;
import orchestrator.workflow.effect.FinishChild;
import orchestrator.workflow.effect.PostComment;
import orchestrator.workflow.effect.ProveOpen;
import orchestrator.workflow.effect.ReleaseChild;
import orchestrator.workflow.late.Leftovers;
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
    public Step next(Pass pass) {
        return Replanning.onDrift(pass)
                .orElseGet(() -> pass.state().list(Family.CHILDREN).isEmpty() ? childless(pass) : walk(pass));
    }

    /** Whether a child, or an issue above it, still waits for a sibling. An edit takes a child out of blocked early. */
    static boolean waitsForSiblings(Pass child) {
        return child.state()
                .get(Family.PARENT)
                // A parent is older than its children, so this ends.
                .filter(parent -> parent < child.number()
                        && child.project()
                                .github()
                                .issue(parent)
                                .filter(Issue::open)
                                .isPresent())
                .map(child::other)
                .filter(parent -> {
                    var siblings = new Children(parent);
                    int index = parent.state().list(Family.CHILDREN).indexOf(child.number());
                    boolean needsOne = !siblings.dependencies(index).isEmpty()
                            && !dependenciesDone(siblings, index, progress(parent, siblings.read()));
                    return needsOne || (index >= 0 && waitsForSiblings(parent));
                })
                .isPresent();
    }

    private static Step childless(Pass pass) {
        if (pass.wears(Label.BLOCKED) && pass.state().has(Family.PARENT)) {
            return Step.none().waitingFor("its parent, #" + pass.state().count(Family.PARENT));
        }
        return pass.parks()
                .parkOnce(
                        pass.wears(Label.BLOCKED) ? Park.BLOCKED_NO_CHILDREN : Park.UMBRELLA_NO_CHILDREN,
                        "This issue is labelled `%s`, but I have no children on record for it."
                                .formatted(pass.label().orElseThrow().wireName()),
                        "Reply here, and I will size it up again.");
    }

    private static Step walk(Pass pass) {
        var leftovers = new Leftovers(pass);
        if (leftovers.supersededPullRevived()) {
            LOG.warn("{}: the pull request that its split closed is in use again, so nothing moves", pass);
            return Step.none().waitingFor("its superseded pull request to be closed again");
        }
        var numbers = pass.state().list(Family.CHILDREN);
        var issues = new Children(pass).read();
        var progress = progress(pass, issues);
        if (progress.contains(Progress.REJECTED) || progress.contains(Progress.CLOSED)) {
            boolean rejected = progress.contains(Progress.REJECTED);
            int child = numbers.get(progress.indexOf(rejected ? Progress.REJECTED : Progress.CLOSED));
            return pass.parks()
                    .parkOnce(
                            rejected ? Park.CHILD_REJECTED : Park.CHILD_MANUALLY_CLOSED,
                            "Child #%d was %s, so I am releasing no further child."
                                    .formatted(child, rejected ? "rejected" : "closed without a merged pull request"),
                            "Reopen and relabel that child to try it again. " + Replanning.WAY_OUT)
                    .then(leftovers.settleThen(Step::none));
        }
        if (progress.contains(Progress.MERGED)) {
            return Step.none()
                    .then(new FinishChild(numbers.get(progress.indexOf(Progress.MERGED))))
                    .again();
        }
        if (progress.contains(Progress.UNDER_WAY)) {
            return release(pass, issues, progress);
        }
        pass.state().unpark();
        return leftovers.settleThen(() -> pass.wears(Label.UMBRELLA)
                ? close(pass)
                : ProveOpen.thenRetire(pass)
                        .pin(state -> state.clear(Family.SPLIT_ATTEMPT))
                        .moveTo(Label.READY));
    }

    private static Step release(Pass pass, List<Optional<Issue>> issues, List<Progress> progress) {
        var children = new Children(pass);
        var due = IntStream.range(0, issues.size())
                .filter(index -> dependenciesDone(children, index, progress))
                .mapToObj(issues::get)
                .flatMap(Optional::stream)
                .filter(child -> child.open() && Label.of(child.labels()).equals(Optional.of(Label.BLOCKED)))
                .map(child -> pass.other(child.number()))
                .filter(ReleaseChild::waitsForRelease)
                .toList();
        var doubt = due.isEmpty() ? Optional.<String>empty() : doubt(pass, due);
        if (doubt.isPresent()) {
            return pass.parks()
                    .parkOnce(
                            Park.LINEAGE_UNPROVED,
                            "I am releasing no child, because " + doubt.get() + ".",
                            "Restore it from its edit history, and I will carry on. " + Replanning.WAY_OUT);
        }
        pass.state().unpark();
        if (!due.isEmpty() && waitsForSiblings(pass)) {
            return Step.none().waitingFor("an issue that it depends on");
        }
        return due.stream()
                .map(child -> Step.none().then(new ReleaseChild(child.number())))
                .reduce(Step.none(), Step::then)
                .waitingFor("its children");
    }

    private static Optional<String> doubt(Pass pass, List<Pass> due) {
        var state = pass.state();
        if (state.damaged(Family.DEPENDENCIES)) {
            return Optional.of("their order in my pinned comment cannot be read");
        }
        if (state.list(Late.SPLIT_CHILDREN).equals(state.list(Family.CHILDREN))) {
            // A late split's own children answer to their snapshot instead.
            return due.stream()
                    .filter(Pass::corrupt)
                    .findFirst()
                    .map(child -> "the pinned comment of #" + child.number() + " cannot be read");
        }
        var lineage = new Lineage(pass);
        return lineage.doubt()
                .or(() -> due.stream()
                        .flatMap(child -> lineage.doubtOnRelease(child).stream())
                        .findFirst());
    }

    private static Step close(Pass pass) {
        var state = pass.state();
        var text = Text.paragraphs(
                ":white_check_mark: All children are done, so this issue is too.",
                new Meter(pass).receipt().orElse(""));
        var receipt = LateCycle.of(state)
                .filter(cycle -> cycle.publication().isPresent())
                .map(LateCycle::identity)
                .map(cycle -> Markers.of("umbrella-resolved:issue=%d:cycle=%d:generation=%d"
                        .formatted(pass.number(), cycle.cycleId(), cycle.generation())));
        boolean told = state.has(Keys.UMBRELLA_RESOLVED_AT)
                || receipt.flatMap(marker -> pass.said(pass.number(), marker)).isPresent();
        if (!told && receipt.isPresent()) {
            // The pull request that the split closed is read once more between this comment and the ending.
            return PostComment.once(pass, pass.number(), text, receipt.get()).again();
        }
        var now = pass.now();
        var resolved = ProveOpen.thenRetire(pass)
                .pin(later -> later.set(Keys.UMBRELLA_RESOLVED_AT, now))
                .then(told ? Step.none() : Step.none().say(text));
        // A poll would take our own close for a cancellation, so a cycle's retirement is written before it.
        return state.has(Late.IDENTITY)
                ? resolved.again()
                : resolved.then(new CloseIssue(true)).moveTo(Label.DONE);
    }

    private static boolean dependenciesDone(Children children, int index, List<Progress> progress) {
        return children.dependencies(index).stream()
                .allMatch(needed -> needed >= 0 && needed < progress.size() && progress.get(needed) == Progress.DONE);
    }

    private static List<Progress> progress(Pass parent, List<Optional<Issue>> children) {
        return children.stream()
                .map(child -> child.map(issue -> progress(parent, issue)).orElse(Progress.CLOSED))
                .toList();
    }

    /** A child that was closed on its way is judged by its pull request, or left to its own ending. */
    private static Progress progress(Pass parent, Issue child) {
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
            return FinishChild.due(closed) && !closed.owesEffects() ? Progress.MERGED : Progress.UNDER_WAY;
        }
        // An umbrella closes itself just before its label moves.
        return closed.state().has(Keys.UMBRELLA_RESOLVED_AT) || closed.owesEffects()
                ? Progress.UNDER_WAY
                : Progress.CLOSED;
    }
}
