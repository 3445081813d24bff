package orchestrator.stage.guard;

import java.util.Optional;
import orchestrator.github.PullRequest;
import orchestrator.state.Label;
import orchestrator.workflow.Guard;
import orchestrator.workflow.Pass;
import orchestrator.workflow.Step;

/** Leaves a pull request alone while it is in the merge queue: GitHub would refuse every push to its branch. */
public final class MergeQueue implements Guard {
    @Override
    public Optional<Step> check(Pass pass) {
        var merging = pass.project().github().merging();
        boolean queued = pass.label().filter(Label::published).isPresent()
                && pass.findPull().filter(PullRequest::open).isPresent()
                && merging.rules(pass.project().target().baseBranch()).queue()
                && merging.queued(pass.pull().number());
        // Nothing promises that leaving the queue shows in a watched list.
        return queued ? Optional.of(Step.none().retryLater().waitingFor("the merge queue")) : Optional.empty();
    }
}
