package orchestrator.sizegate;

import java.util.Optional;
import orchestrator.engine.Pass;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.event.Event;
import orchestrator.event.LateEvent;
import orchestrator.split.Resource;
import orchestrator.split.SplitLedger;
import orchestrator.state.HasState;
import orchestrator.text.Digest;
import orchestrator.text.Text;

/** Puts the cycle's facts into the size gate's events. */
public final class GateEvents {
    private GateEvents() {}

    public static LateEvent.Of facts(HasState holder) {
        var gate = GateState.of(holder);
        return facts(gate.id().orElseThrow(), gate.measurement(), gate.publication(), gate.phase());
    }

    static LateEvent.Of facts(
            CycleId id, Optional<Measurement> measured, Optional<Publication> publication, Optional<CyclePhase> phase) {
        return new LateEvent.Of(
                id.cycleId(),
                id.generation(),
                id.rootIssue(),
                publication.isPresent() ? "post_publication" : "pre_publication",
                publication.map(over -> over.sourceStage().stage()).orElse(null),
                publication.map(Publication::publishedPrNumber).orElse(null),
                publication.map(Publication::publishedSha).orElse(null),
                id.lineageDepth(),
                phase.map(GateEvents::name).orElse(null),
                measured.map(Measurement::candidateSha).orElse(null),
                measured.map(Measurement::baseSha).orElse(null),
                measured.map(Measurement::threshold).orElse(null),
                measured.map(Measurement::additions).orElse(null));
    }

    /** A park on a step of the gate that failed. */
    public static Step failed(View view, String failure, Step park) {
        return failure(view, failure).map(park::emitAtOnce).orElse(park);
    }

    static void failed(Pass pass, String failure) {
        failure(pass, failure).ifPresent(pass::emit);
    }

    /** Enters how the making of a snapshot went. */
    static void enterSnapshot(Pass pass, Resource snapshot) {
        enter(pass, snapshot, true);
    }

    /** Enters how the removal of a resource went. */
    static void enter(Pass pass, Resource resource) {
        enter(pass, resource, false);
    }

    /** Enters that a removal is about to begin. */
    static Step entering(View view, Resource resource) {
        var entered = Step.of(SplitLedger.entered(resource));
        return news(view, resource, false).map(entered::emitAtOnce).orElse(entered);
    }

    /** Enters a removal as failed. One that goes on failing is news only once. */
    static void enterFailed(Pass pass, Resource resource, String failure) {
        var failed = resource.in(Resource.State.FAILED);
        if (!SplitLedger.of(pass).resources().contains(failed)) {
            failed(pass, failure);
        }
        enter(pass, failed);
    }

    public static String name(Enum<?> value) {
        return Text.lower(value.name());
    }

    private static void enter(Pass pass, Resource resource, boolean making) {
        news(pass, resource, making).ifPresent(pass::emit);
        pass.record(SplitLedger.entered(resource));
    }

    private static Optional<Event> news(HasState holder, Resource resource, boolean making) {
        var kind = name(resource.kind());
        var id = Digest.sha256(kind, resource.target()).substring(0, 12);
        return Cycle.of(holder)
                .filter(cycle -> !SplitLedger.of(holder).resources().contains(resource))
                .map(cycle -> making
                        ? new LateEvent.LateSnapshot(facts(holder), kind, name(resource.state()), id)
                        : new LateEvent.LateCleanup(facts(holder), kind, name(resource.state()), id));
    }

    private static Optional<Event> failure(HasState holder, String failure) {
        return Cycle.of(holder).map(cycle -> new LateEvent.LateFailure(facts(holder), failure, null, null));
    }
}
