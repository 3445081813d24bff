package orchestrator.engine;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import orchestrator.event.Event;
import orchestrator.state.Label;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Adds the new label and removes the old ones last, so that labels added meanwhile survive.
 *
 * @param from the workflow labels that the issue wore
 */
public record MoveLabel(List<String> from, Label to) implements Effect {
    private static final Logger LOG = LoggerFactory.getLogger(MoveLabel.class);

    /** Unlike {@link Step#moveTo}, this does not ask the transition table. */
    public static MoveLabel of(View view, Label to) {
        return new MoveLabel(Label.leaving(view.issue().labels()), to);
    }

    @Override
    public boolean landed(Pass pass) {
        boolean added = pass.view().issue().labels().contains(to.wireName());
        if (added) {
            removeOld(pass);
        }
        return added;
    }

    @Override
    public void perform(Pass pass) {
        var labels = pass.github().addLabel(pass.number(), to.wireName());
        if (Label.leaving(labels).stream()
                .anyMatch(name -> !name.equals(to.wireName()) && !from.contains(name) && !name.equals(to.stage()))) {
            pass.github().removeLabel(pass.number(), to.wireName());
            throw new Overtaken("a person set another label");
        }
        pass.readings().noteLabels(labels);
        if (!to.ended()) {
            pass.readings().readAhead(to, Branch.of(pass));
        }
        removeOld(pass);
    }

    @Override
    public Optional<Label> movesTo() {
        return Optional.of(to);
    }

    private void removeOld(Pass pass) {
        boolean moved = from.isEmpty();
        for (var old : from) {
            var labels = new ArrayList<>(pass.view().issue().labels());
            if (!old.equals(to.wireName()) && labels.remove(old)) {
                pass.readings()
                        .noteLabels(
                                pass.github().removeLabel(pass.number(), old).orElse(labels));
                moved = true;
            }
        }
        if (moved) {
            LOG.info("{}: {}", pass, to.wireName());
            pass.emit(new Event.StageEnter());
        }
    }
}
