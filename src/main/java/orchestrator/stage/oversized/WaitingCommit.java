package orchestrator.stage.oversized;

import java.util.Optional;
import java.util.function.Function;
import orchestrator.conversation.Conversation;
import orchestrator.conversation.Input;
import orchestrator.conversation.Parks;
import orchestrator.engine.Branch;
import orchestrator.engine.Parking;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.publish.Candidate;
import orchestrator.publish.WaitingPush;
import orchestrator.sizegate.Cycle;
import orchestrator.sizegate.ExemptionState;
import orchestrator.sizegate.GateState;
import orchestrator.sizegate.Publication;
import orchestrator.sizegate.SizeGate;
import orchestrator.stage.Guard;
import orchestrator.state.Change;
import orchestrator.state.Label;
import orchestrator.state.Park;

/**
 * A commit that the gate has tried to count or has let through, and that is not pushed yet. No stage runs while the
 * checkout is anywhere else, or it would buy the work a second time or publish something that nobody agreed to.
 */
public final class WaitingCommit implements Guard {
    private static final Park UNMEASURED = Park.LATE_MEASUREMENT_FAILED;

    @Override
    public Step check(View view, Function<View, Step> rest) {
        if (view.label().filter(Label::building).isEmpty()) {
            return rest.apply(view);
        }
        // A commit whose work has gone to children needs no count.
        return parkIfDamaged(view)
                .orElseGet(() -> view.after(
                        Parking.liftedFrom(UNMEASURED)
                                .onlyIf(Cycle.in(Cycle.Status.SPLIT, view).isPresent()),
                        next -> hearPeople(next, rest)));
    }

    /** No stage runs on part of a record: the pull request that was measured against, a waiting push, or a moved exemption. */
    static Optional<Step> parkIfDamaged(View view) {
        String keys;
        if (GateState.of(view).isDamaged(GateState.Part.PUBLICATION)) {
            keys = "late_published_*";
        } else if (ExemptionState.of(view).unreportedProof().isPresent()) {
            keys = "late_rewrite_*";
        } else if (!view.wears(Label.DECOMPOSING) && WaitingPush.of(view).damaged()) {
            keys = "late_approved_*";
        } else {
            return Optional.empty();
        }
        return Optional.of(new SizeGate(view)
                .refuse(
                        "The `%s` keys in my pinned comment are incomplete, so I have pushed nothing.".formatted(keys),
                        "Restore them from that comment's edit history, and reply `/orchestrator continue`."));
    }

    private static Step hearPeople(View view, Function<View, Step> rest) {
        var waiting = WaitingPush.of(view)
                .commit()
                .or(() -> Cycle.in(Cycle.Status.IDLE, view)
                        .flatMap(cycle -> GateState.of(view).candidate()));
        var input = new Conversation(view).unread();
        var accepted = GateState.bypassedBy(Optional.empty());
        if (view.parked() && input.hasWords()) {
            // The developer is about to be resumed, and whatever comes of that is measured afresh.
            waiting.ifPresent(view.git()::restoreOn);
            return view.after(
                    GateState.cycleRetired().onlyIf(waiting.isPresent()).and(accepted), rest);
        }
        if (view.parked(Park.LATE_UNAUTHORIZED_EXEMPTION)) {
            return ExemptionState.of(view)
                    .commit()
                    .map(commit -> awaitOperator(view, commit))
                    .orElseGet(() -> rest.apply(view));
        }
        boolean first = view.wears(Label.IMPLEMENTING);
        if (view.parked(UNMEASURED)
                && !input.hasContinue()
                && (first
                        || GateState.of(view)
                                .bypassed()
                                .filter(head -> isPullHead(view, head))
                                .isPresent())) {
            return Step.none();
        }
        return view.after(
                accepted,
                next -> waiting.map(commit -> obstacle(next, commit, input)
                                .orElseGet(
                                        () -> next.after(lifting(next, input), lifted -> finish(lifted, commit, rest))))
                        // With no commit on record, nothing ties whatever the checkout has by now to this issue.
                        .orElseGet(() -> next.parked(UNMEASURED) && first
                                ? new Parks(next).refuseContinue(input)
                                : rest.apply(next)));
    }

    private static Change lifting(View view, Input input) {
        return Parks.liftedBy(input)
                .onlyIf(view.parked(Park.LATE_CANDIDATE_MOVED) || (view.parked(UNMEASURED) && input.hasContinue()));
    }

    private static Optional<Step> obstacle(View view, String commit, Input input) {
        boolean letThrough = WaitingPush.of(view).commit().isPresent();
        var park = view.parked(Park.LATE_CANDIDATE_MOVED) || (letThrough && view.wears(Label.IMPLEMENTING))
                ? Park.LATE_CANDIDATE_MOVED
                : UNMEASURED;
        var otherLabel = GateState.of(view)
                .publication()
                .map(Publication::sourceStage)
                .filter(stage -> !view.wears(stage) && !letThrough);
        return new LostWorktree(view, commit)
                .park(park, input.hasContinue())
                .or(
                        () -> Optional.of("the checkout is not clean on it. Put the checkout back")
                                .filter(moved -> !view.git().cleanOn(commit))
                                .or(() -> otherLabel.map(stage ->
                                        "it was made under `%s`. Put that label back".formatted(stage.wireName())))
                                .map(cause -> "%s is still to be pushed, but %s.".formatted(commit, cause))
                                // A person who asks for another try hears how it went.
                                .map(
                                        notice -> Step.of(Parks.liftedBy(input).onlyIf(input.hasContinue()))
                                                .then(
                                                        park == UNMEASURED
                                                                ? new SizeGate(view)
                                                                        .refuse(
                                                                                notice,
                                                                                "Then reply `/orchestrator continue`. Or reply with guidance for the developer.")
                                                                : Step.parkOnce(
                                                                        park,
                                                                        notice,
                                                                        "I will then carry on. Or reply with guidance for the developer."))));
    }

    private static Step finish(View view, String commit, Function<View, Step> rest) {
        if (isPullHead(view, commit)) {
            return view.after(
                    Change.all(
                            GateState.of(view).bookkeeping(),
                            Branch.pushedAs(commit),
                            Branch.sentTo(view.pull().number()),
                            GateState.cycleRetired()),
                    rest);
        }
        if (view.wears(Label.IMPLEMENTING)) {
            return view.after(WaitingPush.none(), rest);
        }
        if (view.parked(UNMEASURED)) {
            // The gate lifts this park itself, and says nothing of it.
            return view.occasion().retryDue() ? push(view, commit) : Step.none().retryLater();
        }
        return view.parked() ? new Parks(view).retry(lifted -> push(lifted, commit)) : push(view, commit);
    }

    /** Its stage cannot make this candidate again, so it stays on record, with that stage's bookkeeping, until it has landed. */
    private static Step push(View view, String commit) {
        var gate = GateState.of(view);
        var lease = WaitingPush.of(view).lease().or(() -> gate.publication().map(Publication::publishedSha));
        if (lease.isEmpty()) {
            return new SizeGate(view)
                    .refuse(
                            "%s is still to be pushed, but my pinned comment does not say which head it may replace."
                                    .formatted(commit),
                            "Restore `" + WaitingPush.leaseKey() + "` from its edit history, or reply with guidance.");
        }
        var candidate = Candidate.of(Candidate.Kind.WORK, commit, lease.get())
                .recording(gate.bookkeeping(), WaitingPush.none(), GateState.keeping(Change.NONE));
        return view.after(
                new SizeGate(view).publish(candidate, Step.none().continueNow()),
                next -> Step.of(WaitingPush.over(lease.get(), commit)
                        .and(GateState.keeping(gate.bookkeeping()))
                        .onlyIf(GateState.of(next).candidate().isEmpty())));
    }

    /** The command stays unread until the checkout can be published. */
    private static Step awaitOperator(View view, String commit) {
        return view.git().cleanOn(commit)
                ? Authorizing.onCommand(
                        view,
                        commit,
                        "unauthorized-exemption-refused",
                        () -> new SizeGate(view).measure(commit),
                        granted -> Step.none().continueNow())
                : Step.none().retryLater();
    }

    private static boolean isPullHead(View view, String commit) {
        return view.findPull().filter(pull -> pull.head().equals(commit)).isPresent();
    }
}
