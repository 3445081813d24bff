package orchestrator.workflow;

import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import orchestrator.engine.Project;
import orchestrator.github.Author;
import orchestrator.github.Issue;
import orchestrator.github.Refused;
import orchestrator.process.Unavailable;
import orchestrator.state.LabelLook;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells the maintainers, once, of each pull request from someone who is not on the allowlist. */
public final class Community {
    private static final Logger LOG = LoggerFactory.getLogger(Community.class);

    private final Project project;
    private final Map<Integer, Author> unannounced = new TreeMap<>();

    public Community(Project project) {
        this.project = project;
    }

    /** Takes note of a pull request as a listing shows it. */
    public void listed(Issue pull) {
        if (pull.open()
                && !pull.author().bot()
                && !project.github().wrote(pull.author())
                && !project.target().settings().trusts(pull.author().login())
                && !LabelLook.COMMUNITY.among(pull.labels())) {
            unannounced.put(pull.number(), pull.author());
        } else {
            unannounced.remove(pull.number());
        }
    }

    /** A failure on one stops none of the others. A long backlog is spread over ticks, so that issues can still be served. */
    public void sweep() {
        for (var pull : new TreeMap<>(unannounced).entrySet()) {
            if (project.github().pacing().scarceForComments()) {
                return;
            }
            try {
                announce(pull.getKey(), pull.getValue());
                unannounced.remove(pull.getKey());
            } catch (Unavailable | Refused | UncheckedIOException e) {
                LOG.warn("{}#{} could not be announced: {}", project.target().slug(), pull.getKey(), e.getMessage());
                if (e instanceof Refused) {
                    // It is tried again when it is next listed.
                    unannounced.remove(pull.getKey());
                }
            }
        }
    }

    private void announce(int pull, Author author) {
        project.claims().holding(pull, () -> {
            Workflow.performAlone(
                    project,
                    pull,
                    view -> Optional.of(
                            new AnnounceContribution(author.login().isEmpty() ? "unknown" : author.login())));
            return true;
        });
    }
}
