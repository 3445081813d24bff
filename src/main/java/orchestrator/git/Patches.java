package orchestrator.git;

import java.util.ArrayList;
import java.util.List;

/** Finds a commit's change in a tree that does not descend from it. */
public record Patches(Clone repository) {
    /** Those of the commits whose change the head does not hold: it could not be taken out of the head again. */
    public List<History.Commit> missingFrom(String head, List<History.Commit> commits) {
        if (commits.isEmpty()) {
            return commits;
        }
        return repository.inScratchRepository(git -> {
            var patch = git.directory().resolve("change.patch");
            git.run("read-tree", head);
            var missing = new ArrayList<History.Commit>();
            // Newest first, and each is taken out in turn, since a later one may have changed the lines of an earlier.
            for (var commit : commits) {
                git.run(
                        "diff-tree",
                        "--patch",
                        "--binary",
                        "--root",
                        "--no-commit-id",
                        "--output=" + patch,
                        commit.id());
                if (patch.toFile().length() > 0
                        && !git.command(
                                        "apply",
                                        "--cached",
                                        "--reverse",
                                        "-C1",
                                        "--whitespace=nowarn",
                                        patch.toString())
                                .run()
                                .ok()) {
                    missing.add(commit);
                }
            }
            return missing;
        });
    }
}
