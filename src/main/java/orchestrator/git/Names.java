package orchestrator.git;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Optional;
import orchestrator.text.Digest;

/** What an issue's branch, worktree and refs are called. */
public record Names(String slug) {
    public String directory() {
        var safe = slug.replace("/", "__").replaceAll("[^A-Za-z0-9_.-]", "_");
        return safe.isEmpty() || safe.startsWith(".") ? "_" + safe : safe;
    }

    public String branchSegment() {
        var legal = directory()
                .replaceAll("\\.{2,}", "_")
                .replaceFirst("\\.lock$", "_lock")
                .replaceFirst("\\.$", "_");
        return legal.equals(directory()) ? legal : legal + digestSuffix();
    }

    public String branch(int issue) {
        return "orchestrator/" + branchSegment() + "/issue-" + issue;
    }

    public static String legacyBranch(int issue) {
        return "orchestrator/issue-" + issue;
    }

    /** The branch that an issue uses, given what its pinned state says. */
    public String branch(int issue, Optional<String> pinned, boolean hasPullRequest) {
        return pinned.filter(name -> name.startsWith("orchestrator/"))
                .orElse(hasPullRequest ? legacyBranch(issue) : branch(issue));
    }

    public static String snapshot(int issue, int cycle, int generation) {
        return "refs/orchestrator/late-split/issue-%d/cycle-%d/gen-%d".formatted(issue, cycle, generation);
    }

    public String snapshotMirror(int issue, int cycle, int generation) {
        var segment =
                branchSegment().length() > 64 ? branchSegment().substring(0, 45) + digestSuffix() : branchSegment();
        return snapshot(issue, cycle, generation).replace("/late-split/", "/late-split-local/" + segment + "/");
    }

    private String digestSuffix() {
        return "__h"
                + Digest.hex(Digest.start("SHA-1").digest(slug.getBytes(UTF_8))).substring(0, 16);
    }
}
