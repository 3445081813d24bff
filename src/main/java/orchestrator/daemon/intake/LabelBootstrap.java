package orchestrator.daemon.intake;

import java.util.ArrayList;
import java.util.List;
import orchestrator.engine.Project;
import orchestrator.github.Refused;
import orchestrator.process.Unavailable;
import orchestrator.state.Label;
import orchestrator.state.LabelLook;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Creates the labels that a repository lacks, and renames those that the original left in their older spelling. GitHub
 * counts a new label like a comment, so those that nothing needs yet wait for an allowance of their own.
 */
public final class LabelBootstrap {
    private static final Logger LOG = LoggerFactory.getLogger(LabelBootstrap.class);
    private static final int ALREADY_EXISTS = 422;

    private final Project project;
    private final Tracker tracker;
    private final List<String> names;
    private final List<LabelLook> missing = new ArrayList<>();

    /** Whether a label holds the moment of the first start, or none has to. */
    private boolean stamped;

    private boolean inUse;

    private LabelBootstrap(Project project, Tracker tracker) {
        this.project = project;
        this.tracker = tracker;
        names = new ArrayList<>(tracker.labels().keySet());
        stamped = tracker.firstServed().isEmpty()
                || tracker.labels().values().stream()
                        .anyMatch(text -> FirstServed.in(text).isPresent());
    }

    /** A failure is logged: polling starts either way. */
    public static LabelBootstrap run(Project project, Tracker tracker) {
        var labels = new LabelBootstrap(project, tracker);
        labels.logFailure(labels::survey);
        labels.carryOn();
        project.github().beforeLabelling(labels::need);
        return labels;
    }

    /** Every name that a label of ours may have there. */
    public synchronized List<String> names() {
        return List.copyOf(names);
    }

    /** Creates as many as the allowance has room for. Where no issue is being worked on, it leaves some to the other repositories. */
    public synchronized void carryOn() {
        int others = project.services().configuration().targets().size() - 1;
        logFailure(() -> {
            while (!missing.isEmpty() && project.github().pacing().takeLabel(inUse || !stamped ? 0 : others)) {
                create(missing.get(0));
            }
        });
    }

    /** GitHub would make the label itself, grey and without the moment, and the next start would take old issues for new. */
    private synchronized void need(String name) {
        inUse = true;
        try {
            if (!stamped && !missing.isEmpty()) {
                create(missing.get(0));
            }
            missing.stream()
                    .filter(look -> look.name().equals(name))
                    .findFirst()
                    .ifPresent(this::create);
        } catch (Refused e) {
            giveUp(e);
        }
    }

    private void survey() {
        var renamed = new ArrayList<LabelLook>();
        for (var look : LabelLook.all()) {
            // To GitHub, names that differ only in case are one label.
            var found = names.stream().filter(look.name()::equalsIgnoreCase).findFirst();
            if (found.isEmpty()) {
                (tracker.inherited().contains(look.legacyName()) ? renamed : missing).add(look);
                names.add(look.name());
            } else if (!names.contains(look.name())
                    && Label.of(List.of(look.name())).isPresent()) {
                LOG.warn(
                        "{}: the label '{}' is not read as a stage. Rename it to '{}'",
                        project.target().slug(),
                        found.get(),
                        look.name());
            }
        }
        for (var look : renamed) {
            project.github().renameLabel(look.legacyName(), look.name(), look.colour(), look.description());
            names.remove(look.legacyName());
        }
    }

    private void create(LabelLook look) {
        var description = tracker.firstServed()
                .filter(moment -> !look.name().equals(look.legacyName()))
                .map(moment -> FirstServed.stamped(look.description(), moment))
                .orElse(look.description());
        try {
            project.github().createLabel(look.name(), look.colour(), description);
        } catch (Refused e) {
            // A person or another host was quicker, or an answer was lost.
            if (e.status() != ALREADY_EXISTS) {
                throw e;
            }
        }
        missing.remove(look);
        stamped |= FirstServed.in(description).isPresent();
    }

    private void logFailure(Runnable work) {
        try {
            work.run();
        } catch (Unavailable e) {
            LOG.warn(
                    "{}: the labels are not all set up yet: {}",
                    project.target().slug(),
                    e.getMessage());
        } catch (Refused e) {
            giveUp(e);
        }
    }

    private void giveUp(Refused refusal) {
        LOG.warn("{}: the labels could not be set up: {}", project.target().slug(), refusal.getMessage());
        missing.clear();
        LabelLook.all().stream()
                .map(LabelLook::legacyName)
                .filter(name -> !names.contains(name))
                .forEach(names::add);
    }
}
