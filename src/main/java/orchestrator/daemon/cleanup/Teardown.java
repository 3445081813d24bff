package orchestrator.daemon.cleanup;

import java.nio.file.Files;
import java.util.Map;
import java.util.Optional;
import orchestrator.event.TerminalArtifactCleanup.Reason;
import orchestrator.git.Remote;
import orchestrator.git.Worktree;
import orchestrator.text.Disk;

/** Deletes proved artifacts, each only while it stands where it was proved. The first refusal throws Kept. */
record Teardown(Artifacts artifacts, Map<Worktree, String> heads) {
    void run() {
        artifacts.branches().forEach(this::requireUnmoved);
        heads.forEach(this::remove);
        for (var branch : artifacts.branches()) {
            Optional.ofNullable(artifacts.remote().get(branch)).ifPresent(tip -> deleteRemote(branch, tip));
            requireUnmoved(branch)
                    .ifPresent(tip -> Kept.onFailure(Reason.LOCAL_DELETE_FAILED, branch, () -> {
                        artifacts.disposal().deleteBranch(branch, tip);
                        return true;
                    }));
        }
        Kept.onFailure(Reason.WORKTREE_REMOVAL_FAILED, null, () -> {
            artifacts.disposal().removeScratch(artifacts.issue());
            artifacts.scratch().forEach(Disk::delete);
            return true;
        });
    }

    /** The local tip; empty when the branch is gone. */
    private Optional<String> requireUnmoved(String branch) {
        var tip = Kept.onFailure(
                Reason.TIP_UNREADABLE,
                branch,
                () -> artifacts.project().git().history().ref("refs/heads/" + branch));
        if (tip.isPresent() && !tip.get().equals(artifacts.local().get(branch))) {
            throw new Kept(Reason.TIP_MOVED, branch, branch + " has moved since it was checked");
        }
        return tip;
    }

    private void remove(Worktree checkout, String head) {
        if (Files.notExists(checkout.path())) {
            return;
        }
        if (!Kept.onFailure(Reason.TIP_UNREADABLE, null, checkout::head).equals(head)) {
            throw new Kept(Reason.TIP_MOVED, null, checkout.path() + " has moved since it was checked");
        }
        Kept.onFailure(Reason.WORKTREE_REMOVAL_FAILED, null, () -> {
            // As git worktree remove does without --force. That command would obey the clone's config.
            artifacts.disposal().obstacle(checkout).ifPresent(obstacle -> {
                throw new Kept(Reason.WORKTREE_REMOVAL_FAILED, null, checkout.path() + " " + obstacle);
            });
            checkout.remove();
            return true;
        });
    }

    private void deleteRemote(String branch, String tip) {
        var remote = artifacts.project().git().remote();
        var ref = "refs/heads/" + branch;
        var push = Kept.onFailure(Reason.REMOTE_DELETE_FAILED, branch, () -> remote.push(ref, "", tip));
        if (push instanceof Remote.Push.Rejected rejected) {
            throw new Kept(Reason.REMOTE_DELETE_FAILED, branch, rejected.reason());
        }
        // A lease is stale also when the branch is already gone.
        if (push instanceof Remote.Push.Stale
                && Kept.onFailure(Reason.TIP_UNREADABLE, branch, () -> remote.list(ref))
                        .containsKey(ref)) {
            throw new Kept(Reason.TIP_MOVED, branch, "someone has pushed to " + branch + " since it was checked");
        }
    }
}
