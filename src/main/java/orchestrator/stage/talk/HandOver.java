package orchestrator.stage.talk;

import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import orchestrator.github.PullRequest;
import orchestrator.state.Keys;
import orchestrator.state.Label;
import orchestrator.state.Park;
import orchestrator.state.PinnedState;
import orchestrator.text.Text;
import orchestrator.workflow.Guard;
import orchestrator.workflow.Pass;
import orchestrator.workflow.Seat;
import orchestrator.workflow.Step;

/** A person has moved an issue into a conversation, or on to be built. Nothing that its agent left may pass as the developer's work. */
public final class HandOver implements Guard {
    /** The parks that a conversation can run into itself, and that are lifted there as anywhere. */
    private static final Park[] ANY_STAGE = {Park.GITHUB_REFUSED, Park.SETUP_FAILED};

    @Override
    public Optional<Step> check(Pass pass) {
        var state = pass.state();
        if (pass.wears(Label.QUESTION, Label.DISCUSSION)) {
            boolean liftedBeforeTheStage = state.park()
                    .filter(park -> Set.of(Park.Lift.ANY_REPLY, Park.Lift.RETRY, Park.Lift.CONTINUE_ONLY)
                            .contains(park.lift()))
                    .isPresent();
            if (liftedBeforeTheStage && !state.parked(ANY_STAGE)) {
                // What it waited for is no concern of a conversation, which must start without it.
                state.park(Park.AGENT_QUESTION);
            }
            return Optional.empty();
        }
        if (!pass.wears(Label.IMPLEMENTING, Label.READY, Label.DECOMPOSING)) {
            return Optional.empty();
        }
        if (FollowUp.awaited(pass, Label.QUESTION) && !inFlight(state)) {
            return Optional.of(screen(pass, Park.QUESTION_UNSAFE_RELABEL, Optional.empty()));
        }
        return FollowUp.awaited(pass, Label.DISCUSSION) || inFlight(state) || state.has(Keys.PLAN_PATH)
                ? Optional.of(screen(pass, Park.DISCUSSION_UNSAFE_RELABEL, state.get(Keys.ROUND_ANCHOR)))
                : Optional.empty();
    }

    /** Asked before the endings: a pull request that the issue came with must not end a round or a plan in flight. */
    public Optional<Step> unfinished(Pass pass) {
        return pass.wears(Label.IMPLEMENTING) && inFlight(pass.state()) ? check(pass) : Optional.empty();
    }

    /** Whether a commit is on the base or is the pull request's head, so that no conversation made it. */
    static boolean vouched(Pass pass, String commit) {
        return pass.history().contains(pass.checkouts().base(), commit) || headsPull(pass, commit);
    }

    /** Where a checkout can be reset to with no published work lost. */
    static String safeCommit(Pass pass) {
        return pass.findPull()
                .filter(PullRequest::open)
                .map(PullRequest::head)
                .orElse(pass.project().target().baseRef());
    }

    private static boolean inFlight(PinnedState state) {
        return state.is(Keys.ROUND_OPEN) || state.has(Keys.PLAN_PUBLISHING);
    }

    private static boolean headsPull(Pass pass, String commit) {
        return pass.findPull().filter(pull -> pull.head().equals(commit)).isPresent();
    }

    private static Step screen(Pass pass, Park refusal, Optional<String> anchor) {
        if (pass.state().has(Keys.PLAN_PUBLISHING)) {
            return refuse(
                    pass,
                    refusal,
                    "Its plan is still being published.",
                    "Change the label back to `discussion` to finish that first.");
        }
        var checkout = Inspection.of(pass);
        boolean baseWillDo = anchor.isEmpty()
                || pass.findPull()
                        .filter(pull -> pull.state() == PullRequest.State.MERGED)
                        .isPresent();
        var stray = Stream.concat(checkout.tip().stream(), pass.checkouts().worktree().branchTip().stream())
                .filter(tip ->
                        !anchor.equals(Optional.of(tip)) && !(baseWillDo ? vouched(pass, tip) : headsPull(pass, tip)))
                .findFirst();
        if (stray.isEmpty() && checkout.clean()) {
            return accept(pass, checkout);
        }
        return refuse(
                pass,
                refusal,
                Text.paragraphs(
                        stray.map(tip -> "Its checkout has moved to " + tip + ", which nobody has vouched for.")
                                .orElse(""),
                        checkout.findings(pass)),
                "Keep what you want, run %s on the branch `%s`, and I will start."
                        .formatted(Inspection.reset(anchor.orElseGet(() -> safeCommit(pass))), pass.branch()));
    }

    private static Step refuse(Pass pass, Park park, String why, String wayOut) {
        boolean roundOpen = pass.state().is(Keys.ROUND_OPEN);
        var step = pass.parks().parkOnce(park, "I can't start building this issue yet. " + why, wayOut);
        if (roundOpen) {
            // This park is no outcome of that round.
            pass.state().set(Keys.ROUND_OPEN, true);
        }
        return step.retryLater();
    }

    private static Step accept(Pass pass, Inspection checkout) {
        var state = pass.state();
        var plan = pass.findPull().filter(pull -> state.has(Keys.PLAN_PATH));
        var start = plan.isPresent() ? startOn(pass, plan.get()) : checkout.tip();
        if (plan.isPresent()) {
            if (start.isEmpty()) {
                return Step.none()
                        .waitingFor("the branch of its plan to be on the head of #"
                                + plan.get().number())
                        .retryLater();
            }
            pass.checkouts().open().reset(start.get());
            state.set(Keys.PLAN_COMMIT, plan.get().head());
            state.set(Keys.PUSHED, plan.get().head());
        }
        state.put(Keys.INHERITED, start);
        state.clear(Keys.PLAN_PATH, Keys.ROUND_BRANCH, Keys.ROUND_ANCHOR, Keys.ROUND_BASE, Keys.ROUND_OPEN);
        state.unpark();
        state.set(Keys.REQUIREMENTS, pass.conversation().requirements().hash());
        pass.conversation().readAll();
        Seat.DEVELOPER.dropSession(pass);
        return Step.none().again();
    }

    /** The plan as its reviewers left it; empty when its branch is gone or has moved since the pull request was read. */
    private static Optional<String> startOn(Pass pass, PullRequest plan) {
        return plan.state() == PullRequest.State.MERGED
                ? Optional.of(pass.checkouts().base())
                : pass.project().git().remote().fetch(pass.branch()).filter(plan.head()::equals);
    }
}
