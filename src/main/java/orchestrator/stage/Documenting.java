package orchestrator.stage;

import java.util.Optional;
import java.util.function.Function;
import orchestrator.agent.Ending;
import orchestrator.git.Rewrites;
import orchestrator.state.Key;
import orchestrator.state.Keys;
import orchestrator.state.Label;
import orchestrator.state.Park;
import orchestrator.text.Text;
import orchestrator.workflow.Candidate;
import orchestrator.workflow.Checkouts;
import orchestrator.workflow.Launch;
import orchestrator.workflow.Pass;
import orchestrator.workflow.Run;
import orchestrator.workflow.Stage;
import orchestrator.workflow.Step;
import orchestrator.workflow.Subjects;
import orchestrator.workflow.Task;
import orchestrator.workflow.conversation.Quoted;
import orchestrator.workflow.reply.OneLiners;
import orchestrator.workflow.report.Approval;

/** Documenting: after an approval, the developer brings the docs in line with the change, once. */
public final class Documenting implements Stage {
    private static final Key<Long> UNWIND_ASKED_AT = Key.of("docs_drift_unwind_asked_at", Long.class);

    @Override
    public Step next(Pass pass) {
        var state = pass.state();
        if (state.has(Keys.REWRITE_DEBT)) {
            return Step.none().waitingFor("a report of its rewritten head, under workflow:validating");
        }
        return backToReview(pass)
                .orElseGet(() -> state.parked()
                        ? pass.parks()
                                .await(
                                        input -> again(pass, input.quoted()),
                                        input -> again(pass, input.leadingControls()),
                                        Step::none)
                        : withBranch(pass, head -> place(pass, head)));
    }

    @Override
    public Step after(Run run, Pass pass) {
        var developer = pass.developer();
        pass.conversation().carryPullWatermark();
        if (run.ended(Ending.TIMED_OUT, Ending.OUT_OF_QUOTA, Ending.UNFINISHED_STEPS)) {
            return developer.parkOn(run);
        }
        var noChange = OneLiners.noDocsChange(run.outcome().reply());
        return developer
                .parkIfUntidy(Park.UNTIDY_RUN)
                .or(() -> pushedByOthers(pass))
                .orElseGet(() -> {
                    if (!run.headAfter().equals(pass.pull().head()) && (run.committed() || noChange.isPresent())) {
                        return publish(pass, run.headAfter());
                    }
                    return noChange.map(reason -> finish(
                                    run.headAfter(),
                                    Keys.DocsVerdict.NO_CHANGE,
                                    Text.paragraphs(
                                            ":books: no docs changes required. (" + run.headAfter() + ")",
                                            pass.quoting().words(Text.tail(reason, 1000)))))
                            .orElseGet(() -> developer.parkOn(run));
                });
    }

    /** An approval that no longer covers the work, or an edit, sends the issue back with no docs run. */
    private static Optional<Step> backToReview(Pass pass) {
        var state = pass.state();
        if (pass.conversation().drifted() || state.is(Keys.DOCS_UNWIND)) {
            return Optional.of(announceEdit(pass).then(withBranch(pass, head -> unwind(pass, head))));
        }
        boolean stale = state.has(Keys.VERDICT) || state.has(Keys.APPROVED_HEAD) || !new Approval(pass).stands();
        return stale ? Optional.of(Step.none().moveTo(Label.VALIDATING)) : Optional.empty();
    }

    private static Step announceEdit(Pass pass) {
        var state = pass.state();
        var requirements = pass.conversation().requirements().hash();
        boolean announced = state.is(Keys.DOCS_UNWIND);
        state.set(Keys.DOCS_UNWIND, true);
        state.set(Keys.REQUIREMENTS, requirements);
        state.set(Keys.DRIFT_OPEN, true);
        state.set(Keys.REVIEW_ROUND, 0);
        state.set(Keys.ROUND_ALREADY_RESET, true);
        state.unpark();
        return announced
                ? Step.none()
                : Step.none()
                        .say(
                                ":pencil2: issue content changed; routing back to validating before any docs (requirements `%s`)."
                                        .formatted(Text.head(requirements, 8)));
    }

    /** What an unfinished docs run left describes the old requirements. */
    private static Step unwind(Pass pass, String head) {
        return pass.parks()
                .afterGit(
                        () -> {
                            pass.checkouts().open().reset(head);
                            pass.state().clear(Keys.DOCS_UNWIND, UNWIND_ASKED_AT, Keys.DOCS_SETTLED);
                            return Label.VALIDATING;
                        },
                        Park.UNREADABLE_WORKTREE,
                        "I could not clear the unfinished docs out of the checkout.",
                        Step.none()::moveTo);
    }

    private static Step withBranch(Pass pass, Function<String, Step> next) {
        return pass.parks()
                .afterGit(
                        pass.checkouts()::pullHead,
                        Park.FETCH_FAILED,
                        "I could not fetch `" + pass.branch() + "`.",
                        next);
    }

    private static Step place(Pass pass, String head) {
        return pushedByOthers(pass).orElseGet(() -> {
            if (pass.checkouts().catchUp() == Checkouts.Position.AHEAD) {
                return pass.developer()
                        .parkIfUntidy(Park.UNTIDY_RUN)
                        .orElseGet(() -> publish(pass, pass.checkouts().open().head()));
            }
            return pass.state().holds(Keys.DOCS_SETTLED, head) ? pushed(head) : document(pass, Quoted.NOTHING);
        });
    }

    /** Nobody has reviewed what a person pushed since the approval, so it must not reach the ping this way. */
    private static Optional<Step> pushedByOthers(Pass pass) {
        var head = pass.pull().head();
        boolean foreign = !pass.state().holds(Keys.PUSHED, head)
                && pass.state()
                        .get(Keys.APPROVED)
                        .map(approved -> !approved.sha().equals(head))
                        .orElseGet(() -> pass.checkouts().position() == Checkouts.Position.BEHIND);
        var position = pass.checkouts().position();
        if (foreign && (position == Checkouts.Position.BEHIND || position == Checkouts.Position.LEVEL)) {
            pass.state().unpark();
            Approval.withdraw(pass.state());
            return Optional.of(Step.none().moveTo(Label.VALIDATING));
        }
        return foreign || position == Checkouts.Position.DIVERGED
                ? Optional.of(pass.parks()
                        .park(
                                Park.DIVERGED_BRANCH,
                                "The pull request is at " + head
                                        + ", which is not what was approved or what the checkout was built on.",
                                "Reply here, and I will take it through review again."))
                : Optional.empty();
    }

    private static Step again(Pass pass, Quoted quoted) {
        return pushedByOthers(pass)
                .map(park -> {
                    quoted.commentsOnly().markRead(pass.state());
                    return park;
                })
                .orElseGet(() -> document(pass, quoted));
    }

    private static Step document(Pass pass, Quoted quoted) {
        pass.state().clear(Keys.DOCS_VERDICT);
        pass.state().set(Keys.DOCS_CHECKED, pass.checkouts().open().head());
        var prompt = pass.prompts().render("docs");
        // The prompt has the issue in it, so a new session needs nothing more.
        return Step.none().launch(Launch.resume(Task.DOCS, prompt, prompt, quoted));
    }

    private static Step publish(Pass pass, String head) {
        pass.state().clear(Keys.DOCS_VERDICT);
        return pass.parks()
                .afterGit(
                        () -> new Rewrites(pass.project().git()).reword(head, new Subjects(pass)::referenced),
                        Park.SUBJECT_AMEND_FAILED,
                        "I could not put the pull request's number into the subject of " + head
                                + ", so nothing was pushed.",
                        commit -> pass.publisher()
                                .publish(
                                        Candidate.of(commit, "")
                                                .rewriting(head)
                                                .owing(state -> state.set(Keys.DOCS_SETTLED, commit)),
                                        pushed(commit)));
    }

    private static Step pushed(String commit) {
        return finish(
                commit, Keys.DocsVerdict.UPDATED, ":books: documenting pass: pushed docs commit. (" + commit + ")");
    }

    private static Step finish(String head, Keys.DocsVerdict verdict, String notice) {
        return Step.none()
                .pin(state -> {
                    state.set(Keys.DOCS_CHECKED, head);
                    state.set(Keys.DOCS_VERDICT, verdict);
                    state.set(Keys.SILENT_PARKS, 0);
                    state.clear(Keys.DOCS_SETTLED);
                })
                .sayOnPull(notice)
                .moveTo(Label.IN_REVIEW);
    }
}
