package orchestrator.git;

import java.nio.file.Files;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import orchestrator.process.Threads;
import orchestrator.text.Disk;

/** What is uncommitted in a worktree. Reading it takes no lock and writes nothing there. */
record Status(Clone repository, Worktree worktree) {
    private static final String EDITED = " M ";

    List<String> changes() {
        var git = worktree.git();
        var flags = Threads.IO.submit(() -> git.entries("ls-files", "-v", "-z"));
        var status = git.entries(
                "status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal", "--ignore-submodules=dirty");
        Predicate<String> edited =
                status.stream().anyMatch(entry -> entry.startsWith(EDITED)) ? reallyEdited() : path -> true;
        return Stream.concat(
                        status.stream()
                                .filter(entry -> !entry.startsWith(EDITED) || edited.test(entry.substring(3)))
                                .map(entry -> entry.substring(3)),
                        Threads.await(flags).stream()
                                .filter(entry -> !entry.startsWith("H ") && !entry.startsWith("M "))
                                .map(entry -> entry.substring(2)))
                .distinct()
                .toList();
    }

    /**
     * Two kinds of file only look edited. One has the very bytes of its commit, whose line ends break the attributes.
     * The other went through a filter such as LFS, which we never run, and has not been touched since.
     */
    private Predicate<String> reallyEdited() {
        var otherBytes = modified(worktree.git(OwnDirectories.Attributes.NONE));
        var filtered = Set.copyOf(worktree.git().entries("ls-files", "-z", "--", ":(exclude,attr:!filter)"));
        var touched = filtered.isEmpty() ? Set.<String>of() : touched();
        return path -> otherBytes.contains(path) && (!filtered.contains(path) || touched.contains(path));
    }

    /** Git trusts the size and time of a file only when the index is younger, so it is given a copy that is. */
    private Set<String> touched() {
        return repository.inScratchRepository(scratch -> {
            var copy = scratch.directory().resolve("index");
            Disk.unchecked(() -> Files.setLastModifiedTime(
                    Files.copy(worktree.adminDir().resolve("index"), copy),
                    FileTime.from(Instant.now().plusSeconds(2))));
            return modified(worktree.git().with(Map.of("GIT_INDEX_FILE", copy.toString())));
        });
    }

    private static Set<String> modified(Git git) {
        return Set.copyOf(git.entries("ls-files", "--modified", "-z"));
    }
}
