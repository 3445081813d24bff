package orchestrator.workflow;

import java.util.Optional;
import orchestrator.git.FormerBases;
import orchestrator.git.GitFailure;
import orchestrator.git.Worktree;
import orchestrator.github.PullRequest;
import orchestrator.process.Unavailable;
import orchestrator.state.Keys;
import orchestrator.state.Label;

/** The worktrees: made when they are needed, and mended when they are lost or half made. */
public record Checkouts(Pass pass) {
    /** The last head that the checkout took from the remote. Whoever pushed it may take it back. */
    private static final String FOLLOWED = "followed";

    /** How the checkout stands against the pull request's head. */
    public enum Position {
        LEVEL,
        AHEAD,
        BEHIND,
        DIVERGED
    }

    /** The worktree, which may not exist. */
    public Worktree worktree() {
        return pass.project().git().worktree(pass.number(), pass.branch());
    }

    public Worktree of(Task task) {
        return task == Task.DECOMPOSE ? pass.project().git().scratchWorktree(pass.number()) : worktree();
    }

    /** The worktree, restored if need be: from where it last stood, else the remote branch, else the base. */
    public Worktree open() {
        var worktree = worktree();
        if (worktree.exists()) {
            worktree.mend();
        } else {
            restore(worktree);
        }
        worktree.submodules().follow();
        return worktree;
    }

    /** The tip of the base branch, fetched. */
    public String base() {
        var tip = pass.project().git().remote().obtain(pass.project().target().baseBranch(), pass.baseTip());
        new FormerBases(pass.project().git()).saw(tip);
        return tip;
    }

    /** The pull request's head, fetched. */
    public String pullHead() {
        var head = pass.pull().head();
        if (!pass.project().git().remote().obtain(pass.branch(), head).equals(head)) {
            throw new Unavailable("the branch moved while it was being read");
        }
        return head;
    }

    /**
     * Starts the pass over unless the pull request is still as it was read. What moved the base, or took the branch
     * away, may be its own merge, which a reading from just before does not show.
     */
    public void confirmPull() {
        var known = pass.pull();
        var now = pass.project().github().pull(known.number());
        if (!now.open() || !(now.head().equals(known.head()) || pass.state().holds(Keys.PUSHED_OVER, now.head()))) {
            throw new Superseded("the pull request was merged, closed or pushed to");
        }
    }

    /** The commit of the checkout, or of its branch, when the base lacks it. */
    public Optional<String> work() {
        var worktree = worktree();
        return (worktree.exists() ? Optional.of(open().head()) : worktree.lastHead())
                .filter(head -> !pass.history().contains(newestBase(), head));
    }

    public Position position() {
        return positionOf(open().head());
    }

    /** How a commit of the checkout stands against the pull request's head. */
    public Position positionOf(String local) {
        var remote = pullHead();
        if (local.equals(remote)) {
            return Position.LEVEL;
        }
        if (pass.history().contains(remote, local)
                || pass.state().holds(Keys.PUSHED, local)
                || pass.state().holds(Keys.PUSHED_OVER, local)
                || worktree().note(FOLLOWED).equals(Optional.of(local))) {
            // All that the checkout has was on the remote once, so whatever is there now is newer.
            return Position.BEHIND;
        }
        return pass.history().contains(local, remote) ? Position.AHEAD : Position.DIVERGED;
    }

    /** Brings in what others pushed, when that can lose nothing. */
    public Position catchUp() {
        var position = position();
        var worktree = worktree();
        if (position != Position.BEHIND || worktree.rebasing() || !worktree.move(worktree.head(), pullHead())) {
            return position;
        }
        worktree.note(FOLLOWED, worktree.head());
        return Position.LEVEL;
    }

    /** The worktree as an agent should find it. */
    Worktree prepare(Task task) {
        if (task == Task.DECOMPOSE) {
            var scratch = of(task);
            var base = base();
            scratch.remove();
            scratch.create(base);
            scratch.submodules().checkOut();
            return scratch;
        }
        var worktree = open();
        if (pass.findPull().filter(PullRequest::open).isPresent()) {
            // Prompts send the agent to the base by name, and an earlier agent may have moved that ref.
            base();
            if (task != Task.ADJUDICATE) {
                catchUp();
            }
        } else if (!worktree.head().equals(base()) && work().isEmpty() && task.seat() != Seat.DISCUSSION) {
            worktree.move(worktree.head(), base());
        }
        worktree.submodules().checkOut();
        return worktree;
    }

    /** A base that can't be fetched is the size gate's to count and report, so until then the last one known will do. */
    String newestBase() {
        try {
            return base();
        } catch (GitFailure e) {
            return pass.project().git().remote().trackedBase().orElseThrow(() -> e);
        }
    }

    private void restore(Worktree worktree) {
        var last = worktree.lastHead();
        var remote = last.isPresent() ? Optional.<String>empty() : remoteBranch();
        worktree.create(last.or(() -> remote).orElseGet(this::base));
        remote.ifPresent(tip -> worktree.note(FOLLOWED, tip));
        if (last.isPresent()
                && pass.label().filter(Label::published).isPresent()
                && pass.findPull().filter(PullRequest::open).isPresent()) {
            catchUp();
        }
    }

    private Optional<String> remoteBranch() {
        var state = pass.state();
        boolean published = state.has(Keys.PULL) || state.has(Keys.PUSHED) || state.has(Keys.PLAN_PUBLISHING);
        return published ? pass.project().git().remote().fetch(pass.branch()) : Optional.empty();
    }
}
