package orchestrator.workflow.effect;

import java.time.Instant;
import java.util.Comparator;
import orchestrator.github.Issue;
import orchestrator.state.Family;
import orchestrator.state.Label;
import orchestrator.state.late.Late;
import orchestrator.workflow.Pass;

/**
 * Opens a child issue, blocked, and records it on its parent.
 *
 * @param notBefore a time of GitHub's own clock from before it can have been created
 * @param consumer whether it is pointed at the parent's snapshot
 */
public record CreateChild(String title, String body, String receipt, Instant notBefore, boolean consumer, boolean late)
        implements Effect {
    @Override
    public boolean landed(Pass pass) {
        var found = pass.project().github().ownIssues(notBefore.minusSeconds(60)).stream()
                .filter(issue -> !issue.pullRequest() && issue.body().contains(receipt))
                .min(Comparator.comparing(Issue::number));
        found.ifPresent(child -> record(pass, child.number()));
        return found.isPresent();
    }

    @Override
    public void perform(Pass pass) {
        pass.lookAgain();
        pass.noteWrite();
        record(pass, pass.project().github().createIssue(title, body, Label.BLOCKED.wireName()));
    }

    private void record(Pass pass, int child) {
        var state = pass.state();
        state.add(Family.CHILDREN, child);
        if (consumer) {
            state.add(Late.CONSUMERS, child);
        }
        if (late) {
            state.add(Late.SPLIT_CHILDREN, child);
            new Late.Resource(Late.Resource.Kind.CHILD, Integer.toString(child), Late.Resource.State.PENDING)
                    .enter(state);
        }
    }
}
