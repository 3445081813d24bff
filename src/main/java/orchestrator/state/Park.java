package orchestrator.state;

import java.util.Arrays;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import orchestrator.text.Text;

/** Why an issue waits, and what ends the wait. docs/workflow.md has the table for people. */
public enum Park {
    AGENT_QUESTION(Lift.ANSWER, "agent_question"),
    AGENT_TIMEOUT(Lift.CONTINUE),
    AGENT_SILENT(Lift.CONTINUE),

    AGENT_EXECUTION_FAILED(Lift.CONTINUE),
    UNTIDY_RUN(Lift.ANSWER, "dirty_worktree"),
    UNREADABLE_RUN(Lift.ANSWER, "unreadable_worktree"),
    STALE_RECOVERED_WORK(Lift.ANSWER),
    REPORT_UNDELIVERABLE(Lift.ANSWER),
    REPORT_RECORD_DAMAGED(Lift.OWN),
    FIRST_PUSH_FAILED(Lift.ANSWER, "push_failed"),
    PUSH_FAILED(Lift.RETRY),
    GITHUB_REFUSED(Lift.ANY_REPLY),
    SETUP_FAILED(Lift.ANY_REPLY),
    AGENT_KILLED(Lift.ANY_REPLY),
    NO_PULL_REQUEST(Lift.ANSWER, "missing_pr_number"),

    RETRY_CAP(Lift.OWN),
    AGENT_RUN_LIMIT(Lift.OWN),
    COST_LIMIT(Lift.OWN),
    REVIEW_CAP(Lift.OWN),

    REVIEWER_TIMEOUT(Lift.RETRY),
    REVIEWER_FAILED(Lift.RETRY),
    /** Only an earlier release parks so. */
    REVIEWER_USAGE_LIMIT(Lift.CONTINUE_ONLY),
    REVIEWER_UNVERIFIED(Lift.ANY_REPLY),
    REVIEWER_UNRECORDED(Lift.ANY_REPLY),
    REVIEWER_NO_VERDICT(Lift.ANSWER, "reviewer_no_verdict"),
    VERIFY_FAILED(Lift.ANY_REPLY),
    VERIFY_TIMEOUT(Lift.ANY_REPLY),
    VERIFY_DIRTY(Lift.ANY_REPLY),
    VERIFY_HEAD_CHANGED(Lift.ANY_REPLY),
    VERIFY_TREE_CHANGED(Lift.ANY_REPLY),
    SQUASH_FAILED(Lift.RETRY),
    UNMERGEABLE(Lift.OWN),
    BASE_CHANGED(Lift.OWN),
    CHECKS_FAILING(Lift.OWN),
    CHECKS_PENDING(Lift.OWN),
    STRANDED_UNPROVED(Lift.RETRY),

    FETCH_FAILED(Lift.RETRY),
    UNREADABLE_WORKTREE(Lift.RETRY),
    UNREADABLE_HEAD(Lift.RETRY),
    UNREADABLE_DIVERGENCE(Lift.RETRY),
    UNRECORDED_REPORT_DEBT(Lift.RETRY),
    DIVERGED_BRANCH(Lift.ANSWER),
    SUBJECT_AMEND_FAILED(Lift.ANSWER),
    DIRTY_WORKTREE(Lift.ANSWER),
    REBASE_IN_PROGRESS(Lift.ANSWER),
    REBASE_FAILED_NO_FILES(Lift.ANSWER),
    CONFLICT_CAP(Lift.ANSWER),
    MISSING_PR_NUMBER(Lift.ANSWER),
    AUTO_BASE_REBASE_FAILED(Lift.ANY_REPLY),
    AUTO_BASE_REBASE_PUSH_FAILED(Lift.ANY_REPLY),
    AUTO_BASE_REBASE_DIRTY(Lift.ANY_REPLY),
    AUTO_BASE_REBASE_UNRECORDED_DEBT(Lift.ANY_REPLY),

    DECOMPOSER_QUESTION(Lift.ANSWER, "decomposer_question"),
    DECOMPOSER_SILENT(Lift.ANSWER, "decomposer_silent"),
    DECOMPOSER_TIMEOUT(Lift.ANSWER, "decomposer_timeout"),
    DECOMPOSER_DIRTY(Lift.ANSWER, "decomposer_dirty"),
    DECOMPOSER_INVALID_MANIFEST(Lift.ANSWER, "decomposer_invalid_manifest"),
    DECOMPOSITION_CRASH(Lift.ANSWER, "decomposition_crash"),
    CHILD_REJECTED(Lift.ANSWER, "child_rejected"),
    CHILD_MANUALLY_CLOSED(Lift.ANSWER, "child_manually_closed"),
    BLOCKED_NO_CHILDREN(Lift.ANSWER, "blocked_no_children"),
    UMBRELLA_NO_CHILDREN(Lift.ANSWER, "umbrella_no_children"),
    LINEAGE_UNPROVED(Lift.ANSWER, "replacement_lineage_unproved"),

    QUESTION_ANSWER(Lift.ANSWER),
    QUESTION_SILENT(Lift.ANSWER),
    QUESTION_TIMEOUT(Lift.ANSWER),
    QUESTION_COMMITS(Lift.ANSWER),
    QUESTION_DIRTY(Lift.ANSWER),
    QUESTION_UNSAFE_RELABEL(Lift.OWN),
    DISCUSSION_RESPONSE(Lift.ANSWER),
    DISCUSSION_SILENT(Lift.ANSWER),
    DISCUSSION_TIMEOUT(Lift.ANSWER),
    DISCUSSION_COMMITS(Lift.ANSWER),
    DISCUSSION_DIRTY(Lift.ANSWER),
    DISCUSSION_STRANDED(Lift.ANSWER),
    DISCUSSION_UNREADABLE_WORKTREE(Lift.ANSWER),
    DISCUSSION_PLAN_INVALID(Lift.ANSWER),
    DISCUSSION_PLAN_UNATTRIBUTED(Lift.ANSWER),
    DISCUSSION_STALE_PUBLICATION(Lift.ANSWER),
    DISCUSSION_PUSH_FAILED(Lift.ANSWER),
    DISCUSSION_PLAN_PUBLISHED(Lift.OWN),
    DISCUSSION_UNSAFE_RELABEL(Lift.OWN),

    LATE_MEASUREMENT_FAILED(Lift.RETRY),
    LATE_CANDIDATE_MOVED(Lift.RETRY),
    LATE_UNAUTHORIZED_EXEMPTION(Lift.OWN),
    LATE_SINGLE_DECISION(Lift.OWN),
    LATE_QUESTION(Lift.ANSWER),
    LATE_CONTENT_DRIFT(Lift.CONTINUE),
    LATE_REVISION_DIRTY(Lift.CONTINUE),
    LATE_REVISION_UNMEASURED(Lift.CONTINUE),
    LATE_REVISION_UNANSWERED(Lift.CONTINUE),
    LATE_EVIDENCE_MISSING(Lift.RETRY),
    LATE_PLAN_PR_HOLD_FAILED(Lift.RETRY),
    LATE_GENERATION_INCOMPLETE(Lift.RETRY),
    LATE_WORKTREE_MISSING(Lift.RETRY),
    LATE_WORKTREE_MUTATED(Lift.RETRY),
    LATE_ADJUDICATOR_TIMEOUT(Lift.RETRY),
    LATE_MANIFEST_INVALID(Lift.RETRY),
    LATE_RESULT_UNRECORDABLE(Lift.RETRY),
    LATE_PR_UNRECONCILED(Lift.RETRY),
    LATE_SNAPSHOT_FAILED(Lift.RETRY),
    LATE_CHILDREN_FAILED(Lift.RETRY),
    LATE_SUPERSESSION_FAILED(Lift.RETRY),
    LATE_SNAPSHOT_RECLAIMED(Lift.ANSWER, "late_snapshot_reclaimed"),
    LATE_SNAPSHOT_REPOINTED(Lift.ANSWER, "late_snapshot_repointed"),

    /** A reading that the original daemon parked on. We retry those without parking, so the next pass lifts it. */
    FAILED_READING(Lift.RETRY);

    /** What ends a wait. */
    public enum Lift {
        /** A reply in words, which goes to the stage's agent. */
        ANSWER,
        /** The same, or a bare continue, which runs the agent again. */
        CONTINUE,
        /** Any reply at all; the stage then takes its next step afresh. */
        ANY_REPLY,
        /** The same, and without a reply it is tried again on later ticks. */
        RETRY,
        /** Only a comment with the continue command. */
        CONTINUE_ONLY,
        /** A command or a repair of its own, which whoever parked it looks for. */
        OWN
    }

    private static final Pattern ORIGINAL_READINGS =
            Pattern.compile("unpinnable_recovery|late_owner_unreadable|discussion_publishing");

    private final Lift lift;
    private final String pinned;
    private final String event;

    Park(Lift lift) {
        this.lift = lift;
        pinned = Text.lower(name());
        event = pinned;
    }

    /** A park that is named in events only: its pinned reason is null. */
    Park(Lift lift, String event) {
        this.lift = lift;
        pinned = "";
        this.event = event;
    }

    public static Park pinnedAs(String reason) {
        if (ORIGINAL_READINGS.matcher(reason).matches()) {
            return FAILED_READING;
        }
        return Arrays.stream(values())
                .filter(park -> park.pinned.equals(reason))
                .findFirst()
                .orElse(reason.startsWith("auto_base_rebase_") ? AUTO_BASE_REBASE_FAILED : AGENT_QUESTION);
    }

    public Lift lift() {
        return lift;
    }

    /** Whether an agent's run is what failed, so that only another run can show that the trouble is over. */
    public boolean retriedByARun() {
        return Set.of(
                        REVIEWER_TIMEOUT,
                        REVIEWER_FAILED,
                        LATE_ADJUDICATOR_TIMEOUT,
                        LATE_MANIFEST_INVALID,
                        LATE_RESULT_UNRECORDABLE)
                .contains(this);
    }

    public Optional<String> pinnedReason() {
        return Optional.of(pinned).filter(reason -> !reason.isEmpty());
    }

    public String eventReason() {
        return event;
    }

    /** Whether the two read the same once pinned. */
    public boolean pinnedLike(Park other) {
        return pinned.equals(other.pinned);
    }

    /** Whether this is one of the parks of a stage that names its own, as question and discussion do. */
    public boolean of(Label stage) {
        return pinned.startsWith(stage.stage() + "_");
    }
}
