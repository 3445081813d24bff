package orchestrator.sandbox;

import java.nio.file.Path;
import java.util.Optional;
import orchestrator.config.Configuration;
import orchestrator.config.Target;
import orchestrator.git.Worktree;
import orchestrator.text.Text;

/** Where one repository's sandboxes keep their files: a folder for each issue, and the caches that its issues share. */
public record Homes(Configuration configuration, Target target) {
    /** The issues' folders are its entries, named issue-N. */
    public Path folder() {
        // No two repositories may share this, whatever their names.
        return configuration.stateDir().resolve("homes").resolve(Text.lower(target.slug()));
    }

    public Path of(int issue) {
        return folder().resolve("issue-" + issue);
    }

    public Workplace workplace(int issue, Worktree worktree) {
        return new Workplace(
                target.slug() + "#" + issue,
                target.settings(),
                target.gitIdentity(),
                worktree.path(),
                of(issue),
                folder().resolve("caches"),
                configuration.othersShownTo(target).stream().map(Target::root).toList(),
                Optional.of(worktree));
    }
}
