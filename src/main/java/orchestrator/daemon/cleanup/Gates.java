package orchestrator.daemon.cleanup;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import orchestrator.engine.Branch;
import orchestrator.engine.PinnedComment;
import orchestrator.engine.Project;
import orchestrator.event.TerminalArtifactCleanup.Reason;
import orchestrator.git.Disposal;
import orchestrator.git.Worktree;
import orchestrator.github.PullRequest;
import orchestrator.state.Label;
import orchestrator.state.PinnedState;
import org.jspecify.annotations.Nullable;

/** Proves that deleting an issue's artifacts would lose nothing. Each gate throws Kept when it does not hold. */
final class Gates {
    private static final Duration QUIET = Duration.ofHours(1);

    private final Artifacts artifacts;
    private final Project project;
    private final Disposal disposal;

    Gates(Artifacts artifacts) {
        this.artifacts = artifacts;
        project = artifacts.project();
        disposal = artifacts.disposal();
    }

    /** The commit that each checkout was proved on. The caller holds the issue's claim. */
    Map<Worktree, String> prove() {
        var heads = Kept.onFailure(Reason.UNPROVEN, null, () -> {
            var pulls = endedPulls(finishedState());
            disposal.recover(artifacts.issue());
            var found = artifacts.checkouts().stream().collect(Collectors.toMap(checkout -> checkout, Worktree::head));
            requireCopies(pulls, found);
            artifacts.checkouts().forEach(this::requireSpotless);
            return found;
        });
        artifacts.checkouts().forEach(this::requireQuiet);
        artifacts.branches().forEach(this::requireUnused);
        return heads;
    }

    private PinnedState finishedState() {
        var issue = project.github()
                .issue(artifacts.issue())
                .filter(found -> !found.pullRequest())
                .orElseThrow(() -> unproven("GitHub has no such issue"));
        if (issue.open()) {
            throw unproven("the issue is open");
        }
        var labels = Label.leaving(issue.labels());
        if (labels.size() != 1 || Label.of(labels).filter(Label::ended).isEmpty()) {
            throw unproven("its workflow labels are " + labels + ", not done or rejected alone");
        }
        return PinnedComment.read(project.github(), artifacts.issue())
                .filter(state -> Branch.damagedPull(state).isEmpty())
                .orElseThrow(() -> unproven("its pinned state does not parse"));
    }

    private List<PullRequest> endedPulls(PinnedState state) {
        var pulls = Stream.concat(
                        artifacts.names().stream().flatMap(name -> project.github().pullsFrom(name).stream()),
                        Branch.of(state).pull().map(project.github()::pull).stream())
                .toList();
        for (var pull : pulls) {
            if (pull.open()) {
                throw unproven("pull request #" + pull.number() + " is open");
            }
        }
        return pulls;
    }

    private void requireCopies(List<PullRequest> pulls, Map<Worktree, String> heads) {
        for (var tips : List.of(artifacts.local(), artifacts.remote())) {
            tips.forEach((branch, tip) -> requireCopy(pulls, tip, branch));
        }
        heads.values().forEach(head -> requireCopy(pulls, head, null));
    }

    private void requireCopy(List<PullRequest> pulls, String commit, @Nullable String branch) {
        if (pulls.stream().noneMatch(pull -> pull.head().equals(commit))
                && !inBase(commit)
                && pulls.stream().noneMatch(pull -> inPull(pull, commit))) {
            throw new Kept(
                    Reason.UNPROVEN,
                    branch,
                    "commit " + commit + " is neither in the base nor in a pull request that has ended");
        }
    }

    private boolean inBase(String commit) {
        var base = project.target().baseBranch();
        var tip = project.github().tip(base).orElseThrow(() -> unproven("GitHub has no branch " + base));
        return project.git().history().contains(project.git().remote().obtain(base, tip), commit);
    }

    private boolean inPull(PullRequest pull, String commit) {
        var history = project.git().history();
        if (!history.has(pull.head())) {
            var borrowed = "refs/orchestrator/cleanup/" + project.github().id() + "-" + pull.number();
            project.git().remote().fetch("refs/pull/" + pull.number() + "/head", borrowed);
            project.git().deleteRef(borrowed);
        }
        return history.has(pull.head()) && history.contains(pull.head(), commit);
    }

    private void requireSpotless(Worktree checkout) {
        if (artifacts.names().stream().noneMatch(name -> disposal.isOn(checkout, name))) {
            throw unproven(checkout.path() + " is not on the issue's branch");
        }
        disposal.obstacle(checkout).ifPresent(obstacle -> {
            throw unproven(checkout.path() + " " + obstacle);
        });
    }

    private void requireQuiet(Worktree checkout) {
        var touched = Kept.onFailure(Reason.ACTIVITY_UNREADABLE, null, () -> disposal.touchedAt(checkout));
        if (touched.plus(QUIET).isAfter(project.services().clock().instant())) {
            throw new Kept(Reason.RECENT_ACTIVITY, null, checkout.path() + " was touched in the last hour");
        }
    }

    private void requireUnused(String branch) {
        if (Kept.onFailure(
                Reason.TIP_UNREADABLE, branch, () -> disposal.checkedOutBeyond(artifacts.checkouts(), branch))) {
            throw new Kept(Reason.BRANCH_CHECKED_OUT, branch, branch + " is checked out in another working tree");
        }
    }

    private static Kept unproven(String why) {
        return new Kept(Reason.UNPROVEN, null, why);
    }
}
