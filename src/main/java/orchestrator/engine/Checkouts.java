package orchestrator.engine;

import java.util.Collection;
import java.util.Optional;
import orchestrator.git.Changes;
import orchestrator.git.Checkout;
import orchestrator.git.Clone;
import orchestrator.git.FormerBases;
import orchestrator.git.GitFailure;
import orchestrator.git.History;
import orchestrator.git.Names;
import orchestrator.git.Patches;
import orchestrator.git.Rewrites;
import orchestrator.git.Worktree;
import orchestrator.process.Unavailable;
import orchestrator.state.Label;
import orchestrator.state.Park;
import orchestrator.text.Text;

/**
 * What a stage may do with git: read, fetch, make commits that no ref names, and bring a checkout back or up to date
 * where that can lose nothing. Whatever else changes a checkout is an effect.
 */
public final class Checkouts {
    /** The last head that the checkout took from the remote. Whoever pushed it may take it back. */
    private static final String FOLLOWED = "followed";

    private final View view;
    private final Clone clone;

    /** How the checkout stands against the pull request's head. */
    public enum Position {
        LEVEL,
        AHEAD,
        BEHIND,
        DIVERGED;

        /** Whether it has commits that the pull request lacks. */
        public boolean unpushed() {
            return this == AHEAD || this == DIVERGED;
        }
    }

    Checkouts(View view, Clone clone) {
        this.view = view;
        this.clone = clone;
    }

    public History history() {
        return clone.history();
    }

    public Names names() {
        return clone.names();
    }

    public String branch() {
        var branch = Branch.of(view);
        return names().branch(view.number(), branch.name(), branch.pull().isPresent());
    }

    public Changes changes(String base, String commit) {
        return new Changes(clone, base, commit);
    }

    public Patches patches() {
        return new Patches(clone);
    }

    public Rewrites rewrites() {
        return new Rewrites(clone);
    }

    /**
     * For the few places where people are told of a git command that failed. A park that already waits for a person stays
     * as it is, and so does their reply.
     */
    public Optional<Step> parkIfItFails(Runnable reading, Park park, String notice) {
        try {
            reading.run();
            return Optional.empty();
        } catch (GitFailure e) {
            return Optional.of(parkOn(e, park, notice));
        }
    }

    public Step parkOn(GitFailure failure, Park park, String notice) {
        if (view.parked()) {
            throw failure;
        }
        return Step.park(park, Text.paragraphs(notice, view.quoting().output(String.valueOf(failure.getMessage()))));
    }

    // The remote

    /** The tip of the base branch, fetched. */
    public String base() {
        var tip = clone.remote().obtain(view.target().baseBranch(), view.baseTip());
        new FormerBases(clone).saw(tip);
        return tip;
    }

    /** Tips that the base branch had before someone forced it elsewhere. */
    public Collection<String> formerBases() {
        return new FormerBases(clone).all();
    }

    /** The tip of the base branch when it was last fetched. */
    public Optional<String> lastKnownBase() {
        return clone.remote().trackedBase();
    }

    public boolean onBase(String commit) {
        return history().contains(base(), commit);
    }

    /** Whether the commit has the whole of the base. */
    public boolean upToDate(String commit) {
        return history().contains(commit, base());
    }

    /** The pull request's head, fetched. */
    public String pullHead() {
        var head = view.pull().head();
        if (!clone.remote().obtain(branch(), head).equals(head)) {
            throw new Unavailable("the branch moved while it was being read");
        }
        return head;
    }

    /** The tip of a remote branch as GitHub names it now, fetched. */
    public Optional<String> remoteTip(String branch) {
        return view.github().tip(branch).map(tip -> clone.remote().obtain(branch, tip));
    }

    /** The same for the branch, as git finds it. */
    public Optional<String> fetchBranch() {
        return clone.remote().fetch(branch());
    }

    public Optional<String> remoteRef(String ref) {
        return Optional.ofNullable(clone.remote().list(ref).get(ref));
    }

    /**
     * Starts the pass over unless the pull request is still as it was read. What moved the base, or took the branch
     * away, may be its own merge, which a reading from just before does not show.
     */
    public void confirmPull() {
        var known = view.pull();
        var now = view.github().pull(known.number());
        if (!now.open() || !(now.head().equals(known.head()) || Branch.of(view).wePushedOver(now.head()))) {
            throw new Superseded("the pull request was merged, closed or pushed to");
        }
    }

    // The checkouts

    public boolean hasFolder() {
        return clone.hasWorktree(view.number());
    }

    /** The checkout, which may not exist. */
    public Checkout checkout() {
        return worktree();
    }

    /** The decomposer's checkout, which may not exist. */
    public Checkout scratch() {
        return clone.scratchWorktree(view.number());
    }

    /** The checkout, restored if need be: from where it last stood, else the remote branch, else the base. */
    public Checkout open() {
        var worktree = worktree();
        if (worktree.exists()) {
            worktree.mend();
        } else {
            restore(worktree);
        }
        worktree.submodules().follow();
        return worktree;
    }

    /** Brings a lost checkout back on its branch or, where that has gone too, on the commit. */
    public void restoreOn(String commit) {
        var worktree = worktree();
        if (!worktree.exists() && history().has(commit)) {
            worktree.create(worktree.branchTip().orElse(commit));
        }
    }

    /** Whether git can show that the checkout has no uncommitted changes. */
    public boolean tidy() {
        try {
            return open().changes().isEmpty();
        } catch (GitFailure unreadable) {
            return false;
        }
    }

    /** Whether the checkout is there, on the commit, with nothing uncommitted and no rebase half done. */
    public boolean cleanOn(String commit) {
        if (!checkout().exists() || !history().has(commit)) {
            return false;
        }
        var checkout = open();
        return checkout.head().equals(commit)
                && !checkout.rebasing()
                && checkout.changes().isEmpty();
    }

    /** The commit of the checkout, or of its branch, when the base lacks it. */
    public Optional<String> work() {
        var worktree = worktree();
        return (worktree.exists() ? Optional.of(open().head()) : worktree.lastHead())
                .filter(head -> !history().contains(newestBase(), head));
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
        var branch = Branch.of(view);
        if (history().contains(remote, local)
                || branch.wePushed(local)
                || branch.wePushedOver(local)
                || worktree().note(FOLLOWED).equals(Optional.of(local))) {
            // All that the checkout has was on the remote once, so whatever is there now is newer.
            return Position.BEHIND;
        }
        return history().contains(local, remote) ? Position.AHEAD : Position.DIVERGED;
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

    private Worktree worktree() {
        return clone.worktree(view.number(), branch());
    }

    /** A base that can't be fetched is the size gate's to count and report, so until then the last one known will do. */
    public String newestBase() {
        try {
            return base();
        } catch (GitFailure e) {
            return lastKnownBase().orElseThrow(() -> e);
        }
    }

    private void restore(Worktree worktree) {
        var last = worktree.lastHead();
        var remote = last.isEmpty() && Branch.of(view).published() ? fetchBranch() : Optional.<String>empty();
        worktree.create(last.or(() -> remote).orElseGet(this::base));
        remote.ifPresent(tip -> worktree.note(FOLLOWED, tip));
        if (last.isPresent()
                && view.label().filter(Label::published).isPresent()
                && view.openPull().isPresent()) {
            catchUp();
        }
    }
}
