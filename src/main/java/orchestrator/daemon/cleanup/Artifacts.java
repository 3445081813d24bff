package orchestrator.daemon.cleanup;

import static java.util.stream.Collectors.joining;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import orchestrator.engine.Project;
import orchestrator.event.TerminalArtifactCleanup;
import orchestrator.git.Disposal;
import orchestrator.git.Names;
import orchestrator.git.Worktree;

/**
 * Everything that one issue has left behind.
 *
 * @param scratch folders that only its runs used: its sandbox's home, and the decomposer's worktree
 * @param local each branch in the clone, with its tip
 * @param remote each branch on GitHub, with its tip
 */
record Artifacts(
        Project project,
        int issue,
        List<Worktree> checkouts,
        List<Path> scratch,
        Map<String, String> local,
        Map<String, String> remote,
        TerminalArtifactCleanup.Layout layout) {
    /** The two names that the issue's branch may have. */
    List<String> names() {
        return List.of(project.git().names().branch(issue), Names.legacyBranch(issue));
    }

    List<String> branches() {
        return names().stream()
                .filter(name -> local.containsKey(name) || remote.containsKey(name))
                .toList();
    }

    Disposal disposal() {
        return new Disposal(project.git());
    }

    String inventory() {
        return Stream.of(
                        checkouts.stream().map(checkout -> checkout.path().toString()),
                        scratch.stream().map(Path::toString),
                        local.keySet().stream().sorted().map(name -> "local " + name),
                        remote.keySet().stream().sorted().map(name -> "remote " + name))
                .flatMap(things -> things)
                .collect(joining(", "));
    }

    @Override
    public String toString() {
        return project.target().slug() + "#" + issue;
    }
}
