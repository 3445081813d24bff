package orchestrator.workflow.effect;

import orchestrator.github.Issue;
import orchestrator.github.Refused;
import orchestrator.state.Family;
import orchestrator.state.Keys;
import orchestrator.state.PinnedState;
import orchestrator.state.late.Late;
import orchestrator.workflow.Pass;
import orchestrator.workflow.Step;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gives a child the pinned state that lets it run, and links it as a sub-issue so that its parent shows progress. */
public record SeedChild(int index, PinnedState.Patch seed) implements Effect {
    private static final Logger LOG = LoggerFactory.getLogger(SeedChild.class);

    @Override
    public void perform(Pass pass) {
        pass.lookAgain();
        pass.commitTo(pass.state().list(Family.CHILDREN).get(index), child -> {
            var state = child.state();
            var owed = new PinnedState();
            owed.apply(seed);
            if (!state.has(Family.PARENT)) {
                link(pass, child.issue());
                state.apply(seed);
                // The requirements as they stand now are the baseline for any later edit.
                state.set(Keys.REQUIREMENTS, child.conversation().requirements().hash());
                state.unpark();
            } else if (!state.get(Late.ANCESTRY).equals(owed.get(Late.ANCESTRY))) {
                state.put(Late.ANCESTRY, owed.get(Late.ANCESTRY));
                state.unpark();
            }
            return Step.none();
        });
    }

    /** The pinned state is the truth, so a server that won't link costs only a log line. */
    private static void link(Pass parent, Issue child) {
        try {
            parent.project().github().linkSubIssue(parent.number(), child);
        } catch (Refused e) {
            LOG.info("{}: #{} was not linked as a sub-issue: {}", parent, child.number(), e.getMessage());
        }
    }
}
