package orchestrator.publish;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import orchestrator.state.Change;
import orchestrator.state.HasState;
import orchestrator.state.Key;

/**
 * What is known of the commits on the branch.
 *
 * @param rewrittenFrom the pull request's head that they rewrite, and so may replace
 * @param beforeFirstRun where the checkout stood before a run in implementing that did not finish
 * @param beforeFix the same for a run over a pull request
 * @param unfinished a commit of a run that did not finish, and so could give no report
 * @param inherited the commit that a question or a discussion left, which is no work of the developer's
 * @param onItsWay the pushed commit that is on its way to review. No other takes its place without a run
 * @param forkedFrom the fork point of our last push, for a host that never saw the base as it was then
 * @param squashed people's commits that now live only inside a squash of ours, newest first
 */
public record WorkState(
        Optional<String> rewrittenFrom,
        Optional<String> beforeFirstRun,
        Optional<String> beforeFix,
        Optional<String> unfinished,
        Optional<String> inherited,
        Optional<String> onItsWay,
        Optional<String> forkedFrom,
        List<String> squashed) {
    private static final Key<String> REWRITTEN_FROM =
            Key.commit("rewritten_from_sha").removable();
    private static final Key<String> BEFORE_FIRST_RUN = Key.commit("pre_implement_sha");
    private static final Key<String> BEFORE_FIX = Key.commit("pre_dev_fix_sha");
    private static final Key<String> UNFINISHED = Key.commit("implementing_incomplete_run_sha");
    private static final Key<String> INHERITED = Key.commit("read_only_baseline_sha");
    private static final Key<String> ON_ITS_WAY =
            Key.of("implementing_handoff_sha", String.class).removable();
    private static final Key<String> FORKED_FROM =
            Key.commit("forked_from_base_sha").removable();
    private static final Key<List<String>> SQUASHED =
            Key.list("squashed_peoples_commits", String.class).removable();
    private static final int KEPT_SQUASHED = 20;

    public static WorkState of(HasState holder) {
        var state = holder.state();
        return new WorkState(
                state.get(REWRITTEN_FROM),
                state.get(BEFORE_FIRST_RUN),
                state.get(BEFORE_FIX),
                state.get(UNFINISHED),
                state.get(INHERITED),
                state.get(ON_ITS_WAY),
                state.get(FORKED_FROM),
                state.list(SQUASHED));
    }

    /** Whether what is on record here names a head, and so would be lost if that head were rewritten. */
    public boolean tiedToHead() {
        return inherited.isPresent() || unfinished.isPresent();
    }

    public static Change rewriting(Optional<String> remoteHead) {
        return REWRITTEN_FROM.put(remoteHead);
    }

    public static Change firstRunCutShort(String headBefore) {
        return BEFORE_FIRST_RUN.set(headBefore);
    }

    public static Change fixCutShort(Optional<String> headBefore) {
        return BEFORE_FIX.put(headBefore);
    }

    public static Change leftUnfinished(Optional<String> commit) {
        return UNFINISHED.put(commit);
    }

    public static Change inheriting(Optional<String> commit) {
        return INHERITED.put(commit);
    }

    public static Change goingToReview(Optional<String> commit) {
        return ON_ITS_WAY.put(commit);
    }

    static Change forkingFrom(String commit) {
        return FORKED_FROM.set(commit);
    }

    static Change squashing(List<String> commits) {
        return Change.given(state -> SQUASHED.set(Stream.concat(commits.stream(), state.list(SQUASHED).stream())
                        .distinct()
                        .limit(KEPT_SQUASHED)
                        .toList()))
                .onlyIf(!commits.isEmpty());
    }

    public static Change pushed() {
        return Change.clear(BEFORE_FIX, BEFORE_FIRST_RUN, REWRITTEN_FROM);
    }

    public static Change reachedReview() {
        return Change.clear(ON_ITS_WAY, BEFORE_FIRST_RUN, INHERITED);
    }
}
