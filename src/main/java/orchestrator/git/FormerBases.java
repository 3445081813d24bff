package orchestrator.git;

import java.util.Collection;

/** The tips that the base branch had before each force push that this host has seen, and its latest. */
public record FormerBases(Clone repository) {
    public Collection<String> all() {
        return repository.history().refs(prefix()).values();
    }

    /** Takes note of the base's tip, which is fetched. The tracking ref won't do, since anyone's fetch moves that. */
    public void saw(String tip) {
        var history = repository.history();
        synchronized (repository) {
            history.ref(prefix() + "latest")
                    .filter(last -> history.has(last) && !history.contains(tip, last))
                    .ifPresent(last -> repository.setRef(prefix() + last, last));
            repository.setRef(prefix() + "latest", tip);
        }
    }

    private String prefix() {
        return "refs/orchestrator/former-bases/" + repository.names().branchSegment() + "/";
    }
}
