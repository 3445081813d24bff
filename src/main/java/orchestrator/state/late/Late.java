package orchestrator.state.late;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import orchestrator.state.Key;
import orchestrator.state.Keys;
import orchestrator.state.Label;
import orchestrator.state.PinnedState;
import orchestrator.state.Shapes;
import orchestrator.state.Slice;
import orchestrator.text.Digest;
import org.jspecify.annotations.Nullable;

/** The pinned keys of the size gate. {@link LateCycle} reads those of one cycle as a whole. */
public final class Late {
    /** An issue this many splits below its root may not be split again. */
    public static final int MAX_DEPTH = 3;

    // One cycle
    public static final Key<Identity> IDENTITY = Key.group("late_", Identity.class);
    public static final Key<Frozen> FROZEN = Key.group("late_", Frozen.class);
    public static final Key<Phase> PHASE = Key.of("late_phase", Phase.class).removable();
    public static final Key<Publication> PUBLICATION = Key.group("late_", Publication.class);
    public static final Key<Hold> HOLD = Key.group("late_plan_pr_", Hold.class);
    public static final Key<Baseline> BASELINE = Key.group("late_", Baseline.class);
    public static final Key<Adjudicated> ADJUDICATED = Key.group("late_", Adjudicated.class);
    public static final Key<Ruling> RULING = Key.group("late_result_", Ruling.class);
    public static final Key<List<Integer>> SPLIT_CHILDREN =
            Key.list("late_split_children", Integer.class).removable();
    public static final Key<Boolean> ANNOUNCED =
            Key.of("late_links_announced", Boolean.class).removable();
    public static final Key<Boolean> CANCELLED =
            Key.of("late_cancelled", Boolean.class).removable();
    public static final Key<Instant> CANCELLED_AT =
            Key.time("late_cancelled_at").removable();
    public static final Key<Phase> CANCELLED_PHASE =
            Key.of("late_cancelled_phase", Phase.class).removable();
    public static final Key<Integer> MISSES =
            Key.of("late_measurement_miss_count", Integer.class).removable();
    public static final Key<Stumble> STUMBLE =
            Key.of("late_measurement_failure", Stumble.class).removable();
    public static final Key<Keys.OwedNotice> OWED_NOTICE =
            Key.of("late_park_notice", Keys.OwedNotice.class).removable();

    /** What the stage owes the state once a commit that could not be counted is pushed, as pairs of key and value. */
    public static final Key<List<JsonNode>> SPENDS =
            Key.list("late_spends", JsonNode.class).removable();

    public static final Key<Integer> THRESHOLD =
            Key.of("late_threshold", Integer.class).removable();

    /** The frozen commit alone, which is pinned with its ceiling while the base cannot be read. */
    public static final Key<String> CANDIDATE = Key.commit("late_candidate_sha").removable();

    /** The original daemon had accepted a restart, and may have moved the label already. */
    public static final Key<Boolean> RESTARTING =
            Key.of("late_restart_pending", Boolean.class).removable();

    // What outlives it
    public static final Key<String> OWED_PUSH = Key.commit("late_approved_sha");
    public static final Key<String> OWED_PUSH_LEASE = Key.commit("late_approved_lease");
    public static final Key<String> OWED_PUSH_BASIS = Key.of("late_approved_basis", String.class);
    public static final Key<Integer> SEALED = Key.of("split_ledger_sealed", Integer.class);
    public static final Key<List<Resource>> RESOURCES =
            Key.list("late_resources", Resource.class).removable();
    public static final Key<List<Integer>> CONSUMERS =
            Key.list("late_consumers", Integer.class).removable();
    public static final Key<Integer> RETIRED =
            Key.of("late_retired_cycle_id", Integer.class).removable();
    public static final Key<Integer> TERMINAL =
            Key.of("late_terminal_cycle_id", Integer.class).removable();
    public static final Key<Boolean> TERMINAL_CONFIRMED =
            Key.of("late_terminal_confirmed", Boolean.class).removable();
    public static final Key<String> EXEMPT = Key.commit("late_exempt_sha");
    public static final Key<Contribution> EXEMPT_CONTRIBUTION = Key.group("late_exempt_", Contribution.class);
    public static final Key<Authorization> AUTHORIZATION = Key.group("late_override_", Authorization.class);

    public static final Key<Rewrite> REWRITE = Key.group("late_rewrite_", Rewrite.class);

    /** How a rewrite was proved to be published, for as long as its event is owed. */
    public static final Key<String> REWRITE_PROOF =
            Key.of("late_rewrite_proof", String.class).removable();

    /** A head that the pull request got during a run, by no push of ours, and that no person has accepted yet. */
    public static final Key<String> BYPASSED = Key.commit("late_bypassed_sha").removable();

    // On a child
    public static final Key<Ancestry> ANCESTRY = Key.group("late_ancestry_", Ancestry.class);
    public static final Key<String> DECLARED_SCOPE =
            Key.of("late_declared_scope", String.class).removable();

    public enum Phase {
        MEASURING,
        HOLDING_PLAN_PR,
        ADJUDICATING,
        OWNER_CHECK,
        SNAPSHOTTING,
        SPLITTING,
        SUPERSEDING,
        CLEANING_UP,
        CANCELLING,
        RESTARTING
    }

    /** Where a measurement stopped. */
    public enum Stumble {
        BASE_UNREADABLE,
        BASE_ABSENT,
        CANDIDATE_UNREADABLE,
        CANDIDATE_ABSENT,
        DIFF_UNPINNABLE,
        DIFF_FAILED,
        DIFF_UNREADABLE
    }

    /**
     * A cycle is one trip through the gate, and a generation one candidate in it.
     *
     * @param lineageDepth null when unknown, and then the issue may not split
     */
    public record Identity(
            int cycleId,
            Integer generation,
            int rootIssue,
            int currentIssue,
            @Nullable Integer lineageDepth) {
        public Identity {
            generation = requireNonNullElse(generation, 0);
        }

        public Identity nextGeneration() {
            return new Identity(cycleId, generation + 1, rootIssue, currentIssue, lineageDepth);
        }

        public boolean maySplit() {
            return lineageDepth != null && lineageDepth < MAX_DEPTH;
        }
    }

    /** The measurement that a cycle is about. Its ceiling and count are dropped once the work has been split. */
    public record Frozen(
            String candidateSha,
            String baseSha,
            @Nullable Integer threshold,
            @Nullable Integer additions) {
        public Frozen {
            Shapes.commits(candidateSha, baseSha);
        }

        public boolean oversized() {
            return additions != null && threshold != null && additions > threshold;
        }
    }

    /** The open pull request that the candidate was on its way to, and the stage that it came from. */
    public record Publication(boolean postPublication, Label sourceStage, int publishedPrNumber, String publishedSha) {
        public Publication {
            Shapes.commits(publishedSha);
            Shapes.require(sourceStage.published());
        }
    }

    /** A pull request whose description says not to merge it, with the description that it had. */
    public record Hold(int number, String head, String body) {
        public Hold {
            Shapes.present(body);
        }
    }

    /** What people had written when the candidate was frozen, or when they were last answered. */
    public record Baseline(String titleBodyHash, String commentHash, Long commentWatermarkId, boolean baselineBounded) {
        public Baseline {
            commentWatermarkId = requireNonNullElse(commentWatermarkId, 0L);
        }

        public static Baseline of(String title, String body, List<String> comments, long watermark) {
            return new Baseline(
                    Digest.sha256(title, body), Digest.sha256(comments.toArray(String[]::new)), watermark, true);
        }
    }

    /** Which candidate the adjudicator was last shown. Its ruling and its session count only for that one. */
    public record Adjudicated(String agentRole, int runCycleId, Integer runGeneration, String sourceSha) {
        public Adjudicated {
            runGeneration = requireNonNullElse(runGeneration, 0);
        }
    }

    /** What the adjudicator decided. */
    public record Ruling(
            Decision verdict,
            @Nullable String category,
            @Nullable String question,
            @Nullable String splitBlocker,
            @Nullable String rationale,
            List<Slice> children) {
        public enum Decision {
            SINGLE,
            SPLIT,
            QUESTION
        }

        public Ruling {
            children = List.copyOf(requireNonNullElse(children, List.of()));
            Shapes.require(verdict == Decision.SINGLE
                    || (verdict == Decision.SPLIT
                            ? !children.isEmpty()
                            : verdict == Decision.QUESTION && question != null));
        }
    }

    /** Something that a cycle made outside the issue, and must account for before the issue ends. */
    public record Resource(Kind kind, String target, State state) {
        public enum Kind {
            SNAPSHOT_REF,
            BRANCH,
            PLAN_PR,
            CHILD
        }

        public enum State {
            PENDING,
            RETAINED,
            RECLAIMING,
            FAILED,
            RECONCILED
        }

        public Resource {
            Shapes.present(kind, target, state);
        }

        public Resource in(State next) {
            return new Resource(kind, target, next);
        }

        /** Whether this is a branch or snapshot that has yet to be deleted. */
        public boolean owed() {
            return state != State.RECONCILED && (kind == Kind.BRANCH || kind == Kind.SNAPSHOT_REF);
        }

        /** Enters this in the ledger, in place of any earlier entry for the same thing. */
        public void enter(PinnedState pinned) {
            var others = pinned.list(RESOURCES).stream().filter(old -> old.kind != kind || !old.target.equals(target));
            pinned.set(RESOURCES, Stream.concat(others, Stream.of(this)).toList());
        }
    }

    /** What a commit adds to its base, as a fingerprint that rewriting the commit does not change. */
    public record Contribution(String baseSha, String candidateSha, String fingerprint, int fingerprintFormat) {}

    /** An operator's word that a contribution may be published whole. */
    public record Authorization(
            String candidateSha,
            String baseSha,
            String fingerprint,
            int fingerprintFormat,
            int additions,
            int threshold,
            long commentId) {
        public Authorization {
            Shapes.commits(candidateSha, baseSha, fingerprint);
        }

        public boolean covers(Frozen frozen) {
            return frozen.equals(new Frozen(candidateSha, baseSha, threshold, additions));
        }

        public Authorization movedTo(String commit, String base) {
            return new Authorization(commit, base, fingerprint, fingerprintFormat, additions, threshold, commentId);
        }

        /** Makes this the one commit that may skip the count. */
        public void grant(PinnedState state) {
            state.set(AUTHORIZATION, this);
            state.set(EXEMPT, candidateSha);
            state.set(EXEMPT_CONTRIBUTION, new Contribution(baseSha, candidateSha, fingerprint, fingerprintFormat));
        }
    }

    /** The last rewrite that an exemption followed. */
    public record Rewrite(
            String fromSha,
            String fromBaseSha,
            String toSha,
            String toBaseSha,
            String lease,
            String fingerprint,
            int fingerprintFormat,
            int prNumber,
            Label sourceStage,
            String kind,
            String phase) {
        public Rewrite {
            Shapes.commits(fromSha, fromBaseSha, toSha, toBaseSha, lease);
            Shapes.present(sourceStage, kind);
        }
    }

    /** Where a child stands below the issue that was first too large, and the snapshot that it may reuse. */
    public record Ancestry(
            int rootIssue,
            int depth,
            int parent,
            int cycleId,
            Integer generation,
            @Nullable String snapshotRef,
            @Nullable String snapshotSha,
            @Nullable Boolean mirrorFirst,
            @Nullable String baseBranch) {
        public Ancestry {
            generation = requireNonNullElse(generation, 0);
            Shapes.require((snapshotRef == null) == (snapshotSha == null));
        }

        /** As a child's receipt spells it. */
        public String lineage() {
            return rootIssue + "-" + depth + "-" + cycleId + "-" + generation;
        }

        public Ancestry withoutSnapshot() {
            return new Ancestry(rootIssue, depth, parent, cycleId, generation, null, null, null, baseBranch);
        }
    }

    private Late() {}
}
