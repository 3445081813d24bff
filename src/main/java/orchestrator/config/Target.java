package orchestrator.config;

import java.nio.file.Path;

/**
 * One repository that the daemon serves.
 *
 * @param slug owner/name
 * @param root the top of its local clone
 * @param settings the host's settings, under the repository's own
 */
public record Target(
        String slug, Path root, String baseBranch, String remote, int parallelLimit, Settings settings, Token token) {
    public String owner() {
        return slug.substring(0, slug.indexOf('/'));
    }

    public Target withRemote(String name) {
        return new Target(slug, root, baseBranch, name, parallelLimit, settings, token);
    }

    /** The base as git names it in the clone. */
    public String baseRef() {
        return remote + "/" + baseBranch;
    }
}
