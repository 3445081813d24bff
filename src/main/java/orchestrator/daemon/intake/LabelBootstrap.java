package orchestrator.daemon.intake;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import orchestrator.engine.Project;
import orchestrator.github.Refused;
import orchestrator.process.Unavailable;
import orchestrator.state.Label;
import orchestrator.state.LabelLook;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Creates the labels that a repository lacks, and renames those that the original left in their older spelling. */
public final class LabelBootstrap {
    private static final Logger LOG = LoggerFactory.getLogger(LabelBootstrap.class);

    private LabelBootstrap() {}

    /** Every name that a label of ours may have there afterwards. A failure is logged: polling starts either way. */
    public static List<String> run(Project project, Tracker tracker) {
        var github = project.github();
        try {
            var names = new ArrayList<>(tracker.labels().keySet());
            for (var look : LabelLook.all()) {
                // To GitHub, names that differ only in case are one label.
                var found = names.stream().filter(look.name()::equalsIgnoreCase).findFirst();
                if (found.isPresent()) {
                    if (!names.contains(look.name())
                            && Label.of(List.of(look.name())).isPresent()) {
                        LOG.warn(
                                "{}: the label '{}' is not read as a stage. Rename it to '{}'",
                                project.target().slug(),
                                found.get(),
                                look.name());
                    }
                    continue;
                }
                if (tracker.inherited().contains(look.legacyName())) {
                    names.remove(look.legacyName());
                    github.renameLabel(look.legacyName(), look.name(), look.colour(), look.description());
                } else {
                    github.createLabel(look.name(), look.colour(), description(look, tracker));
                }
                names.add(look.name());
            }
            return names;
        } catch (Unavailable | Refused e) {
            LOG.warn("{}: the labels could not be set up: {}", project.target().slug(), e.getMessage());
            return LabelLook.all().stream()
                    .flatMap(look -> Stream.of(look.name(), look.legacyName()))
                    .distinct()
                    .toList();
        }
    }

    /** The first label that is created holds the moment, so no crash leaves our labels without it. */
    private static String description(LabelLook look, Tracker tracker) {
        return tracker.firstServed()
                .filter(moment -> !look.name().equals(look.legacyName()))
                .map(moment -> FirstServed.stamped(look.description(), moment))
                .orElse(look.description());
    }
}
