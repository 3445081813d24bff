package orchestrator.stage.oversized;

import static java.util.Objects.requireNonNull;

import java.util.Optional;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.event.Wait;
import orchestrator.sizegate.Cycle;
import orchestrator.sizegate.GateState;
import orchestrator.sizegate.Snapshots;
import orchestrator.split.Ancestry;
import orchestrator.split.Descent;
import orchestrator.split.SplitLedger;
import orchestrator.stage.Guard;
import orchestrator.state.Park;

/** A child that was pointed at a snapshot runs only while that snapshot is still the one that it was promised. */
public final class SnapshotReuse implements Guard {
    private static final Pattern LATE_CHILD = Pattern.compile(
            "<!--orchestrator-late-child:issue=(\\d{1,9}):cycle=(\\d{1,9}):generation=(\\d{1,9}):index=\\d+-->");

    @Override
    public Step check(View view, Function<View, Step> rest) {
        if (Cycle.in(Cycle.Status.HELD, view).isPresent()) {
            return rest.apply(view);
        }
        var marker = LATE_CHILD.matcher(view.issue().body());
        var owner = Optional.of(marker)
                .filter(found -> !Descent.of(view).ancestryOnRecord() && found.find())
                .flatMap(found -> view.github().issue(Integer.parseInt(found.group(1))))
                .map(issue -> view.other(issue.number()));
        if (owner.filter(SnapshotReuse::unreadable).isPresent()) {
            return Step.none()
                    .waitingFor(Wait.forPerson(
                            "its parent's record to be repaired",
                            "Restore the parent's pinned comment from its edit history."))
                    .retryLater();
        }
        return Descent.of(view)
                .ancestry()
                .or(() -> owner.flatMap(parent -> unseeded(view, parent, marker)))
                .filter(ancestry -> ancestry.snapshotRef() != null)
                .map(ancestry -> loss(view, ancestry)
                        .map(park -> park(park, ancestry))
                        .orElseGet(() -> view.after(Descent.withAncestry(Optional.of(ancestry)), rest)))
                .orElseGet(() -> rest.apply(view));
    }

    private static Step park(Park park, Ancestry ancestry) {
        return Step.park(
                        park,
                        "The saved work `%s` of #%d, which this issue was to reuse, %s."
                                .formatted(
                                        ancestry.snapshotRef(),
                                        ancestry.parent(),
                                        park == Park.LATE_SNAPSHOT_RECLAIMED
                                                ? "has been deleted"
                                                : "now points at another commit"),
                        "Reply here to go on without it.")
                .with(Descent.withAncestry(Optional.of(ancestry.withoutSnapshot())));
    }

    private static Optional<Park> loss(View view, Ancestry ancestry) {
        var git = view.git();
        var ref = requireNonNull(ancestry.snapshotRef());
        var promised = Optional.ofNullable(ancestry.snapshotSha());
        var mirror = new Snapshots(view).mirror(ancestry);
        if (view.said(
                        view.number(),
                        Snapshots.releaseReceipt(ancestry.parent(), ancestry.cycleId(), ancestry.generation()))
                .isPresent()) {
            return Optional.of(Park.LATE_SNAPSHOT_RECLAIMED);
        }
        if (Boolean.TRUE.equals(ancestry.mirrorFirst())
                && git.history().ref(mirror).equals(promised)) {
            return Optional.empty();
        }
        var remote = git.remoteRef(ref);
        return remote.equals(promised)
                ? Optional.empty()
                : Optional.of(remote.isEmpty() ? Park.LATE_SNAPSHOT_RECLAIMED : Park.LATE_SNAPSHOT_REPOINTED);
    }

    private static boolean unreadable(View owner) {
        return owner.found().isEmpty()
                || GateState.of(owner).isDamaged(GateState.Part.ID, GateState.Part.MEASUREMENT)
                || SplitLedger.of(owner).consumersDamaged();
    }

    /** A child whose owner was closed before it could be seeded has only its body, which the owner's record must bear out. */
    private static Optional<Ancestry> unseeded(View view, View owner, MatchResult marker) {
        return new Snapshots(owner)
                .promised()
                .filter(ancestry -> SplitLedger.of(owner).consumers().contains(view.number()))
                .filter(ancestry -> ancestry.cycleId() == Integer.parseInt(marker.group(2))
                        && ancestry.generation() == Integer.parseInt(marker.group(3)));
    }
}
