package orchestrator.git;

import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import orchestrator.git.Worktree.Rebase;
import orchestrator.text.Disk;
import orchestrator.text.Text;

/** Runs git rebase, in a checkout or as a trial beside it. */
final class Rebasing {
    private Rebasing() {}

    static Rebase run(Git git, String onto, String upstream, Supplier<String> head) {
        var result = git.command("rebase", "--quiet", "--no-fork-point", "--onto", onto, upstream)
                .run();
        if (result.ok()) {
            return new Rebase.Clean(head.get());
        }
        var files = conflictedFiles(git);
        return files.isEmpty()
                ? new Rebase.Failed(Text.tail(result.errors().strip(), 1000))
                : new Rebase.Conflicted(files);
    }

    static List<String> conflictedFiles(Git git) {
        return git.entries("ls-files", "--unmerged", "-z").stream()
                .map(entry -> entry.substring(entry.indexOf('\t') + 1))
                .distinct()
                .toList();
    }

    /** Rebases in a scratch checkout that holds only the attribute files. No ref moves, so a crash leaves nothing to undo. */
    static Rebase trial(Clone clone, String head, String onto, String upstream) {
        var history = clone.history();
        if (history.contains(onto, head)) {
            return new Rebase.Clean(onto);
        }
        return clone.inScratchRepository(scratch -> {
            var dir = scratch.directory();
            Disk.write(dir.resolve("info/sparse-checkout"), ".gitattributes\n");
            Disk.write(dir.resolve("HEAD"), head + "\n");
            var git = scratch.workingIn(Disk.unchecked(() -> Files.createDirectory(dir.resolve("checkout"))))
                    .configured(Map.of(
                            "core.bare", "false", "core.sparseCheckout", "true", "core.sparseCheckoutCone", "false"));
            git.run("reset", "--quiet", "--hard");
            var rebase = run(
                    git,
                    onto,
                    upstream,
                    () -> Disk.read(dir.resolve("HEAD")).orElseThrow().strip());
            boolean hasMerges = history.between(upstream, head).stream()
                    .anyMatch(commit -> commit.parents().size() > 1);
            return hasMerges
                            && rebase instanceof Rebase.Clean clean
                            && !merged(git, head, onto)
                                    .equals(Optional.of(
                                            history.commit(clean.commit()).tree()))
                    ? new Rebase.Failed(
                            "A merge commit on the branch has changes of its own, which a rebase would drop.")
                    : rebase;
        });
    }

    /** The tree of a merge, which keeps all that the head has. */
    private static Optional<String> merged(Git git, String head, String onto) {
        git.run("reset", "--quiet", "--hard", head);
        return git.command("merge", "--quiet", "--no-commit", "--no-ff", onto)
                        .run()
                        .ok()
                ? Optional.of(git.run("write-tree").strip())
                : Optional.empty();
    }
}
