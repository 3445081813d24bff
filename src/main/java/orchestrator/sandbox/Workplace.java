package orchestrator.sandbox;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import orchestrator.config.Confinement;
import orchestrator.config.Setting;
import orchestrator.config.Settings;
import orchestrator.git.Worktree;

/**
 * Where an agent or a command runs.
 *
 * @param name what the log calls it
 * @param settings its repository's
 * @param gitIdentity the variables that say who its commits are by
 * @param own the folder that holds its home, and lasts from run to run
 * @param caches the folder for downloads that other issues of the repository use too
 * @param neighbours checkouts of other repositories that it may read
 * @param worktree the directory as a checkout, when it is one
 */
public record Workplace(
        String name,
        Settings settings,
        Map<String, String> gitIdentity,
        Path directory,
        Path own,
        Path caches,
        List<Path> neighbours,
        Optional<Worktree> worktree) {
    /** A folder that belongs to no issue. */
    public static Workplace plain(Settings settings, Path directory, Path own) {
        return new Workplace(
                directory.toString(),
                settings,
                Map.of(),
                directory,
                own,
                own.resolve("caches"),
                List.of(),
                Optional.empty());
    }

    public Confinement confinement() {
        return settings.get(Setting.AGENT_SANDBOX);
    }

    /** Where the images of an issue are saved for its agents, given the folder that holds its home. */
    public static Path imagesIn(Path own) {
        return own.resolve("images");
    }
}
