package orchestrator.git;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Scanner;
import orchestrator.text.Digest;

/** Recognises a change, whichever commits carry it. */
public record Patches(Clone repository) {
    /**
     * The same for two heads exactly when they add and remove the same lines, wherever those now stand. Unlike git's
     * patch-id it tells apart white space, modes and binary files.
     */
    public String id(String base, String head) {
        var digest = Digest.start("SHA-256");
        return repository.inScratchRepository(git -> {
            Changes.read(
                    git.command(
                            "diff-tree",
                            "-r",
                            "--patch",
                            "--unified=0",
                            "--full-index",
                            "--no-renames",
                            "--ignore-submodules=none",
                            base,
                            head),
                    diff -> {
                        var lines = new Scanner(diff, StandardCharsets.ISO_8859_1).useDelimiter("\n");
                        var objects = "";
                        while (lines.hasNext()) {
                            var line = lines.next();
                            // The ids of a text file's objects, and a hunk's place, move with the base.
                            objects = line.startsWith("index ") ? line : objects;
                            var kept = line.startsWith("index ") || line.startsWith("@@ ")
                                    ? line.substring(0, 2)
                                    : line.startsWith("Binary files ") ? objects : line;
                            digest.update((kept + "\n").getBytes(StandardCharsets.ISO_8859_1));
                        }
                    });
            return Digest.hex(digest.digest());
        });
    }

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
