package orchestrator.sizegate;

import java.util.List;
import java.util.regex.Pattern;
import orchestrator.engine.Effect;
import orchestrator.engine.Pass;
import orchestrator.engine.View;
import orchestrator.git.GitFailure;
import orchestrator.git.Names;
import orchestrator.git.Remote;
import orchestrator.github.PullRequest;
import orchestrator.publish.DeleteBranch;
import orchestrator.split.Resource;
import orchestrator.split.SplitLedger;
import orchestrator.state.Markers;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Deletes a split's branch or snapshot, and enters in the ledger how that went.
 *
 * @param required whether what follows must wait until no deletion stands failed
 */
public record Reclaim(Resource resource, boolean required) implements Effect {
    private static final Logger LOG = LoggerFactory.getLogger(Reclaim.class);

    /** The ledger has it, so a deletion that goes on failing costs no write. */
    @Override
    public boolean askedAgainIfLost(View view) {
        return SplitLedger.of(view).resources().stream()
                .anyMatch(entry -> entry.undeleted() && entry.target().equals(resource.target()));
    }

    @Override
    public void perform(Pass pass) {
        lookAgain(pass);
        boolean branch = resource.kind() == Resource.Kind.BRANCH;
        if (deleted(pass, branch)) {
            GateEvents.enter(pass, resource.in(Resource.State.RECONCILED));
        } else {
            GateEvents.enterFailed(pass, resource, branch ? "branch_cleanup_failed" : "snapshot_delete_failed");
        }
        if (required && SplitLedger.of(pass).resources().stream().anyMatch(Leftovers::failed)) {
            throw new Postponed("a branch or snapshot could not be deleted");
        }
    }

    /** A close, or a superseded pull request that is in use again, stops a live cycle before its next step. */
    private static void lookAgain(Pass pass) {
        if (!CancelState.of(pass).cancelled() && pass.view().issue().open()) {
            pass.lookAgain();
            if (new Leftovers(pass.view()).supersededPullRevived()) {
                throw new Overtaken("the superseded pull request is in use again");
            }
        }
    }

    /** A remote that fails holds up the issue's ending, and never the children. */
    private boolean deleted(Pass pass, boolean branch) {
        try {
            pass.readings().noteWrite();
            return branch ? branch(pass) : snapshot(pass);
        } catch (GitFailure e) {
            LOG.warn("{}: {} stays: {}", pass, resource.target(), e.getMessage());
            return false;
        }
    }

    /** Only the issue's own branch, and only while it holds nothing that the snapshot or the closed pull request lacks. */
    private boolean branch(Pass pass) {
        var name = resource.target();
        var github = pass.github();
        if (!List.of(pass.git().names().branch(pass.number()), Names.legacyBranch(pass.number()))
                .contains(name)) {
            return false;
        }
        var tip = github.tip(name);
        var pulls = tip.isEmpty() ? List.<PullRequest>of() : github.pullsFrom(name);
        boolean kept = tip.isEmpty()
                || pulls.stream().anyMatch(pull -> pull.head().equals(tip.get()))
                || GateState.of(pass)
                        .measurement()
                        .filter(measured -> pass.git().history().contains(measured.candidateSha(), tip.get()))
                        .isPresent();
        if (!kept || pulls.stream().anyMatch(PullRequest::open)) {
            return false;
        }
        new DeleteBranch(name, tip.orElse("")).perform(pass);
        return (tip.isEmpty() || github.tip(name).isEmpty())
                && !pass.git().hasWorktree(pass.number())
                && pass.git().history().ref("refs/heads/" + name).isEmpty();
    }

    private boolean snapshot(Pass pass) {
        var named = Pattern.compile(
                        "refs/orchestrator/late-split/issue-" + pass.number() + "/cycle-(\\d{1,9})/gen-(\\d{1,9})")
                .matcher(resource.target());
        if (!named.matches()) {
            return false;
        }
        if (!new Leftovers(pass.view()).snapshotFree(resource)) {
            throw new Postponed("an issue that may use the snapshot is open again");
        }
        int cycle = Integer.parseInt(named.group(1));
        int generation = Integer.parseInt(named.group(2));
        var git = pass.git();
        git.deleteRef(git.names().snapshotMirror(pass.number(), cycle, generation));
        var tip = git.remote().list(resource.target()).get(resource.target());
        var ours = Cycle.of(pass)
                .filter(live ->
                        live.identity().cycleId() == cycle && live.identity().generation() == generation)
                .flatMap(Cycle::measurement)
                .map(Measurement::candidateSha);
        if (tip != null
                && !(git.remote().push(resource.target(), "", ours.orElse(tip)) instanceof Remote.Push.Landed)) {
            return false;
        }
        if (!CancelState.of(pass).cancelled()) {
            SplitLedger.of(pass)
                    .consumers()
                    .forEach(consumer ->
                            tell(pass, consumer, Snapshots.releaseReceipt(pass.number(), cycle, generation)));
        }
        return true;
    }

    /** Not through the consumer's own outbox: its pinned state is never written for this. */
    private void tell(Pass pass, int consumer, String receipt) {
        var github = pass.github();
        if (github.issue(consumer).isPresent()
                && pass.view().said(consumer, receipt).isEmpty()) {
            lookAgain(pass);
            pass.readings().noteWrite();
            github.comment(
                    consumer,
                    Markers.signed(
                            ":wastebasket: The saved work `%s` of #%d has been deleted. Reusing that work now takes a new split.\n\n%s"
                                    .formatted(resource.target(), pass.number(), receipt)));
        }
    }
}
