package orchestrator.cli;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.function.Consumer;
import orchestrator.config.Configuration;
import orchestrator.config.Target;
import orchestrator.git.Clone;
import orchestrator.git.Disposal;

/** Keeps two repositories in one clone from following their base branches with one and the same ref. */
final class SharedClones {
    private SharedClones() {}

    /** The first entry keeps the remote's name, and each later one gets a name of its own. */
    static Configuration apart(Configuration configuration, Consumer<String> warnings) {
        var clones = new HashMap<String, List<Clone>>();
        var targets = new ArrayList<Target>();
        for (var target : configuration.targets()) {
            var clone = new Clone(target, configuration);
            var earlier = clones.computeIfAbsent(target.baseRef(), ref -> new ArrayList<>());
            var kept = target;
            if (earlier.stream().anyMatch(new Disposal(clone)::sharesCloneWith)) {
                kept = target.withRemote(target.remote() + "-" + clone.names().branchSegment());
                warnings.accept("REPOS: %s shares its clone and %s with an earlier entry, so its base is kept as %s"
                        .formatted(target.slug(), target.baseRef(), kept.baseRef()));
            }
            earlier.add(clone);
            targets.add(kept);
        }
        return new Configuration(configuration.host(), List.copyOf(targets), configuration.secrets());
    }
}
