package orchestrator.publish;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import java.util.Optional;
import orchestrator.engine.Branch;
import orchestrator.engine.Effect;
import orchestrator.engine.Pass;
import orchestrator.git.Remote;
import orchestrator.git.Worktree;
import orchestrator.github.PullRequest;
import orchestrator.process.Threads;
import orchestrator.process.Unavailable;
import orchestrator.run.Session;

/**
 * Moves the issue's remote branch to a candidate, leased on the head that the candidate was built on.
 *
 * @param lease empty when the branch is new
 * @param checkout where the checkout stands; it follows to the candidate once that has landed
 * @param pull the pull request that must still be open, or 0
 */
public record Push(
        String branch,
        String commit,
        String lease,
        String checkout,
        int pull,
        @JsonProperty("refusal") Candidate.Kind kind)
        implements Effect {
    @Override
    public boolean landed(Pass pass) {
        // A branch may have been merged and deleted since, and then only its pull request tells.
        boolean there = remoteTip(pass)
                .map(tip -> pass.git().history().contains(tip, commit))
                .orElseGet(() -> pass.github()
                        .pullCarrying(branch, commit)
                        .filter(ended -> ended.state() == PullRequest.State.MERGED || kind == Candidate.Kind.PLAN)
                        .isPresent());
        if (there) {
            record(pass);
        }
        return there;
    }

    @Override
    public void performLate(Pass pass) {
        // Nobody has looked at an automatic rebase, and a restart may come long after it was made.
        if (kind == Candidate.Kind.REBASE
                && pass.worktree().exists()
                && !pass.view().git().tidy()) {
            throw refused(pass, "The checkout is no longer clean. Its changes are untouched.");
        }
        perform(pass);
    }

    @Override
    public void perform(Pass pass) {
        if (!pass.git().history().has(commit)) {
            throw new Overtaken("the commit to push is not on this host");
        }
        var worktree = pass.worktree();
        var redirect = Threads.IO.submit(() -> pass.git().remote().redirectingSetting(worktree));
        pass.lookAgainAtIssue();
        pass.readings().noteWrite();
        var view = pass.view();
        if (pull != 0 && !view.pull(pull).open()) {
            throw new Overtaken("the pull request has ended");
        }
        Threads.await(redirect).ifPresent(name -> {
            throw refused(
                    pass,
                    "The clone's git config sets " + view.quoting().code(name.replaceAll("//[^/]*@", "//"))
                            + ", which can send a push elsewhere. Remove it, or move it to the daemon's environment.");
        });
        if (kind == Candidate.Kind.REBASE) {
            checkRebase(pass, worktree);
        }
        var result = push(pass, lease);
        if (result instanceof Remote.Push.Stale && pull == 0) {
            // With no pull request, a branch that is gone or that we only add to is nobody's loss.
            var tip = remoteTip(pass);
            if (tip.isEmpty() || pass.git().history().contains(commit, tip.get())) {
                result = push(pass, tip.orElse(""));
            }
        }
        if (result instanceof Remote.Push.Rejected rejected) {
            if (rejected.reason().contains("merge queue")) {
                throw new Postponed("the pull request is in the merge queue");
            }
            throw refused(pass, rejected.summary() + "\n\n" + view.quoting().output(rejected.reason()));
        }
        if (result instanceof Remote.Push.Landed) {
            record(pass);
        } else if (!landed(pass)) {
            if (remoteTip(pass).orElse("").equals(lease)) {
                // Git takes a proxy's error page for an empty repository.
                throw new Unavailable("git saw another tip of " + branch + " than GitHub shows");
            }
            throw refused(
                    pass,
                    "Someone else has pushed to `%s` (it is at %s), and I won't overwrite their work."
                            .formatted(branch, remoteTip(pass).orElse("nothing")));
        }
    }

    private void checkRebase(Pass pass, Worktree worktree) {
        var history = pass.git().history();
        var base = pass.view().git().base();
        if (worktree.exists() && !List.of(checkout, commit).contains(worktree.head())) {
            throw refused(pass, "The checkout has moved since I rebased it.");
        }
        // A rebase makes no new commits of its own, so any more are those that the base has dropped.
        if (history.has(checkout)
                && history.between(base, commit).size()
                        > history.between(base, checkout).size()) {
            throw refused(pass, "The base branch was rewound after I rebased onto it.");
        }
    }

    private Remote.Push push(Pass pass, String expected) {
        return pass.git().remote().push("refs/heads/" + branch, commit, expected);
    }

    private Optional<String> remoteTip(Pass pass) {
        return pass.view().git().remoteTip(branch);
    }

    /** A merge that lands after the last look moves or deletes the branch, and is nobody's fault. */
    private RuntimeException refused(Pass pass, String why) {
        return pull != 0 && !pass.github().pull(pull).open()
                ? new Overtaken("the pull request has ended")
                : new Blocked(
                        kind.refusal(),
                        "I could not push " + commit + ". " + why + "\n\nThe commits are safe in the worktree.");
    }

    private void record(Pass pass) {
        pass.record(Branch.afterPush(branch, commit, lease, pull), Session.developerAnswered());
        if (pull != 0) {
            pass.readings().notePull(pull, old -> old.head().equals(lease) ? old.at(commit) : old);
        }
        new MoveCheckout(checkout, commit).perform(pass);
    }
}
