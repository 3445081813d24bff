package orchestrator.workflow;

import java.util.Arrays;
import java.util.Optional;
import java.util.function.Predicate;
import orchestrator.engine.Branch;
import orchestrator.engine.Pass;
import orchestrator.engine.Peers;
import orchestrator.engine.Project;
import orchestrator.engine.Spool;
import orchestrator.git.KeptWork;
import orchestrator.publish.WaitingPush;
import orchestrator.review.ReportState;
import orchestrator.run.HostState;
import orchestrator.sizegate.Cycle;
import orchestrator.sizegate.GateState;
import orchestrator.state.Change;
import orchestrator.state.Label;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps an issue with the host that has its sessions and its checkout, and takes it over from one that is gone. The
 * pinned state names that host, so the database only saves the others a reading. A host that is alone does none of this.
 */
record Ownership(Pass pass) {
    private static final Logger LOG = LoggerFactory.getLogger(Ownership.class);

    /** Whatever this host still has of an issue that has been elsewhere since is out of date. */
    static void lost(Project project, int issue) {
        new KeptWork(project.git()).setAside(issue);
        Arrays.stream(Spool.Item.values())
                .filter(item -> item != Spool.Item.EFFECTS)
                .forEach(item -> project.spool().discard(issue, item));
    }

    /** Before anything is written. Throws Claims.Elsewhere when the issue is another host's. */
    void establish() {
        peers().self().ifPresent(self -> {
            var state = HostState.of(pass);
            if (!ended()) {
                formerHost().ifPresent(host -> peers().deferTo(pass.number(), host));
            }
            if (state.host().isPresent() && !state.isAt(self)) {
                lost(pass.project(), pass.number());
            }
            peers().own(
                            pass.number(),
                            !ended() && (state.isAt(self) || pass.view().git().hasFolder()));
        });
    }

    /** What a lost host left half done is proved against the branch, so this host needs it before the outbox is drained. */
    void fetchForOutbox() {
        var view = pass.view();
        if (formerHost().isPresent()
                && view.hasOutbox()
                && !ended()
                && !view.paused()
                && view.openPull().isPresent()) {
            view.git().fetchBranch();
            view.git().open();
        }
    }

    /** After the outbox has been drained: forgets what only the former host had. It rides the next write. */
    void takeOver() {
        if (formerHost().isEmpty() || ended() || pass.view().paused()) {
            return;
        }
        var view = pass.view();
        LOG.info("{}: taking it over from a host that is gone", pass);
        var tip = Branch.of(view).published() ? view.git().fetchBranch() : Optional.<String>empty();
        Predicate<String> unpushed = commit -> tip.filter(head ->
                        view.git().history().has(commit) && view.git().history().contains(head, commit))
                .isEmpty();
        boolean reportOfLostWork = ReportState.of(view).draft() instanceof ReportState.Draft.Saved draft
                && draft.commit().filter(unpushed).isPresent();
        boolean pushLost = WaitingPush.of(view)
                .commit()
                .or(() -> Cycle.in(Cycle.Status.IDLE, view)
                        .flatMap(cycle -> GateState.of(view).candidate()))
                .filter(unpushed)
                .isPresent();
        pass.record(
                HostState.takenOver(
                        reportOfLostWork || pushLost ? HostState.Lost.FINISHED_WORK : HostState.Lost.SESSIONS),
                ReportState.draftDropped().onlyIf(reportOfLostWork),
                GateState.cycleRetired().onlyIf(pushLost));
        // Only a checkout follows the base, or vouches for a report that is still to be posted.
        if (tip.isPresent()
                && view.issue().open()
                && view.openPull().isPresent()
                && (view.wears(Label.IN_REVIEW) || ReportState.of(pass).hasDraft())) {
            pass.view().git().open();
        }
    }

    /** Names this host once it has something of the issue that no other has, or is about to. */
    Change noted(boolean launching) {
        return peers().self()
                .filter(self -> !ended() && (launching || pass.view().git().hasFolder()))
                .map(HostState::at)
                .orElse(Change.NONE);
    }

    /** After a commit. */
    void confirm() {
        peers().self()
                .ifPresent(self -> peers().own(
                                pass.number(), !ended() && HostState.of(pass).isAt(self)));
    }

    private Optional<String> formerHost() {
        return peers().self()
                .flatMap(self -> HostState.of(pass).host().filter(host -> !host.isEmpty() && !host.equals(self)));
    }

    private boolean ended() {
        return pass.view().wears(Label.DONE, Label.REJECTED);
    }

    private Peers peers() {
        return pass.project().claims().peers();
    }
}
