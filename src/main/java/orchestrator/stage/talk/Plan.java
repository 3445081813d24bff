package orchestrator.stage.talk;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import orchestrator.conversation.Conversation;
import orchestrator.delivery.Finish;
import orchestrator.discussion.DiscussionState;
import orchestrator.engine.Branch;
import orchestrator.engine.Parking;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.event.Wait;
import orchestrator.git.Changes;
import orchestrator.github.PullRequest;
import orchestrator.publish.Candidate;
import orchestrator.publish.DescribePull;
import orchestrator.publish.Finishing;
import orchestrator.publish.MoveCheckout;
import orchestrator.publish.OpenPull;
import orchestrator.publish.Subjects;
import orchestrator.run.Seat;
import orchestrator.sizegate.SizeGate;
import orchestrator.state.Change;
import orchestrator.state.Park;
import orchestrator.text.Text;

/** A discussion's plan: one file, published as a pull request that closes nothing. */
record Plan(View view) {
    private static final String CHOICES =
            "Merging the plan marks the issue `done`, and closing it marks the issue `rejected`. "
                    + "To have it built, change the issue's label to `workflow:implementing` first.";

    /** The step that an ending or a publication under way calls for; with neither, that of the next round. */
    Step follow(Function<View, Step> round) {
        var discussion = DiscussionState.of(view);
        if (discussion.planPublished() && Branch.of(view).pull().isPresent()) {
            return endWith(view, view.pull());
        }
        var commit = discussion.planOnItsWay();
        if (view.issue().open()) {
            return commit.flatMap(this::resume)
                    .orElseGet(() -> view.after(Branch.sendingPlan(Optional.empty()), round));
        }
        return commit.flatMap(this::carrier)
                .map(pull -> view.after(
                        DiscussionState.published(pull, path(), commit.orElseThrow())
                                .onlyIf(!pull.open()),
                        next -> endWith(next, pull)))
                .orElseGet(new Finish(view)::abandoned);
    }

    /** Publishes the checkout's head, if it is the plan and nothing else. */
    Step publish() {

        var head = view.git().open().head();
        var fault = fault(head);
        if (fault.isPresent()) {
            return refuse(
                    Park.DISCUSSION_PLAN_INVALID,
                    "The agent must commit `%s` and nothing else, so I pushed nothing. %s"
                            .formatted(path(), fault.get()));
        }
        if (Seat.DISCUSSION.session(view).isEmpty()) {
            return unattributed(head);
        }
        // One that is on its way was finished before, and may be on the remote.
        var finished = Branch.of(view).planOnItsWay().equals(Optional.of(head)) || onRemote(head)
                ? head
                : new Finishing(view).unpublished(head);
        if (!finished.equals(head)) {
            return Step.of(Branch.sendingPlan(Optional.of(finished)), DiscussionState.roundEnded(), Parking.lifted())
                    .then(new MoveCheckout(head, finished))
                    .continueNow();
        }
        var onItsWay =
                Change.all(Branch.sendingPlan(Optional.of(head)), DiscussionState.roundEnded(), Parking.lifted());
        return view.after(
                onItsWay,
                next -> carrier(head).map(pull -> adopt(pull, head)).orElseGet(() -> new Plan(next).push(head)));
    }

    /** The step after this one finds the pull request, as it would after a crash, and records it. */
    private Step push(String commit) {
        var foreign = remoteTip().filter(tip -> !view.git().history().contains(commit, tip));
        if (foreign.isPresent()) {
            return Step.park(
                    Park.DISCUSSION_PUSH_FAILED,
                    "The remote branch `%s` is at %s, which the plan %s was not built on, so I pushed nothing."
                            .formatted(view.git().branch(), foreign.get(), commit),
                    "Move that work to another branch and delete this one, then reply here to try again.");
        }
        return new SizeGate(view)
                .publish(
                        Candidate.of(Candidate.Kind.PLAN, commit, ""),
                        Step.none().then(pullRequest(commit)).continueNow());
    }

    /** Empty when a person has reset the plan away before it went out. */
    private Optional<Step> resume(String commit) {

        var input = new Conversation(view).unread();
        boolean failed = view.parked(Park.DISCUSSION_PUSH_FAILED);
        if (failed && !FollowUp.given(input)) {
            return Optional.of(Step.none());
        }
        var carrier = carrier(commit);
        if (carrier.filter(pull -> pull.state() != PullRequest.State.CLOSED).isPresent()) {
            return Optional.of(adopt(carrier.get(), commit));
        }
        var head = view.git().open().head();
        if (head.equals(commit)) {
            return Optional.of(
                    Step.of(input.quoted().markedRead().onlyIf(failed)).then(publish()));
        }
        boolean onRemote = onRemote(commit);
        if (!onRemote && !new Anchor(view).leftBy(head)) {

            return Optional.empty();
        }
        return Optional.of(carrier.map(closed -> adopt(closed, commit))
                .orElseGet(() -> Step.parkOnce(
                                Park.DISCUSSION_STALE_PUBLICATION,
                                "I was publishing the plan %s, but the worktree has moved to %s."
                                        .formatted(commit, head),
                                onRemote
                                        ? "The plan is on the remote branch. Put the worktree back on it, or to drop it, close its pull request."
                                        : new Anchor(view).resetAdvice())
                        .retryLater()));
    }

    private Step adopt(PullRequest pull, String commit) {
        if (Seat.DISCUSSION.session(view).isEmpty()) {
            return unattributed(commit);
        }
        var described = Step.of(DiscussionState.published(pull, path(), commit))
                .then(
                        pull.body().contains(signature())
                                ? Step.none()
                                : Step.of(new DescribePull(pull.number(), description())));
        return pull.open()
                ? described.then(
                        Step.park(Park.DISCUSSION_PLAN_PUBLISHED, "The plan is in #" + pull.number() + ".", CHOICES))
                : described.continueSoon();
    }

    private static Step endWith(View view, PullRequest pull) {
        return pull.open()
                ? Step.none()
                        .waitingFor(Wait.forPerson("a decision on its plan, #" + pull.number(), "Merge or close it.")
                                .onThePull())
                : new Finish(view).with(pull);
    }

    private Step unattributed(String commit) {
        return refuse(
                Park.DISCUSSION_PLAN_UNATTRIBUTED,
                "There is a plan, %s, but I can't tell which session wrote it, so I am not publishing it."
                        .formatted(commit));
    }

    /** A publication under way is looked at on every view, with no reply, so it says each thing once. */
    private Step refuse(Park park, String notice) {
        var advice = new Anchor(view).resetAdvice();
        return Branch.of(view).planOnItsWay().isPresent()
                ? Step.parkOnce(park, notice, advice).retryLater()
                : Step.park(park, notice, advice);
    }

    private OpenPull pullRequest(String commit) {
        var title = new Subjects(view)
                .title(view.quoting().inert(view.git().history().commit(commit).subject()));
        return new OpenPull(title.isBlank() ? "Plan for #" + view.number() : title, description(), OpenPull.Kind.PLAN);
    }

    private String description() {
        return Text.paragraphs(
                "Plan for #%d, as agreed on the issue thread.".formatted(view.number()), signature(), CHOICES);
    }

    private String signature() {
        return "Generated by orchestrator (%s session `%s`) in the `discussion` stage."
                .formatted(
                        Seat.DISCUSSION.spec(view).backend(),
                        Seat.DISCUSSION.session(view).orElseThrow());
    }

    /** A pull request of the branch, in any state, that has the commit. */
    private Optional<PullRequest> carrier(String commit) {
        return view.github()
                .pullCarrying(view.git().branch(), commit)
                // GitHub moves an open one's head a moment after its branch.
                .or(() -> view.findPull().filter(pull -> pull.open() && onRemote(commit)));
    }

    private boolean onRemote(String commit) {
        return remoteTip()
                .filter(tip -> view.git().history().contains(tip, commit))
                .isPresent();
    }

    private Optional<String> remoteTip() {
        return view.git().remoteTip(view.git().branch());
    }

    private Optional<String> fault(String head) {
        var checkout = Inspection.of(view);
        var base = DiscussionState.of(view).base().filter(view.git().history()::has);
        if (!checkout.clean()) {
            return Optional.of(checkout.findings(view));
        }
        if (!view.git().checkout().onItsBranch()) {
            return Optional.of(
                    "HEAD is detached, or on a branch other than `" + view.git().branch() + "`.");
        }
        if (base.isEmpty() || view.git().history().mergeBase(base.get(), head).isEmpty()) {
            return Optional.of("I have no base on record that it can be compared with.");
        }
        var entries = view.git().changes(base.get(), head).entries();
        var paths = entries.stream().map(Changes.Entry::path).toList();
        if (!paths.equals(List.of(path()))) {
            return Optional.of(
                    paths.isEmpty()
                            ? "Its commit changes nothing."
                            : "The branch changes:\n\n" + view.quoting().paths(paths));
        }
        return entries.get(0).isRegularFile()
                ? Optional.empty()
                : Optional.of("That path is deleted, or is not a regular file.");
    }

    private String path() {
        return "plans/issue-" + view.number() + ".md";
    }
}
