package orchestrator.standing;

import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;
import orchestrator.conversation.OperatorCommand;
import orchestrator.engine.Parking;
import orchestrator.event.Wait;
import orchestrator.state.HasState;
import orchestrator.state.Park;

/** Each park in words for someone who has not read our docs. Its notice has the details. */
final class ParkWords {
    private static final String CONTINUE = "`" + OperatorCommand.CONTINUE.example() + "`";
    private static final String TRY_AGAIN = "Reply " + CONTINUE + " to try again, or reply with guidance.";

    /** These are looked at again by themselves, but only to see whether a person has repaired what is wrong. */
    private static final Set<Park> AWAIT_REPAIR = EnumSet.of(
            Park.STRANDED_UNPROVED,
            Park.UNRECORDED_REPORT_DEBT,
            Park.LATE_CANDIDATE_MOVED,
            Park.LATE_WORKTREE_MISSING,
            Park.LATE_WORKTREE_MUTATED);

    /** These are pinned as wanting an answer, and their stages take a bare continue too. */
    private static final Set<Park> FAILED_RUNS = EnumSet.of(
            Park.REVIEWER_NO_VERDICT,
            Park.DECOMPOSER_SILENT,
            Park.DECOMPOSER_TIMEOUT,
            Park.DECOMPOSER_DIRTY,
            Park.DECOMPOSER_INVALID_MANIFEST,
            Park.QUESTION_SILENT,
            Park.QUESTION_TIMEOUT,
            Park.DISCUSSION_SILENT,
            Park.DISCUSSION_TIMEOUT);

    private ParkWords() {}

    /** Empty when the issue is not parked. */
    static Optional<Wait> of(HasState holder) {
        var parking = Parking.of(holder);
        return parking.park()
                .map(pinned -> Parking.cause(holder)
                        .map(ParkWords::of)
                        .orElse(Wait.forPerson("an answer", "My last comment says why I stopped. Reply to it.")));
    }

    private static Wait of(Park park) {
        return new Wait(
                park.eventReason(),
                reason(park),
                park.lift() != Park.Lift.RETRY || AWAIT_REPAIR.contains(park),
                wayOut(park),
                Set.of(
                                Park.UNMERGEABLE,
                                Park.BASE_CHANGED,
                                Park.CHECKS_FAILING,
                                Park.CHECKS_PENDING,
                                Park.DISCUSSION_PLAN_PUBLISHED)
                        .contains(park));
    }

    /** The command that ends the park, if one does. */
    static Optional<OperatorCommand> command(Park park) {
        return switch (park) {
            case AGENT_RUN_LIMIT -> Optional.of(OperatorCommand.ADD_AGENT_RUNS);
            case COST_LIMIT -> Optional.of(OperatorCommand.ADD_BUDGET);
            case REVIEW_CAP -> Optional.of(OperatorCommand.ADD_REVIEW_ROUNDS);
            case LATE_SINGLE_DECISION, LATE_UNAUTHORIZED_EXEMPTION -> Optional.of(OperatorCommand.AUTHORIZE_OVERSIZED);
            case RETRY_CAP -> Optional.of(OperatorCommand.CONTINUE);
            default ->
                Optional.of(OperatorCommand.CONTINUE)
                        .filter(any -> FAILED_RUNS.contains(park)
                                || (park.lift() != Park.Lift.ANSWER && park.lift() != Park.Lift.OWN));
        };
    }

    private static String reason(Park park) {
        return switch (park) {
            case AGENT_QUESTION -> "The developer has a question.";
            case AGENT_TIMEOUT -> "The developer ran out of time.";
            case AGENT_SILENT -> "The developer's run failed.";
            case AGENT_KILLED -> "The agent's process keeps being killed on the daemon's host.";
            case AGENT_EXECUTION_FAILED -> "The developer stopped with a command still running.";
            case UNTIDY_RUN, DIRTY_WORKTREE, AUTO_BASE_REBASE_DIRTY -> "Files were left uncommitted.";
            case UNREADABLE_RUN,
                    UNREADABLE_WORKTREE,
                    UNREADABLE_HEAD,
                    UNREADABLE_DIVERGENCE,
                    DISCUSSION_UNREADABLE_WORKTREE -> "Git cannot read the checkout.";
            case STALE_RECOVERED_WORK -> "The issue has changed since the commits on its branch were made.";
            case REPORT_UNDELIVERABLE -> "The work has no up-to-date report from the developer.";
            case REPORT_RECORD_DAMAGED -> "My record of the developer's report is damaged.";
            case FIRST_PUSH_FAILED, PUSH_FAILED, DISCUSSION_PUSH_FAILED -> "The branch could not be pushed.";
            case GITHUB_REFUSED -> "GitHub refused a request.";
            case SETUP_FAILED -> "The checkout could not be set up.";
            case NO_PULL_REQUEST, MISSING_PR_NUMBER -> "Its label needs a pull request, and it has none.";
            case RETRY_CAP -> "It has been started afresh as often as one day allows.";
            case AGENT_RUN_LIMIT -> "It has used all the agent runs that it is allowed.";
            case COST_LIMIT -> "It has cost as much as it is allowed to.";
            case REVIEW_CAP -> "Its review rounds are used up, and the reviewer has not approved.";
            case REVIEWER_TIMEOUT -> "The reviewer ran out of time.";
            case REVIEWER_FAILED -> "The reviewer's run failed.";
            case REVIEWER_USAGE_LIMIT -> "The reviewer's account has reached its usage limit.";
            case REVIEWER_UNVERIFIED ->
                "The reviewer's verdict does not count, since it did not check the change as it must.";
            case REVIEWER_UNRECORDED,
                    UNRECORDED_REPORT_DEBT,
                    AUTO_BASE_REBASE_UNRECORDED_DEBT,
                    LATE_RESULT_UNRECORDABLE -> "My pinned comment has no room left.";
            case REVIEWER_NO_VERDICT -> "The reviewer neither approved nor asked for changes.";
            case VERIFY_FAILED -> "A verify command failed.";
            case VERIFY_TIMEOUT -> "A verify command ran out of time.";
            case VERIFY_DIRTY -> "The checkout had uncommitted files when it was to be verified.";
            case VERIFY_HEAD_CHANGED, VERIFY_TREE_CHANGED ->
                "A verify command changed the commit that it was to check.";
            case SQUASH_FAILED -> "The approved commits could not be replaced by one.";
            case UNMERGEABLE -> "The pull request conflicts with its base branch.";
            case BASE_CHANGED -> "The pull request was pointed at another base branch.";
            case CHECKS_FAILING -> "Checks fail on the pull request.";
            case CHECKS_PENDING -> "Checks on the pull request do not finish.";
            case STRANDED_UNPROVED -> "The checkout has work that I cannot safely push.";
            case FETCH_FAILED -> "The branch could not be fetched.";
            case DIVERGED_BRANCH -> "A push would overwrite someone's work, or bring back work that was removed.";
            case SUBJECT_AMEND_FAILED -> "A commit's message could not be rewritten.";
            case REBASE_IN_PROGRESS, REBASE_FAILED_NO_FILES, AUTO_BASE_REBASE_FAILED ->
                "A rebase onto the base branch did not finish.";
            case CONFLICT_CAP -> "It still conflicts with the base branch after every try that is allowed.";
            case AUTO_BASE_REBASE_PUSH_FAILED -> "The rebased branch could not be pushed.";
            case DECOMPOSER_QUESTION, LATE_QUESTION -> "The planner has a question.";
            case DECOMPOSER_SILENT -> "The planner's run failed.";
            case DECOMPOSER_TIMEOUT, LATE_ADJUDICATOR_TIMEOUT -> "The planner ran out of time.";
            case DECOMPOSER_DIRTY, LATE_WORKTREE_MUTATED -> "The planner changed files, though it may only read.";
            case DECOMPOSER_INVALID_MANIFEST, LATE_MANIFEST_INVALID -> "The planner's answer could not be used.";
            case DECOMPOSITION_CRASH, LATE_CHILDREN_FAILED -> "Its sub-issues could not all be created.";
            case CHILD_REJECTED -> "One of its sub-issues was rejected.";
            case CHILD_MANUALLY_CLOSED -> "One of its sub-issues was closed without a merge.";
            case BLOCKED_NO_CHILDREN, UMBRELLA_NO_CHILDREN ->
                "Its label says that it waits for sub-issues, and it has none.";
            case LINEAGE_UNPROVED -> "My record of one of its sub-issues was changed.";
            case QUESTION_ANSWER -> "The question has an answer.";
            case DISCUSSION_RESPONSE -> "It is your turn in the discussion.";
            case QUESTION_SILENT, DISCUSSION_SILENT -> "The agent's run failed.";
            case QUESTION_TIMEOUT, DISCUSSION_TIMEOUT -> "The agent ran out of time.";
            case QUESTION_COMMITS, QUESTION_DIRTY, DISCUSSION_COMMITS, DISCUSSION_DIRTY ->
                "The agent changed files, though it may only read.";
            case QUESTION_UNSAFE_RELABEL, DISCUSSION_UNSAFE_RELABEL, DISCUSSION_STRANDED ->
                "The checkout has changes that nobody asked for.";
            case DISCUSSION_PLAN_INVALID, DISCUSSION_PLAN_UNATTRIBUTED, DISCUSSION_STALE_PUBLICATION ->
                "The plan cannot be published as it is.";
            case DISCUSSION_PLAN_PUBLISHED -> "Its plan is a pull request that waits for your decision.";
            case LATE_MEASUREMENT_FAILED, LATE_REVISION_UNMEASURED -> "The size of the change could not be measured.";
            case LATE_CANDIDATE_MOVED -> "The checkout changed while its commit was being published.";
            case LATE_SINGLE_DECISION, LATE_UNAUTHORIZED_EXEMPTION ->
                "The change is over the size limit, and is not being split.";
            case LATE_CONTENT_DRIFT -> "The issue was edited while its oversized change waited.";
            case LATE_REVISION_DIRTY -> "The developer left files uncommitted when it reworked the oversized change.";
            case LATE_REVISION_UNANSWERED -> "The developer did not rework the oversized change.";
            case LATE_EVIDENCE_MISSING, LATE_WORKTREE_MISSING ->
                "The oversized commit, or its checkout, is not on this host.";
            case LATE_GENERATION_INCOMPLETE -> "My record of the oversized change is incomplete.";
            case LATE_PLAN_PR_HOLD_FAILED, LATE_PR_UNRECONCILED, LATE_SUPERSESSION_FAILED ->
                "The pull request of the oversized change could not be updated.";
            case LATE_SNAPSHOT_FAILED -> "The oversized change could not be saved for its sub-issues.";
            case LATE_SNAPSHOT_RECLAIMED, LATE_SNAPSHOT_REPOINTED ->
                "The saved work that it was to build on is gone or has changed.";
            case FAILED_READING -> "Something could not be read from GitHub.";
        };
    }

    private static String wayOut(Park park) {
        var command = command(park).map(known -> "`" + known.example() + "`").orElse("");
        return switch (park) {
            case AGENT_QUESTION, DECOMPOSER_QUESTION, LATE_QUESTION, DISCUSSION_RESPONSE -> "Reply with your answer.";
            case QUESTION_ANSWER -> "Reply to ask more, or close the issue.";
            case AGENT_RUN_LIMIT, COST_LIMIT, REVIEW_CAP, RETRY_CAP -> "To allow more, reply " + command + ".";
            case LATE_SINGLE_DECISION, LATE_UNAUTHORIZED_EXEMPTION ->
                "Reply " + command
                        + " to publish it whole (my notice on the issue has the id), or say how it should change.";
            case GITHUB_REFUSED, SETUP_FAILED -> "Mend the cause, then reply " + command + ".";
            case UNMERGEABLE ->
                "Resolve the conflict, or label the issue `workflow:resolving_conflict` to have the developer do it.";
            case BASE_CHANGED -> "Change its base back, or finish it yourself.";
            case CHECKS_FAILING, CHECKS_PENDING -> "Run them again, or reply with what the developer should do.";
            case NO_PULL_REQUEST, MISSING_PR_NUMBER -> "Label it `workflow:implementing` and reply, to have it built.";
            case CHILD_REJECTED, CHILD_MANUALLY_CLOSED ->
                "Reopen and relabel that one, or reply to have this issue planned again.";
            case BLOCKED_NO_CHILDREN, UMBRELLA_NO_CHILDREN, DECOMPOSITION_CRASH -> "Reply to have it planned again.";
            case DISCUSSION_PLAN_PUBLISHED -> "Merge or close it, or label the issue `workflow:implementing`.";
            default -> FAILED_RUNS.contains(park) ? TRY_AGAIN : usualWayOut(park);
        };
    }

    private static String usualWayOut(Park park) {
        return switch (AWAIT_REPAIR.contains(park) ? Park.Lift.OWN : park.lift()) {
            case ANSWER -> "Reply with what the agent should do.";
            case CONTINUE -> TRY_AGAIN;
            case ANY_REPLY -> "Reply " + CONTINUE + " to try again.";
            case RETRY -> "It is tried again by itself. To try now, reply " + CONTINUE + ".";
            case CONTINUE_ONLY -> "Reply " + CONTINUE + " once the limit has reset.";
            case OWN -> "My last comment on the issue says what to repair.";
        };
    }
}
