package orchestrator.publish;

import java.io.UncheckedIOException;
import orchestrator.engine.Effect;
import orchestrator.engine.Pass;
import orchestrator.git.GitFailure;
import orchestrator.git.Remote;
import orchestrator.text.Disk;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Removes an ended issue's worktrees and branch. A refusal is only logged: the cleanup finds what is left.
 *
 * @param lease the commit that the remote branch must still be on; empty to leave the remote alone
 */
public record DeleteBranch(String branch, String lease) implements Effect {
    private static final Logger LOG = LoggerFactory.getLogger(DeleteBranch.class);

    @Override
    public void perform(Pass pass) {
        var git = pass.git();
        if (!lease.isEmpty() && pass.github().tip(branch).isPresent()) {
            var result = git.remote().push("refs/heads/" + branch, "", lease);
            if (!(result instanceof Remote.Push.Landed)) {
                LOG.warn("{}: {} stays on the remote: {}", pass, branch, result);
            }
        }
        try {
            git.scratchWorktree(pass.number()).remove();
            git.worktree(pass.number(), branch).removeWithBranch();
            git.remote().forget(branch);
            Disk.delete(pass.project().homes().of(pass.number()));
        } catch (UncheckedIOException | GitFailure e) {
            LOG.warn("{}: its worktree could not be removed: {}", pass, e.getMessage());
        }
    }
}
