package orchestrator.discussion;

import java.util.Optional;
import orchestrator.engine.Branch;
import orchestrator.github.PullRequest;
import orchestrator.state.Change;
import orchestrator.state.HasState;
import orchestrator.state.Key;

/**
 * The rounds of a discussion, and the plan that it ends in.
 *
 * @param anchor the commit that the checkout stood on when the last round began
 * @param base what that round's commit is compared with
 * @param roundOpen whether that round has had no outcome yet
 * @param planPublished whether the pull request is the plan's, and nothing has been built on it yet
 * @param planCommit that pull request's head, until the implementation has reached its review
 */
public record DiscussionState(
        Optional<String> anchor,
        Optional<String> base,
        boolean roundOpen,
        Optional<String> planOnItsWay,
        boolean planPublished,
        Optional<String> planCommit) {
    private static final Key<String> BRANCH = Key.of("discussion_round_branch", String.class);
    private static final Key<String> ANCHOR = Key.commit("discussion_round_sha");
    private static final Key<String> BASE = Key.commit("discussion_base_sha");
    private static final Key<Boolean> ROUND_OPEN = Key.of("discussion_round_open", Boolean.class);
    private static final Key<String> PLAN_PATH = Key.of("discussion_plan_path", String.class);
    private static final Key<String> PLAN_COMMIT = Key.commit("discussion_plan_sha");

    public static DiscussionState of(HasState holder) {
        var state = holder.state();
        return new DiscussionState(
                state.get(ANCHOR),
                state.get(BASE),
                state.is(ROUND_OPEN),
                Branch.of(state).planOnItsWay(),
                state.has(PLAN_PATH),
                state.get(PLAN_COMMIT));
    }

    public boolean inFlight() {
        return roundOpen || planOnItsWay.isPresent();
    }

    /** Whether a pull request at this head holds the plan alone. */
    public boolean isPlan(String head) {
        return planPublished || planCommit.equals(Optional.of(head));
    }

    public static Change roundBegun(String branch, String anchor, String base) {
        return Change.all(BRANCH.set(branch), ANCHOR.set(anchor), BASE.set(base), ROUND_OPEN.set(true));
    }

    public static Change roundEnded() {
        return ROUND_OPEN.clear();
    }

    public static Change published(PullRequest pull, String path, String commit) {
        return Change.all(
                Branch.named(pull.branch()),
                Branch.withPull(pull.number()),
                PLAN_PATH.set(path),
                PLAN_COMMIT.set(commit),
                ANCHOR.set(commit),
                Branch.sendingPlan(Optional.empty()),
                roundEnded());
    }

    public static Change planAt(Optional<String> head) {
        return PLAN_COMMIT.put(head);
    }

    public static Change over() {
        return Change.clear(PLAN_PATH, BRANCH, ANCHOR, BASE, ROUND_OPEN);
    }
}
