package orchestrator.state;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import orchestrator.config.AgentSpec;
import org.jspecify.annotations.Nullable;

/** The pinned keys of the ordinary road. Families and the size gate keep theirs beside their records. */
public final class Keys {
    // The thread and the park
    static final Key<Boolean> AWAITING_HUMAN = Key.of("awaiting_human", Boolean.class);
    static final Key<String> PARK_REASON = Key.of("park_reason", String.class);
    public static final Key<List<Long>> OWN_COMMENTS = Key.list("orchestrator_comment_ids", Long.class);
    public static final Key<Long> PICKUP_COMMENT = Key.of("pickup_comment_id", Long.class);
    public static final Key<String> REQUIREMENTS = Key.of("user_content_hash", String.class);
    public static final Key<String> OBSERVED_REQUIREMENTS =
            Key.of("observed_user_content_hash", String.class).removable();
    public static final Key<String> MANIFEST_ERROR =
            Key.of("decomposer_manifest_error", String.class).removable();
    public static final Key<Boolean> DRIFT_OPEN = Key.of("requirements_drift_open", Boolean.class);

    // Watermarks: comments up to these ids have been read
    public static final Key<Long> ISSUE_READ = Key.of("last_action_comment_id", Long.class);
    public static final Key<Long> PULL_READ = Key.of("pr_last_comment_id", Long.class);
    public static final Key<Long> INLINE_READ = Key.of("pr_last_review_comment_id", Long.class);
    public static final Key<Long> REVIEWS_READ = Key.of("pr_last_review_summary_id", Long.class);
    public static final Key<List<Long>> UNDELIVERED =
            Key.list("undelivered_comment_ids", Long.class).removable();

    // Sessions
    public static final Key<Boolean> NEEDS_SIGN_IN =
            Key.of("agent_needs_sign_in", Boolean.class).removable();
    public static final Key<AgentSpec> DEV_AGENT = Key.of("dev_agent", AgentSpec.class);
    public static final Key<String> DEV_SESSION = Key.of("dev_session_id", String.class);
    public static final Key<String> LEGACY_CODEX_SESSION = Key.of("codex_session_id", String.class);
    public static final Key<Retirement> DEV_RETIREMENT = Key.of("dev_session_retirement", Retirement.class);
    public static final Key<Integer> DEV_RESUMES = Key.of("dev_resume_count", Integer.class);
    public static final Key<Integer> SILENT_PARKS = Key.of("silent_park_count", Integer.class);
    public static final Key<List<SessionTotals>> SESSION_TOTALS = Key.list("agent_session_totals", SessionTotals.class);

    // Budgets and usage
    public static final Key<Instant> RETRY_WINDOW =
            Key.time("retry_window_start").removable();
    public static final Key<Integer> RETRIES =
            Key.of("retry_count", Integer.class).removable();
    public static final Key<String> RETRY_CAP_STAGE =
            Key.of("retry_cap_stage", String.class).removable();
    public static final Key<String> RETRY_CAP_NOTICE =
            Key.of("retry_cap_notice", String.class).removable();
    public static final Key<Integer> RETRIES_GRANTED = Key.of("retry_cap_continued", Integer.class);
    public static final Key<Integer> RUN_ALLOWANCE = Key.of("agent_run_allowance", Integer.class);
    public static final Key<Integer> RUNS_CHARGED = Key.of("agent_runs_used", Integer.class);
    public static final Key<Reservation> RESERVATION =
            Key.of("agent_run_reservation", Reservation.class).removable();
    public static final Key<String> RUN_FINGERPRINT =
            Key.of("agent_run_fingerprint", String.class).removable();
    public static final Key<DisplacedPark> DISPLACED_PARK =
            Key.of("agent_run_limit_displaced", DisplacedPark.class).removable();
    public static final Key<OwedNotice> RUN_LIMIT_NOTICE =
            Key.of("agent_run_limit_notice", OwedNotice.class).removable();
    public static final Key<Double> COST_ALLOWANCE = Key.of("cost_allowance_usd", Double.class);
    public static final Key<Integer> RUNS_FINISHED = Key.of("issue_agent_runs", Integer.class);
    public static final Key<Long> TOKENS = Key.of("issue_total_tokens", Long.class);
    public static final Key<Double> COST = Key.of("issue_total_cost_usd", Double.class);
    public static final Key<List<String>> COST_SOURCES = Key.list("issue_cost_sources", String.class);

    // Stamps
    public static final Key<Instant> CREATED_AT = Key.time("created_at");
    public static final Key<Instant> DECOMPOSED_AT = Key.time("decomposed_at");
    public static final Key<Instant> LAST_AGENT_ACTION_AT = Key.time("last_agent_action_at");
    public static final Key<Instant> LAST_REVIEW_AT = Key.time("last_review_at");
    public static final Key<Instant> LAST_QUESTION_AT = Key.time("last_question_at");
    public static final Key<Instant> LAST_DISCUSSION_AT = Key.time("last_discussion_at");
    public static final Key<Instant> LAST_CONFLICT_RESOLVED_AT = Key.time("last_conflict_resolved_at");
    public static final Key<Instant> MERGED_AT = Key.time("merged_at");
    public static final Key<Instant> CLOSED_WITHOUT_MERGE_AT = Key.time("closed_without_merge_at");
    public static final Key<Instant> QUESTION_CLOSED_AT = Key.time("question_closed_at");
    public static final Key<Instant> UMBRELLA_RESOLVED_AT = Key.time("umbrella_resolved_at");

    // The branch and its pull request
    public static final Key<String> BRANCH = Key.of("branch", String.class);
    public static final Key<Integer> PULL = Key.of("pr_number", Integer.class);
    public static final Key<String> PUSHED = Key.commit("implementing_published_sha");
    public static final Key<String> PUSHED_OVER = Key.commit("implementing_published_lease");
    public static final Key<Integer> PUSHED_TO = Key.of("implementing_published_pr", Integer.class);
    public static final Key<String> BUILT_ON = Key.commit("rewritten_from_sha").removable();
    public static final Key<String> BEFORE_IMPLEMENTING = Key.commit("pre_implement_sha");
    public static final Key<String> BEFORE_FIX = Key.commit("pre_dev_fix_sha");
    public static final Key<String> INCOMPLETE_RUN = Key.commit("implementing_incomplete_run_sha");

    // Reports
    public static final Key<SavedReport> REPORT_SAVED = Key.of("developer_report_delivery", SavedReport.class);
    public static final Key<SavedReport> REPORT_BOUND = Key.of("developer_report_pending", SavedReport.class);
    public static final Key<PostedReport> REPORT = Key.of("developer_report_current", PostedReport.class);
    public static final Key<PostedReport.Handoff> REPORT_HANDOFF =
            Key.of("developer_report_handoff", PostedReport.Handoff.class);
    public static final Key<Boolean> REPORT_OWED = Key.of("developer_report_owed", Boolean.class);
    public static final Key<Boolean> UNREPORTED_WORK = Key.of("developer_report_unreported_work", Boolean.class);
    public static final Key<Boolean> ROUND_ALREADY_RESET = Key.of("developer_report_owed_round_reset", Boolean.class);
    public static final Key<RewriteDebt> REWRITE_DEBT = Key.of("developer_report_rewrite_debt", RewriteDebt.class);

    // Review and evidence
    public static final Key<Integer> REVIEW_ROUND = Key.of("review_round", Integer.class);
    public static final Key<Long> REVIEW_GRANT = Key.of("review_cap_granted_comment_id", Long.class);
    public static final Key<Subject> REVIEW_SUBJECT = Key.of("review_subject", Subject.class);
    public static final Key<Subject> RETURNED_SUBJECT = Key.of("review_returned_subject", Subject.class);
    public static final Key<Verdict> VERDICT = Key.of("review_returned_verdict", Verdict.class);
    public static final Key<Subject> APPROVED = Key.of("review_approved_subject", Subject.class);
    public static final Key<Verdict.Claim> APPROVED_EVIDENCE = Key.of("review_approved_evidence", Verdict.Claim.class);
    public static final Key<String> APPROVED_HEAD =
            Key.commit("late_collapse_handoff_sha").removable();
    public static final Key<Evidence> EVIDENCE_PENDING = Key.of("verification_evidence_pending", Evidence.class);
    public static final Key<Evidence> EVIDENCE = Key.of("verification_evidence_current", Evidence.class);
    public static final Key<List<JsonNode>> EVIDENCE_HISTORY =
            Key.list("verification_evidence_history", JsonNode.class);
    public static final Key<Evidence.Handoff> EVIDENCE_HANDOFF =
            Key.of("verification_evidence_handoff", Evidence.Handoff.class);
    public static final Key<Integer> EVIDENCE_REVISION = Key.of("verification_evidence_revision", Integer.class);

    // Docs, the ping and fixes
    public static final Key<String> DOCS_CHECKED = Key.commit("docs_checked_sha");
    public static final Key<DocsVerdict> DOCS_VERDICT = Key.of("docs_verdict", DocsVerdict.class);
    public static final Key<String> DOCS_SETTLED = Key.commit("docs_settled_sha");
    public static final Key<Boolean> DOCS_UNWIND = Key.of("docs_drift_unwind_pending", Boolean.class);
    public static final Key<String> PINGED = Key.commit("ready_ping_sha");
    public static final Key<CheckWatch> CHECKS = Key.of("checks", CheckWatch.class);
    public static final Key<Instant> FIX_ASKED_AT = Key.time("pending_fix_at");
    public static final Key<Long> FIX_FINDINGS = Key.of("pending_fix_reviewer_comment_id", Long.class);
    public static final Key<List<String>> FIX_CHECKS =
            Key.list("pending_fix_checks", String.class).removable();
    public static final Key<Boolean> FIX_SETTLED = Key.of("fixing_round_settled", Boolean.class);
    public static final Key<Boolean> HAND_BACK_OWED = Key.of("in_review_handoff_pending", Boolean.class);

    // Conflicts
    public static final Key<Integer> CONFLICT_ROUND = Key.of("conflict_round", Integer.class);
    public static final Key<String> CONFLICT_FROM = Key.commit("conflict_replay_from_sha");
    public static final Key<String> CONFLICT_SETTLED = Key.commit("conflict_settled_sha");
    public static final Key<String> CONFLICT_OUTCOME = Key.of("conflict_settled_outcome", String.class);
    public static final Key<String> CONFLICT_HANDED = Key.commit("conflict_handed_sha");

    // Discussions
    public static final Key<String> ROUND_BRANCH = Key.of("discussion_round_branch", String.class);
    public static final Key<String> ROUND_ANCHOR = Key.commit("discussion_round_sha");
    public static final Key<String> ROUND_BASE = Key.commit("discussion_base_sha");
    public static final Key<Boolean> ROUND_OPEN = Key.of("discussion_round_open", Boolean.class);
    public static final Key<String> PLAN_PUBLISHING = Key.commit("discussion_publishing_sha");
    public static final Key<String> PLAN_PATH = Key.of("discussion_plan_path", String.class);
    public static final Key<String> PLAN_COMMIT = Key.commit("discussion_plan_sha");
    public static final Key<String> INHERITED = Key.commit("read_only_baseline_sha");

    /** How far the launch that holds a charge has got. */
    public enum Reservation {
        RESERVED,
        STARTED
    }

    public enum DocsVerdict {
        UPDATED,
        NO_CHANGE
    }

    /** Developer sessions that failed for good and are never resumed. */
    public record Retirement(
            List<String> sessionIds, @Nullable String reason, boolean recoveryPending) {
        public Retirement {
            sessionIds = List.copyOf(sessionIds);
        }
    }

    /** What a session's CLI last reported of figures that it adds up over resumes. */
    public record SessionTotals(String session, long input, long cached, long output, double cost) {}

    /** The park that a spent budget replaced, and that its grant brings back. */
    public record DisplacedPark(
            boolean awaitingHuman, @Nullable String parkReason) {
        public static DisplacedPark of(PinnedState state) {
            return new DisplacedPark(state.parked(), state.get(PARK_REASON).orElse(null));
        }

        public void restore(PinnedState state) {
            state.set(AWAITING_HUMAN, awaitingHuman);
            state.put(PARK_REASON, Optional.ofNullable(parkReason));
        }
    }

    /** A park's notice that the original daemon pinned and has not posted yet. */
    public record OwedNotice(String message) {
        public OwedNotice {
            Shapes.present(message);
        }
    }

    /** The report that a head is owed because we rewrote it. */
    public record RewriteDebt(int pr, String branch, String previousHead, String rewrittenHead) {
        public RewriteDebt {
            Shapes.commits(previousHead, rewrittenHead);
        }
    }

    /**
     * What is known of the checks on a pull request.
     *
     * @param since when this head was first looked at
     * @param sent the checks whose failure on this head has gone to the developer
     * @param rounds how often that has happened since the checks were last green
     */
    public record CheckWatch(String head, Instant since, List<String> sent, int rounds) {
        public CheckWatch {
            Shapes.present(head, since, sent);
        }
    }

    private Keys() {}
}
