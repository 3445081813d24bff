package orchestrator.stage.conflict;

import orchestrator.config.Setting;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.event.Event;
import orchestrator.git.Worktree;
import orchestrator.publish.Candidate;
import orchestrator.publish.ForkPoint;
import orchestrator.review.ConflictState;
import orchestrator.review.ReportState;
import orchestrator.review.Reports;
import orchestrator.review.ReviewState;
import orchestrator.run.Developer;
import orchestrator.state.Park;

/** A new attempt at putting the pull request on the base. Git tries first. */
record Rebase(View view) {
    /** Only a new attempt is capped: all that comes before it finishes work that is already done. */
    Step attempt() {
        var head = view.pull().head();
        int rounds = ConflictState.of(view).round().orElse(0);
        if (ReportState.of(view).saved().isPresent()) {
            return Reports.parkUndeliverable(
                    "The developer's report was written before the issue or the branch last changed.");
        }
        if (rounds >= view.setting(Setting.MAX_CONFLICT_ROUNDS)) {
            return Step.park(
                    Park.CONFLICT_CAP,
                    ":no_entry: #%d has been rebased over a conflict %d times, and %s conflicts again."
                            .formatted(view.pull().number(), rounds, head),
                    "Reply here to have the developer rebase it once more, or rebase it yourself and change the label to `workflow:validating`.");
        }
        return new Developer(view).parkIfUntidy(Park.DIRTY_WORKTREE).orElseGet(() -> rebase(head));
    }

    private Step rebase(String head) {
        var base = view.git().base();
        var round = new Round(view);
        var fork = new ForkPoint(view);
        var trial = fork.upToDate(head) ? new Worktree.Rebase.Clean(head) : fork.trial();
        if (trial instanceof Worktree.Rebase.Conflicted conflicted) {
            return tried("conflict")
                    .with(ConflictState.begunOn(head))
                    .then(new BeginRebase(head, base, fork.upstream(head)))
                    .then(new Resolver(view).resolve(conflicted.files()));
        }
        if (trial instanceof Worktree.Rebase.Failed failed) {
            return tried("failed").then(Step.park(Park.REBASE_FAILED_NO_FILES, BeginRebase.failure(view, failed)));
        }
        var commit = ((Worktree.Rebase.Clean) trial).commit();
        if (commit.equals(head)) {
            return tried("success").then(round.end(head, ConflictState.Ending.BASE_UP_TO_DATE));
        }
        return tried("success")
                .then(
                        commit.equals(base)
                                ? round.parkEmptied()
                                : round.push(
                                        Candidate.of(Candidate.Kind.WORK, commit, head)
                                                .rewriting(head),
                                        ConflictState.Ending.BASE_REBASED_CLEAN));
    }

    private Step tried(String result) {
        return Step.none()
                .emitAtOnce(new Event.MergeAttempt(
                        ReviewState.facts(view, view.pull().head()), "base_rebase", result));
    }
}
