package orchestrator.split;

import java.time.Instant;
import java.util.Comparator;
import java.util.Optional;
import orchestrator.engine.Effect;
import orchestrator.engine.Pass;
import orchestrator.engine.View;
import orchestrator.github.Issue;
import orchestrator.state.Change;
import orchestrator.state.Label;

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
        var found = find(pass.view());
        found.ifPresent(pass::record);
        return found.isPresent();
    }

    @Override
    public void perform(Pass pass) {
        pass.lookAgain();
        pass.readings().noteWrite();
        pass.record(recorded(pass.github().createIssue(title, body, Label.BLOCKED.wireName())));
    }

    Optional<Change> find(View view) {
        return view.github().ownIssues(notBefore.minusSeconds(60)).stream()
                .filter(issue -> !issue.pullRequest() && issue.body().contains(receipt))
                .map(Issue::number)
                .min(Comparator.naturalOrder())
                .map(this::recorded);
    }

    private Change recorded(int child) {
        return Change.all(
                Family.withChild(child),
                SplitLedger.withConsumer(child).onlyIf(consumer),
                SplitLedger.withChild(child).onlyIf(late));
    }
}
