package orchestrator.publish;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import orchestrator.engine.Effect;
import orchestrator.engine.Pass;
import orchestrator.git.GitFailure;
import orchestrator.git.Worktree;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps all that the checkout has reachable in the daemon's clone, under a ref of its own. */
public record KeepWork(String ref) implements Effect {
    private static final Logger LOG = LoggerFactory.getLogger(KeepWork.class);

    @Override
    public void perform(Pass pass) {
        var worktree = pass.worktree();
        // After a crash the checkout may be half removed, and what was kept before it is the better copy.
        if (pass.git().history().ref(ref).isEmpty()) {
            withChanges(pass, worktree)
                    .or(worktree::branchTip)
                    .ifPresent(commit -> pass.git().setRef(ref, commit));
        }
    }

    /** A checkout that git cannot read is a common reason for a restart, so it must not stand in the way of one. */
    private static Optional<String> withChanges(Pass pass, Worktree worktree) {
        try {
            if (!worktree.exists()
                    || (worktree.onItsBranch() && worktree.changes().isEmpty())) {
                return Optional.empty();
            }
            var git = worktree.git();
            git.run("add", "--all");
            var arguments =
                    new ArrayList<>(List.of("commit-tree", "--no-gpg-sign", "-m", "Uncommitted changes at a restart"));
            Stream.concat(Stream.of(worktree.head()), worktree.branchTip().stream())
                    .distinct()
                    .forEach(parent -> arguments.addAll(List.of("-p", parent)));
            arguments.add(git.run("write-tree").strip());
            return Optional.of(git.run(arguments.toArray(String[]::new)).strip());
        } catch (GitFailure e) {
            LOG.warn("{}: only its commits are kept: {}", pass, e.getMessage());
            return Optional.empty();
        }
    }
}
