package orchestrator.engine;

import orchestrator.config.Target;
import orchestrator.git.Clone;
import orchestrator.github.GitHubRepository;
import orchestrator.sandbox.Homes;

/** One repository, with everything that a pass over one of its issues may use. */
public record Project(
        Target target, GitHubRepository github, Clone git, Claims claims, Spool spool, Services services) {
    public Homes homes() {
        return new Homes(services.configuration(), target);
    }

    public static Project of(Target target, GitHubRepository github, Services services, Peers peers) {
        var configuration = services.configuration();
        return new Project(
                target,
                github,
                new Clone(target, configuration),
                new Claims(configuration.worktreesDir(), github.id(), peers),
                new Spool(configuration.stateDir().resolve("spool").resolve(Long.toString(github.id()))),
                services);
    }
}
