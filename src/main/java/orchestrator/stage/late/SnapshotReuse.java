package orchestrator.stage.late;

import static java.util.Objects.requireNonNull;

import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import orchestrator.state.Park;
import orchestrator.state.late.Late;
import orchestrator.state.late.LateCycle;
import orchestrator.workflow.Guard;
import orchestrator.workflow.Pass;
import orchestrator.workflow.Step;
import orchestrator.workflow.late.Leftovers;

/** A child that was pointed at a snapshot runs only while that snapshot is still the one that it was promised. */
public final class SnapshotReuse implements Guard {
    private static final Pattern LATE_CHILD = Pattern.compile(
            "<!--orchestrator-late-child:issue=(\\d{1,9}):cycle=(\\d{1,9}):generation=(\\d{1,9}):index=\\d+-->");

    @Override
    public Optional<Step> check(Pass pass) {
        if (LateCycle.in(LateCycle.Status.HELD, pass.state()).isPresent()) {
            return Optional.empty();
        }
        var marker = LATE_CHILD.matcher(pass.issue().body());
        var owner = Optional.of(marker)
                .filter(found -> !pass.state().has(Late.ANCESTRY) && found.find())
                .flatMap(found -> pass.project().github().issue(Integer.parseInt(found.group(1))))
                .map(issue -> pass.other(issue.number()));
        if (owner.filter(SnapshotReuse::unreadable).isPresent()) {
            return Optional.of(
                    Step.none().waitingFor("its parent's record to be repaired").retryLater());
        }
        return pass.state()
                .get(Late.ANCESTRY)
                .or(() -> owner.flatMap(parent -> unseeded(pass, parent, marker)))
                .filter(ancestry -> ancestry.snapshotRef() != null)
                .flatMap(ancestry -> {
                    pass.state().set(Late.ANCESTRY, ancestry);
                    return loss(pass, ancestry).map(park -> {
                        pass.state().set(Late.ANCESTRY, ancestry.withoutSnapshot());
                        return pass.parks()
                                .park(
                                        park,
                                        "The snapshot `%s` of #%d, which this issue was to reuse, %s."
                                                .formatted(
                                                        ancestry.snapshotRef(),
                                                        ancestry.parent(),
                                                        park == Park.LATE_SNAPSHOT_RECLAIMED
                                                                ? "has been deleted"
                                                                : "now points at another commit"),
                                        "Reply here to go on without it.");
                    });
                });
    }

    private static Optional<Park> loss(Pass pass, Late.Ancestry ancestry) {
        var git = pass.project().git();
        var ref = requireNonNull(ancestry.snapshotRef());
        var promised = Optional.ofNullable(ancestry.snapshotSha());
        var mirror = git.names().snapshotMirror(ancestry.parent(), ancestry.cycleId(), ancestry.generation());
        if (pass.said(
                        pass.number(),
                        Leftovers.releaseReceipt(ancestry.parent(), ancestry.cycleId(), ancestry.generation()))
                .isPresent()) {
            return Optional.of(Park.LATE_SNAPSHOT_RECLAIMED);
        }
        if (Boolean.TRUE.equals(ancestry.mirrorFirst())
                && git.history().ref(mirror).equals(promised)) {
            return Optional.empty();
        }
        var remote = Optional.ofNullable(git.remote().list(ref).get(ref));
        return remote.equals(promised)
                ? Optional.empty()
                : Optional.of(remote.isEmpty() ? Park.LATE_SNAPSHOT_RECLAIMED : Park.LATE_SNAPSHOT_REPOINTED);
    }

    private static boolean unreadable(Pass owner) {
        return owner.corrupt()
                || Stream.of(Late.IDENTITY, Late.FROZEN, Late.CONSUMERS).anyMatch(owner.state()::damaged);
    }

    /** A child whose owner was closed before it could be seeded has only its body, which the owner's record must bear out. */
    private static Optional<Late.Ancestry> unseeded(Pass pass, Pass owner, MatchResult marker) {
        return LateCycle.of(owner.state())
                .filter(cycle -> owner.state().list(Late.CONSUMERS).contains(pass.number()))
                .flatMap(cycle -> Leftovers.promisedBy(owner, cycle))
                .filter(ancestry -> ancestry.cycleId() == Integer.parseInt(marker.group(2))
                        && ancestry.generation() == Integer.parseInt(marker.group(3)));
    }
}
