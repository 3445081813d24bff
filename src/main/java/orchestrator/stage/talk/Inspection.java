package orchestrator.stage.talk;

import java.nio.file.Files;
import java.util.List;
import java.util.Optional;
import orchestrator.engine.View;
import orchestrator.git.GitFailure;

/**
 * What is in the checkout. Looking neither makes nor mends one.
 *
 * @param tip its HEAD, or its branch's tip when only the folder is gone
 * @param failure why git could not read it
 */
record Inspection(Optional<String> tip, List<String> changes, Optional<String> failure) {
    static Inspection of(View view) {
        var worktree = view.git().checkout();
        var tip = Optional.<String>empty();
        try {
            if (!Files.exists(worktree.path().resolve(".git"))) {
                return new Inspection(worktree.branchTip(), List.of(), Optional.empty());
            }
            tip = Optional.of(worktree.head());
            // One that is half made is finished when it is opened.
            return new Inspection(tip, worktree.exists() ? worktree.changes() : List.of(), Optional.empty());
        } catch (GitFailure e) {
            return new Inspection(tip, List.of(), Optional.of(String.valueOf(e.getMessage())));
        }
    }

    boolean unreadable() {
        return failure.isPresent();
    }

    boolean clean() {
        return !unreadable() && changes.isEmpty();
    }

    /** What keeps it from being clean, for a notice. */
    String findings(View view) {
        return failure.map(why ->
                        "Git cannot read the worktree:\n\n" + view.quoting().output(why))
                .orElse(
                        changes.isEmpty()
                                ? ""
                                : "Uncommitted:\n\n" + view.quoting().paths(changes));
    }

    /** The command that puts a checkout back. */
    static String reset(String commit) {
        return "`git reset --hard " + commit + " && git clean -fd`";
    }
}
