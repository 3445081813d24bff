package orchestrator.git;

import java.util.regex.Pattern;
import orchestrator.config.Target;

/** Questions about a clone and its remote that change neither. */
public record Access(Clone repository, Target target) {
    /** Throws GitFailure when the token may not push. The server is asked for leave, and sent nothing. */
    public void rehearsePush(String branch) {
        var server = new GitServer(target);
        repository.inScratchRepository(
                git -> server.output(git, "push", "--dry-run", server.url(), ":refs/heads/" + branch));
    }

    /** Whether the remote that REPOS names leads to a repository of this name. */
    public boolean isItsClone() {
        var config = repository.gitDir().resolve("config").toString();
        var key = "remote." + target.remote() + ".url";
        var url = repository.inScratchRepository(git -> git.command("config", "--file", config, "--get", key)
                .run()
                .output()
                .strip());
        return url.matches("(?i).*[/:]" + Pattern.quote(target.slug()) + "(\\.git)?/?");
    }
}
