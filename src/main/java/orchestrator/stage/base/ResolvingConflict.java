package orchestrator.stage.base;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import orchestrator.agent.Ending;
import orchestrator.config.Setting;
import orchestrator.event.Event;
import orchestrator.git.Worktree;
import orchestrator.state.Keys;
import orchestrator.state.Label;
import orchestrator.state.Park;
import orchestrator.state.Shapes;
import orchestrator.text.Text;
import orchestrator.workflow.Candidate;
import orchestrator.workflow.Delivery;
import orchestrator.workflow.FixRound;
import orchestrator.workflow.Pass;
import orchestrator.workflow.Run;
import orchestrator.workflow.Stage;
import orchestrator.workflow.Step;
import orchestrator.workflow.Task;
import orchestrator.workflow.conversation.Input;
import orchestrator.workflow.conversation.Quoted;
import orchestrator.workflow.reply.ReportReply;
import orchestrator.workflow.report.Approval;

/** Resolving conflict: the branch is rebased onto the base, by the developer where git can't, and reviewed again. */
public final class ResolvingConflict implements Stage {
    private static final int MAX_FILES = 20;

    @Override
    public Step next(Pass pass) {
        var state = pass.state();
        state.unparkPing();
        var worktree = pass.checkouts().open();
        if (state.parked()) {
            return pass.conversation().edited()
                    ? onEdit(pass)
                    : pass.parks()
                            .await(
                                    input -> onReply(pass, input, "conflict-reply"),
                                    input -> onReply(pass, input, "conflict-retry"),
                                    Step::none);
        }
        if (worktree.rebasing()) {
            return state.holds(Keys.CONFLICT_FROM, pass.pull().head())
                    ? resolve(pass, worktree.conflictedFiles())
                    : parkOpenRebase(pass, "");
        }
        return switch (pass.checkouts().position()) {
            case LEVEL -> level(pass);
            case AHEAD -> recover(pass);
            case DIVERGED ->
                state.holds(Keys.CONFLICT_FROM, pass.pull().head())
                                || state.holds(Keys.BUILT_ON, pass.pull().head())
                        ? recover(pass)
                        : parkDiverged(pass);
            case BEHIND -> parkDiverged(pass);
        };
    }

    @Override
    public Step after(Run run, Pass pass) {
        var developer = pass.developer();
        if (run.ended(Ending.TIMED_OUT, Ending.OUT_OF_QUOTA, Ending.PROVIDER_FAILED, Ending.SIGNED_OUT)) {
            return developer.parkOn(run);
        }
        if (pass.checkouts().open().rebasing()) {
            return parkOpenRebase(
                    pass, run.spoke() ? pass.quoting().words(run.outcome().reply()) : run.trouble(pass));
        }
        var delivery = delivery(pass);
        if (run.task() == Task.DRIFT || pass.reports().owed()) {
            return delivery.after(run);
        }
        if (!delivery.unpushed()) {
            // After a reply, the checkout may simply have taken in what someone pushed.
            return run.task() == Task.REPLY && !(ReportReply.of(run.outcome()) instanceof ReportReply.None)
                    ? Step.none().goOn(pass)
                    : developer.parkOn(run);
        }
        return developer
                .parkIfUntidy(Park.UNTIDY_RUN)
                .orElseGet(() -> publish(pass, run.headAfter(), "agent_resolved"));
    }

    private static Step level(Pass pass) {
        var state = pass.state();
        var head = pass.pull().head();
        if (pass.reports().publishable()) {
            return pass.reports().publish(head).again();
        }
        if (state.holds(Keys.CONFLICT_SETTLED, head)) {
            return handOn(pass, head, state.get(Keys.CONFLICT_OUTCOME).orElse("recovered_push"));
        }
        if (pass.conversation().drifted()) {
            return onEdit(pass);
        }
        if (state.count(Keys.CONFLICT_ROUND) >= pass.setting(Setting.MAX_CONFLICT_ROUNDS)) {
            return pass.parks()
                    .park(
                            Park.CONFLICT_CAP,
                            ":no_entry: #%d has had %d conflict rounds, and %s needs another."
                                    .formatted(pass.pull().number(), state.count(Keys.CONFLICT_ROUND), head),
                            "Reply here to have the developer rebase it once more, or rebase it yourself and change the label to `workflow:validating`.");
        }
        return pass.developer().parkIfUntidy(Park.DIRTY_WORKTREE).orElseGet(() -> rebase(pass, head));
    }

    private static Step rebase(Pass pass, String head) {
        var base = pass.checkouts().base();
        var facts = pass.facts(head);
        if (pass.history().contains(head, base)) {
            return handOn(pass, head, "base_up_to_date").emit(new Event.MergeAttempt(facts, "base_rebase", "success"));
        }
        var worktree = pass.checkouts().open();
        if (!pass.state().holds(Keys.CONFLICT_FROM, head)) {
            if (worktree.trial(base) instanceof Worktree.Rebase.Clean clean) {
                return publish(pass, Candidate.of(clean.commit(), head).rewriting(head), "base_rebased_clean")
                        .emit(new Event.MergeAttempt(facts, "base_rebase", "success"));
            }
            // Pinned before the branch is touched, so that a later pass knows which head the checkout may replace.
            pass.state().set(Keys.CONFLICT_FROM, head);
            return Step.none().again();
        }
        var rebase = worktree.rebase(base);
        if (rebase instanceof Worktree.Rebase.Clean clean) {
            return publish(pass, clean.commit(), "base_rebased_clean")
                    .emit(new Event.MergeAttempt(facts, "base_rebase", "success"));
        }
        if (rebase instanceof Worktree.Rebase.Conflicted conflicted) {
            return resolve(pass, conflicted.files()).emit(new Event.MergeAttempt(facts, "base_rebase", "conflict"));
        }
        worktree.abortRebase();
        return pass.parks()
                .park(
                        Park.REBASE_FAILED_NO_FILES,
                        "The rebase failed with no conflicted file:\n\n"
                                + pass.quoting().output(((Worktree.Rebase.Failed) rebase).reason()))
                .emit(new Event.MergeAttempt(facts, "base_rebase", "failed"));
    }

    private static Step resolve(Pass pass, List<String> files) {
        var listed = files.stream().limit(MAX_FILES).map(file -> "- " + file).collect(joining("\n"))
                + (files.size() > MAX_FILES ? "\n- and " + (files.size() - MAX_FILES) + " more" : "");
        return pass.developer()
                .resume(Task.CONFLICT, "conflict", Map.of("count", files.size(), "files", listed), Quoted.NOTHING);
    }

    /** Pushes commits that an earlier pass left in the checkout. */
    private static Step recover(Pass pass) {
        return pass.developer().parkIfUntidy(Park.DIRTY_WORKTREE).orElseGet(() -> {
            if (pass.reports().owed()) {
                return pass.reports().publishable()
                        ? delivery(pass).publishLeftover()
                        : delivery(pass).unreported("The checkout has commits that no report covers.");
            }
            return publish(pass, pass.checkouts().open().head(), "recovered_push");
        });
    }

    private static Step publish(Pass pass, String commit, String outcome) {
        var builtOn = pass.finishedRun()
                .map(Run::builtOn)
                .filter(head -> !head.isEmpty())
                .or(() -> pass.state().get(Keys.CONFLICT_FROM))
                .orElse("");
        pass.state().put(Keys.CONFLICT_FROM, Optional.of(builtOn).filter(Shapes::isCommit));
        return publish(pass, Candidate.of(commit, builtOn), outcome);
    }

    private static Step publish(Pass pass, Candidate rebased, String outcome) {
        var commit = rebased.commit();
        boolean counts = !outcome.equals("recovered_push")
                || pass.history().contains(commit, pass.checkouts().base());
        var candidate = rebased.owing(pass.reports().oweForRewrite(commit).andThen(state -> {
            state.clear(Keys.CONFLICT_FROM);
            if (counts) {
                state.set(Keys.CONFLICT_SETTLED, commit);
                state.set(Keys.CONFLICT_OUTCOME, outcome);
            }
        }));
        return pass.publisher()
                .publish(
                        candidate,
                        counts ? handOn(pass, commit, outcome) : Step.none().again());
    }

    private static Step handOn(Pass pass, String head, String outcome) {
        var facts = pass.facts(head);
        var now = pass.now();
        return Step.none()
                .pin(state -> {
                    state.increment(Keys.CONFLICT_ROUND);
                    state.set(Keys.LAST_CONFLICT_RESOLVED_AT, now);
                    state.clear(Keys.CONFLICT_SETTLED, Keys.CONFLICT_OUTCOME, Keys.CONFLICT_FROM);
                    Approval.voidForNewHead(state);
                    FixRound.forget(state);
                })
                .moveTo(Label.VALIDATING)
                .emit(new Event.ConflictRound(
                        new Event.PullFacts(facts.prNumber(), head, 0, facts.retryCount(), facts.conflictRound() + 1),
                        "incremented",
                        outcome));
    }

    private static Step onEdit(Pass pass) {
        return pass.developer()
                .onDrift(pass.pull().number(), pass.conversation().unread());
    }

    private static Step onReply(Pass pass, Input input, String prompt) {
        return pass.developer()
                .resume(
                        Task.REPLY,
                        prompt,
                        Map.of("replies", Text.blockquote(input.text())),
                        input.hasWords() ? input.quoted() : input.leadingControls());
    }

    private static Step parkOpenRebase(Pass pass, String words) {
        return pass.parks()
                .park(
                        Park.REBASE_IN_PROGRESS,
                        Text.paragraphs("The rebase is left half done, so nothing was pushed.", words));
    }

    private static Step parkDiverged(Pass pass) {
        return pass.parks()
                .park(
                        Park.DIVERGED_BRANCH,
                        "The pull request is at " + pass.pull().head()
                                + ", which the checkout lacks: someone has pushed to it. I have overwritten nothing.",
                        "Reply here, and the developer will take their commits in and go on with the rebase.");
    }

    /** An edit's commit ends the round; a report alone or an ACK leaves the rebase still to do. */
    private static Delivery delivery(Pass pass) {
        return new Delivery(pass, new Delivery.Route() {
            @Override
            public Step onward(boolean pushed) {
                return pushed
                        ? handOn(pass, pass.checkouts().open().head(), "drift_resolved")
                        : Step.none().goOn(pass);
            }

            @Override
            public Optional<Step> acknowledged(String reason) {
                return Optional.of(Step.none()
                        .sayOnPull(pass.developer().acknowledgement(reason))
                        .goOn(pass));
            }

            @Override
            public boolean pushesStranded() {
                return false;
            }
        });
    }
}
