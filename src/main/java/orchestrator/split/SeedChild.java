package orchestrator.split;

import orchestrator.conversation.Conversation;
import orchestrator.engine.Effect;
import orchestrator.engine.Parking;
import orchestrator.engine.Pass;
import orchestrator.engine.Step;
import orchestrator.github.Issue;
import orchestrator.github.Refused;
import orchestrator.state.PinnedState;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gives a child the pinned state that lets it run, and links it as a sub-issue so that its parent shows progress. */
public record SeedChild(int index, PinnedState.Patch seed) implements Effect {
    private static final Logger LOG = LoggerFactory.getLogger(SeedChild.class);

    @Override
    public void perform(Pass pass) {
        pass.lookAgain();
        var ancestry = Descent.of(seed.apply(PinnedState.BLANK)).ancestry();
        pass.commitTo(Family.of(pass).children().get(index), child -> {
            if (Descent.parentOnRecord(child)) {
                return Descent.of(child).ancestry().equals(ancestry)
                        ? Step.none()
                        : Step.of(Descent.withAncestry(ancestry), Parking.lifted());
            }
            link(pass, child.issue());
            // Any later edit is measured against the requirements as they stand now.
            return Step.of(seed, new Conversation(child).requirementsSeen(), Parking.lifted());
        });
    }

    /** The pinned state is the truth, so a server that won't link costs only a log line. */
    private static void link(Pass parent, Issue child) {
        try {
            parent.github().linkSubIssue(parent.number(), child);
        } catch (Refused e) {
            LOG.info("{}: #{} was not linked as a sub-issue: {}", parent, child.number(), e.getMessage());
        }
    }
}
