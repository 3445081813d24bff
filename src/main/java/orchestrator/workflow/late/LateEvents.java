package orchestrator.workflow.late;

import java.util.Optional;
import orchestrator.event.LateEvent;
import orchestrator.state.PinnedState;
import orchestrator.state.late.Late;
import orchestrator.state.late.LateCycle;
import orchestrator.text.Digest;
import orchestrator.text.Text;
import orchestrator.workflow.Pass;

/** Puts the cycle's facts into the size gate's events. */
public final class LateEvents {
    private LateEvents() {}

    public static LateEvent.Of of(PinnedState state) {
        var cycle = LateCycle.of(state).orElseThrow();
        return of(cycle.identity(), cycle.frozen(), cycle.publication(), state.get(Late.PHASE));
    }

    static LateEvent.Of of(
            Late.Identity identity,
            Optional<Late.Frozen> frozen,
            Optional<Late.Publication> publication,
            Optional<Late.Phase> phase) {
        return new LateEvent.Of(
                identity.cycleId(),
                identity.generation(),
                identity.rootIssue(),
                publication.isPresent() ? "post_publication" : "pre_publication",
                publication.map(over -> over.sourceStage().stage()).orElse(null),
                publication.map(Late.Publication::publishedPrNumber).orElse(null),
                publication.map(Late.Publication::publishedSha).orElse(null),
                identity.lineageDepth(),
                phase.map(LateEvents::name).orElse(null),
                frozen.map(Late.Frozen::candidateSha).orElse(null),
                frozen.map(Late.Frozen::baseSha).orElse(null),
                frozen.map(Late.Frozen::threshold).orElse(null),
                frozen.map(Late.Frozen::additions).orElse(null));
    }

    /** Enters how the making of a snapshot went. */
    public static void enterSnapshot(Pass pass, Late.Resource snapshot) {
        enter(pass, snapshot, true);
    }

    /** Enters how the removal of a resource went. */
    public static void enter(Pass pass, Late.Resource resource) {
        enter(pass, resource, false);
    }

    /** Enters a removal as failed. One that goes on failing is news only once. */
    public static void enterFailed(Pass pass, Late.Resource resource, String failure) {
        var failed = resource.in(Late.Resource.State.FAILED);
        if (!pass.state().list(Late.RESOURCES).contains(failed)) {
            failure(pass, failure);
        }
        enter(pass, failed);
    }

    private static void enter(Pass pass, Late.Resource resource, boolean making) {
        var state = pass.state();
        if (!state.list(Late.RESOURCES).contains(resource) && state.has(Late.IDENTITY)) {
            var kind = name(resource.kind());
            var id = Digest.sha256(kind, resource.target()).substring(0, 12);
            pass.emit(
                    making
                            ? new LateEvent.LateSnapshot(of(state), kind, name(resource.state()), id)
                            : new LateEvent.LateCleanup(of(state), kind, name(resource.state()), id));
        }
        resource.enter(state);
    }

    public static void failure(Pass pass, String failure) {
        if (pass.state().has(Late.IDENTITY)) {
            pass.emit(new LateEvent.LateFailure(of(pass.state()), failure, null, null));
        }
    }

    public static String name(Enum<?> value) {
        return Text.lower(value.name());
    }
}
