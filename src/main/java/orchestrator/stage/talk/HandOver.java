package orchestrator.stage.talk;

import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import orchestrator.conversation.Conversation;
import orchestrator.conversation.Parks;
import orchestrator.discussion.DiscussionState;
import orchestrator.engine.Branch;
import orchestrator.engine.Parking;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.github.PullRequest;
import orchestrator.publish.ResetCheckout;
import orchestrator.publish.WorkState;
import orchestrator.run.Seat;
import orchestrator.run.Session;
import orchestrator.stage.Guard;
import orchestrator.state.Label;
import orchestrator.state.Park;
import orchestrator.text.Text;

/** A person has moved an issue into a conversation, or on to be built. Nothing that its agent left may pass as the developer's work. */
public final class HandOver implements Guard {
    /** The parks that a conversation can run into itself, and that are lifted there as anywhere. */
    private static final Park[] ANY_STAGE = {Park.GITHUB_REFUSED, Park.SETUP_FAILED};

    @Override
    public Step check(View view, Function<View, Step> rest) {
        if (view.wears(Label.QUESTION, Label.DISCUSSION)) {
            // What the issue waited for elsewhere is no concern of a conversation, which must start without it.
            boolean wouldHoldItUp = Set.of(Park.Lift.ANY_REPLY, Park.Lift.RETRY, Park.Lift.CONTINUE_ONLY)
                            .contains(new Parks(view).lift())
                    && !view.parked(ANY_STAGE);
            return view.after(Parking.parked(Park.AGENT_QUESTION).onlyIf(wouldHoldItUp), rest);
        }
        if (!view.wears(Label.IMPLEMENTING, Label.READY, Label.DECOMPOSING)) {
            return rest.apply(view);
        }
        var discussion = DiscussionState.of(view);
        if (FollowUp.awaited(view, Label.QUESTION) && !discussion.inFlight()) {
            return screen(view, Park.QUESTION_UNSAFE_RELABEL, Optional.empty());
        }
        return FollowUp.awaited(view, Label.DISCUSSION) || discussion.inFlight() || discussion.planPublished()
                ? screen(view, Park.DISCUSSION_UNSAFE_RELABEL, discussion.anchor())
                : rest.apply(view);
    }

    /** Asked before the endings: a pull request that the issue came with must not end a round or a plan in flight. */
    public Step unfinished(View view, Function<View, Step> rest) {
        return view.wears(Label.IMPLEMENTING) && DiscussionState.of(view).inFlight()
                ? check(view, rest)
                : rest.apply(view);
    }

    /** Whether a commit is on the base or is the pull request's head, so that no conversation made it. */
    static boolean vouched(View view, String commit) {
        return view.git().onBase(commit) || headsPull(view, commit);
    }

    /** Where a checkout can be reset to with no published work lost. */
    static String safeCommit(View view) {
        return view.openPull().map(PullRequest::head).orElse(view.target().baseRef());
    }

    private static boolean headsPull(View view, String commit) {
        return view.findPull().filter(pull -> pull.head().equals(commit)).isPresent();
    }

    private static Step screen(View view, Park refusal, Optional<String> anchor) {
        if (Branch.of(view).planOnItsWay().isPresent()) {
            return refuse(
                    refusal,
                    "Its plan is still being published.",
                    "Change the label back to `discussion` to finish that first.");
        }
        var checkout = Inspection.of(view);
        boolean baseWillDo = anchor.isEmpty()
                || view.findPull()
                        .filter(pull -> pull.state() == PullRequest.State.MERGED)
                        .isPresent();
        var stray = Stream.concat(checkout.tip().stream(), view.git().checkout().branchTip().stream())
                .filter(tip ->
                        !anchor.equals(Optional.of(tip)) && !(baseWillDo ? vouched(view, tip) : headsPull(view, tip)))
                .findFirst();
        if (stray.isEmpty() && checkout.clean()) {
            return view.findPull()
                    .filter(pull -> DiscussionState.of(view).planPublished())
                    .map(plan -> startOn(view, plan))
                    .orElseGet(() -> accept(view, checkout.tip()));
        }
        return refuse(
                refusal,
                Text.paragraphs(
                        stray.map(tip -> "Its checkout has moved to " + tip + ", which nobody asked for.")
                                .orElse(""),
                        checkout.findings(view)),
                "Keep what you want, run %s on the branch `%s`, and I will start."
                        .formatted(
                                Inspection.reset(anchor.orElseGet(() -> safeCommit(view))),
                                view.git().branch()));
    }

    private static Step refuse(Park park, String why, String wayOut) {
        return Step.parkOnce(park, "I can't start building this issue yet. " + why, wayOut)
                .retryLater();
    }

    /** The developer starts on the plan as its reviewers left it. */
    private static Step startOn(View view, PullRequest plan) {
        var start = plan.state() == PullRequest.State.MERGED
                ? Optional.of(view.git().base())
                : view.git().fetchBranch().filter(plan.head()::equals);
        return start.map(commit -> accept(view, start)
                        .with(DiscussionState.planAt(Optional.of(plan.head())), Branch.pushedAs(plan.head()))
                        .then(new ResetCheckout(commit)))
                .orElse(Step.none()
                        .waitingFor("the branch of its plan to be on the head of #" + plan.number())
                        .retryLater());
    }

    private static Step accept(View view, Optional<String> start) {
        var conversation = new Conversation(view);
        return Step.of(
                        WorkState.inheriting(start),
                        DiscussionState.over(),
                        Parking.lifted(),
                        conversation.requirementsSeen(),
                        conversation.allRead(),
                        Session.dropped(Seat.DEVELOPER))
                .continueNow();
    }
}
