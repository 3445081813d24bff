package orchestrator.review;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import orchestrator.state.Change;
import orchestrator.state.HasState;
import orchestrator.state.Key;
import orchestrator.state.Label;
import orchestrator.text.Json;
import orchestrator.text.Lists;
import orchestrator.text.Text;

/**
 * The verification evidence of an issue's pull request.
 *
 * @param pending on its way to being current
 * @param history the few before the current one
 * @param lastReceipt that of the evidence that became current last
 * @param revision the highest that has been used; empty when that cannot be read
 */
public record EvidenceState(
        Optional<Evidence> pending,
        Optional<Evidence> current,
        List<Evidence> history,
        Optional<String> lastReceipt,
        Optional<Integer> revision) {
    private static final Key<Evidence> PENDING = Key.of("verification_evidence_pending", Evidence.class);
    private static final Key<Evidence> CURRENT = Key.of("verification_evidence_current", Evidence.class);
    private static final Key<List<JsonNode>> HISTORY = Key.list("verification_evidence_history", JsonNode.class);
    private static final Key<Evidence.Handoff> HANDOFF =
            Key.of("verification_evidence_handoff", Evidence.Handoff.class);
    private static final Key<Integer> REVISION = Key.of("verification_evidence_revision", Integer.class);
    private static final int KEPT_HISTORY = 5;

    /** Why evidence went into the history. */
    private enum Retired {
        SUPERSEDED,
        INVALIDATED,
        ABANDONED
    }

    public static EvidenceState of(HasState holder) {
        var state = holder.state();
        return new EvidenceState(
                state.get(PENDING),
                state.get(CURRENT),
                state.list(HISTORY).stream()
                        .flatMap(old -> Json.read(old, Evidence.class).stream())
                        .toList(),
                state.get(HANDOFF).map(Evidence.Handoff::receipt),
                Optional.of(state.count(REVISION)).filter(highest -> !state.damaged(REVISION)));
    }

    Stream<Evidence> filed() {
        return Stream.concat(current.stream(), history.stream());
    }

    public static Change invalidated() {
        return retired(Retired.INVALIDATED);
    }

    public static Change nonePending() {
        return PENDING.clear();
    }

    static Change pendingAs(Evidence evidence) {
        return PENDING.set(evidence);
    }

    static Change madeCurrent(Evidence evidence, long comment, Optional<Label> under) {
        return Change.all(
                revisionUsed(evidence),
                retired(Retired.SUPERSEDED),
                CURRENT.set(evidence.postedAs(comment)),
                HANDOFF.set(new Evidence.Handoff(
                        evidence.receipt(), evidence.pr(), evidence.revision(), evidence.sha(), under.orElse(null))));
    }

    static Change abandoned(Evidence evidence) {
        return revisionUsed(evidence).and(filed(evidence.postedAs(null), Retired.ABANDONED));
    }

    /** That ends any pending record but a later one. */
    static Change revisionUsed(Evidence evidence) {
        return Change.given(state -> state.get(PENDING)
                .filter(pending -> pending.revision() <= evidence.revision())
                .map(pending -> filed(pending.postedAs(null), Retired.ABANDONED)
                        .onlyIf(!pending.receipt().equals(evidence.receipt()))
                        .and(nonePending()))
                .orElse(Change.NONE)
                .and(REVISION.set(Math.max(evidence.revision(), state.count(REVISION)))));
    }

    private static Change retired(Retired why) {
        return Change.given(state ->
                        state.get(CURRENT).map(evidence -> filed(evidence, why)).orElse(Change.NONE))
                .and(CURRENT.clear());
    }

    private static Change filed(Evidence posted, Retired why) {
        var entry = ((ObjectNode) Json.tree(posted))
                .put("retired", Text.lower(why.name()))
                .put("comment", posted.comment());
        return Change.given(state -> HISTORY.set(Lists.last(
                Stream.concat(state.list(HISTORY).stream(), Stream.<JsonNode>of(entry))
                        .sorted(Comparator.comparing(old -> old.path("revision").asInt()))
                        .toList(),
                KEPT_HISTORY)));
    }
}
