package orchestrator.stage.talk;

import java.util.List;
import java.util.Optional;
import orchestrator.git.Changes;
import orchestrator.github.PullRequest;
import orchestrator.state.Keys;
import orchestrator.state.Park;
import orchestrator.text.Text;
import orchestrator.workflow.Candidate;
import orchestrator.workflow.Finish;
import orchestrator.workflow.Pass;
import orchestrator.workflow.Seat;
import orchestrator.workflow.Step;
import orchestrator.workflow.Subjects;
import orchestrator.workflow.effect.DescribePull;
import orchestrator.workflow.effect.OpenPull;

/** A discussion's plan: one file, published as a pull request that closes nothing. */
record Plan(Pass pass) {
    private static final String CHOICES =
            "Merging the plan marks the issue `done`, and closing it marks the issue `rejected`. "
                    + "To have it built, change the issue's label to `workflow:implementing` first.";

    /** The step that an ending or a publication under way calls for, if there is one. */
    Optional<Step> follow() {
        var state = pass.state();
        if (state.has(Keys.PLAN_PATH) && state.has(Keys.PULL)) {
            return Optional.of(endWith(pass.pull()));
        }
        var publishing = state.get(Keys.PLAN_PUBLISHING);
        if (pass.issue().open()) {
            return publishing.flatMap(this::resume);
        }
        var carrier = publishing.flatMap(this::carrier);
        carrier.filter(pull -> !pull.open()).ifPresent(pull -> record(pull, publishing.orElseThrow()));
        return Optional.of(carrier.map(this::endWith).orElseGet(new Finish(pass)::abandoned));
    }

    /** Publishes the checkout's head, if it is the plan and nothing else. */
    Step publish() {
        var state = pass.state();
        var head = pass.checkouts().open().head();
        var fault = fault(head);
        if (fault.isPresent()) {
            return refuse(
                    Park.DISCUSSION_PLAN_INVALID,
                    "The agent must commit `%s` and nothing else, so I pushed nothing. %s"
                            .formatted(path(), fault.get()));
        }
        if (Seat.DISCUSSION.session(state).isEmpty()) {
            return unattributed(head);
        }
        state.set(Keys.PLAN_PUBLISHING, head);
        state.unpark();
        return carrier(head).map(pull -> adopt(pull, head)).orElseGet(() -> push(head));
    }

    /** The step after this one finds the pull request, as it would after a crash, and records it. */
    private Step push(String commit) {
        var foreign = remoteTip().filter(tip -> !pass.history().contains(commit, tip));
        if (foreign.isPresent()) {
            return pass.parks()
                    .park(
                            Park.DISCUSSION_PUSH_FAILED,
                            "The remote branch `%s` is at %s, which the plan %s was not built on, so I pushed nothing."
                                    .formatted(pass.branch(), foreign.get(), commit),
                            "Move that work to another branch and delete this one, then reply here to try again.");
        }
        return pass.publisher()
                .publishUnmeasured(
                        Candidate.of(commit, "").refusedAs(Park.DISCUSSION_PUSH_FAILED),
                        Step.none().then(pullRequest(commit)).again());
    }

    /** Empty when a person has reset the plan away before it went out. */
    private Optional<Step> resume(String commit) {
        var state = pass.state();
        var input = pass.conversation().unread();
        boolean failed = state.parked(Park.DISCUSSION_PUSH_FAILED);
        if (failed && !FollowUp.given(input)) {
            return Optional.of(Step.none());
        }
        var carrier = carrier(commit);
        if (carrier.filter(pull -> pull.state() != PullRequest.State.CLOSED).isPresent()) {
            return Optional.of(adopt(carrier.get(), commit));
        }
        var head = pass.checkouts().open().head();
        if (head.equals(commit)) {
            if (failed) {
                input.quoted().markRead(state);
            }
            return Optional.of(publish());
        }
        boolean onRemote = onRemote(commit);
        if (!onRemote && !new Anchor(pass).leftBy(head)) {
            state.clear(Keys.PLAN_PUBLISHING);
            return Optional.empty();
        }
        return Optional.of(carrier.map(closed -> adopt(closed, commit))
                .orElseGet(() -> pass.parks()
                        .parkOnce(
                                Park.DISCUSSION_STALE_PUBLICATION,
                                "I was publishing the plan %s, but the worktree has moved to %s."
                                        .formatted(commit, head),
                                onRemote
                                        ? "The plan is on the remote branch. Put the worktree back on it, or to drop it, close its pull request."
                                        : new Anchor(pass).resetAdvice())
                        .retryLater()));
    }

    private Step adopt(PullRequest pull, String commit) {
        if (Seat.DISCUSSION.session(pass.state()).isEmpty()) {
            return unattributed(commit);
        }
        record(pull, commit);
        var described = pull.body().contains(signature())
                ? Step.none()
                : Step.none().then(new DescribePull(pull.number(), description()));
        return pull.open()
                ? described.then(pass.parks()
                        .park(Park.DISCUSSION_PLAN_PUBLISHED, "The plan is in #" + pull.number() + ".", CHOICES))
                : described.goOn(pass);
    }

    private Step endWith(PullRequest pull) {
        return pull.open()
                ? Step.none().waitingFor("a decision on its plan, #" + pull.number())
                : new Finish(pass).with(pull);
    }

    private Step unattributed(String commit) {
        return refuse(
                Park.DISCUSSION_PLAN_UNATTRIBUTED,
                "There is a plan, %s, but I can't tell which session wrote it, so I am not publishing it."
                        .formatted(commit));
    }

    /** A publication under way is looked at on every pass, with no reply, so it says each thing once. */
    private Step refuse(Park park, String notice) {
        var advice = new Anchor(pass).resetAdvice();
        return pass.state().has(Keys.PLAN_PUBLISHING)
                ? pass.parks().parkOnce(park, notice, advice).retryLater()
                : pass.parks().park(park, notice, advice);
    }

    private OpenPull pullRequest(String commit) {
        var title = new Subjects(pass)
                .title(pass.quoting().inert(pass.history().commit(commit).subject()));
        return new OpenPull(title.isBlank() ? "Plan for #" + pass.number() : title, description(), OpenPull.Kind.PLAN);
    }

    private String description() {
        return Text.paragraphs(
                "Plan for #%d, as agreed on the issue thread.".formatted(pass.number()), signature(), CHOICES);
    }

    private String signature() {
        return "Generated by orchestrator (%s session `%s`) in the `discussion` stage."
                .formatted(
                        Seat.DISCUSSION.spec(pass).backend(),
                        Seat.DISCUSSION.session(pass.state()).orElseThrow());
    }

    /** A pull request of the branch, in any state, that has the commit. */
    private Optional<PullRequest> carrier(String commit) {
        return pass.project()
                .github()
                .pullCarrying(pass.branch(), commit)
                // GitHub moves an open one's head a moment after its branch.
                .or(() -> pass.findPull().filter(pull -> pull.open() && onRemote(commit)));
    }

    private boolean onRemote(String commit) {
        return remoteTip().filter(tip -> pass.history().contains(tip, commit)).isPresent();
    }

    private Optional<String> remoteTip() {
        var remote = pass.project().git().remote();
        return pass.project().github().tip(pass.branch()).map(tip -> remote.obtain(pass.branch(), tip));
    }

    private Optional<String> fault(String head) {
        var checkout = Inspection.of(pass);
        var base = pass.state().get(Keys.ROUND_BASE).filter(pass.history()::has);
        if (!checkout.clean()) {
            return Optional.of(checkout.findings(pass));
        }
        if (!pass.checkouts().worktree().onItsBranch()) {
            return Optional.of("HEAD is detached, or on a branch other than `" + pass.branch() + "`.");
        }
        if (base.isEmpty() || pass.history().mergeBase(base.get(), head).isEmpty()) {
            return Optional.of("I have no base on record that it can be compared with.");
        }
        var entries = new Changes(pass.project().git(), base.get(), head).entries();
        var paths = entries.stream().map(Changes.Entry::path).toList();
        if (!paths.equals(List.of(path()))) {
            return Optional.of(
                    paths.isEmpty()
                            ? "Its commit changes nothing."
                            : "The branch changes:\n\n" + pass.quoting().paths(paths));
        }
        return entries.get(0).isRegularFile()
                ? Optional.empty()
                : Optional.of("That path is deleted, or is not a regular file.");
    }

    private void record(PullRequest pull, String commit) {
        var state = pass.state();
        state.set(Keys.BRANCH, pull.branch());
        state.set(Keys.PULL, pull.number());
        state.set(Keys.PLAN_PATH, path());
        state.set(Keys.PLAN_COMMIT, commit);
        state.set(Keys.ROUND_ANCHOR, commit);
        state.clear(Keys.PLAN_PUBLISHING, Keys.ROUND_OPEN);
    }

    private String path() {
        return "plans/issue-" + pass.number() + ".md";
    }
}
