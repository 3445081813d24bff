package orchestrator.stage.base;

import java.util.Optional;
import orchestrator.event.Event;
import orchestrator.github.PullRequest;
import orchestrator.state.Key;
import orchestrator.state.Keys;
import orchestrator.state.Label;
import orchestrator.state.Markers;
import orchestrator.state.Park;
import orchestrator.state.PinnedState;
import orchestrator.state.Shapes;
import orchestrator.state.late.Late;
import orchestrator.workflow.Guard;
import orchestrator.workflow.Pass;
import orchestrator.workflow.Step;
import orchestrator.workflow.effect.PostComment;
import orchestrator.workflow.effect.ResumeRebase;
import orchestrator.workflow.report.RewriteDebts;

/** Finishes an automatic rebase that is on the pull request: its debt, its evidence, its notice, and the way to review. */
public final class LandedRebase implements Guard {
    static final Key<Landing> LANDED =
            Key.of("base_rebase_landed", Landing.class).removable();

    private static final Key<Boolean> ANNOUNCED =
            Key.of("base_rebase_announced", Boolean.class).removable();

    /** A base that moves faster than we can follow must not keep a pull request from its review. */
    private static final int MAX_IN_A_ROW = 3;

    /**
     * A rebase of one head into another.
     *
     * @param base the tip that it was made onto
     * @param nth counts the rebases in a row with no review between them
     */
    record Landing(String from, String head, String base, int nth) {
        Landing {
            Shapes.commits(from, head, base);
        }
    }

    @Override
    public Optional<Step> check(Pass pass) {
        var state = pass.state();
        var landed = state.get(LANDED)
                .filter(rebase -> state.holds(Keys.PUSHED, rebase.head)
                        && pass.findPull().filter(PullRequest::open).isPresent());
        if (landed.isEmpty()
                && state.get(LANDED)
                        .filter(rebase -> state.holds(Late.CANDIDATE, rebase.head))
                        .isPresent()) {
            // The size gate holds it, and may still let it through.
            return Optional.empty();
        }
        if (landed.isPresent() && pass.wears(Label.VALIDATING, Label.DOCUMENTING, Label.IN_REVIEW, Label.FIXING)) {
            return Optional.of(state.parked() && !answered(pass) ? Step.none() : finish(pass, landed.get()));
        }
        // A person has taken the issue elsewhere, but the head is rewritten all the same.
        landed.ifPresent(rebase ->
                new RewriteDebts(pass).forRebase(rebase.from, rebase.head).accept(state));
        forget(state);
        return Optional.empty();
    }

    private static boolean answered(Pass pass) {
        var input = pass.conversation().replies();
        if (!input.hasWords() && !input.hasContinue()) {
            return false;
        }
        input.leadingControls().markRead(pass.state());
        pass.state().unpark();
        pass.state().set(ResumeRebase.FOUND, true);
        return true;
    }

    private static Step finish(Pass pass, Landing rebase) {
        var state = pass.state();
        if (!pass.pull().head().equals(rebase.head)) {
            return overtaken(pass, rebase);
        }
        if (state.is(ANNOUNCED)) {
            forget(state);
            return BaseRefresh.follow(pass, rebase.nth + 1)
                    .orElseGet(() -> toReview(pass).again());
        }
        var debts = new RewriteDebts(pass);
        if (!debts.fit(debts.owe(rebase.from, rebase.head))) {
            return pass.parks().park(Park.AUTO_BASE_REBASE_UNRECORDED_DEBT, RewriteDebts.noRoom(rebase.head));
        }
        var checkouts = pass.checkouts();
        boolean passed = !pass.history().contains(checkouts.pullHead(), checkouts.base());
        return new RebaseEvidence(pass, rebase).next().orElseGet(() -> {
            debts.forRebase(rebase.from, rebase.head).accept(state);
            var onward = passed && rebase.nth < MAX_IN_A_ROW
                    ? Step.none().pin(next -> next.set(ANNOUNCED, true))
                    : toReview(pass).pin(LandedRebase::forget);
            return announce(pass, rebase.head).then(onward).again();
        });
    }

    private static Step overtaken(Pass pass, Landing rebase) {
        if (pass.project().github().tip(pass.branch()).equals(Optional.of(rebase.head))) {
            return Step.none().retryLater().waitingFor("GitHub to show the rebased head");
        }
        forget(pass.state());
        pass.checkouts().catchUp();
        return pass.parks()
                .park(
                        Park.AUTO_BASE_REBASE_PUSH_FAILED,
                        "I pushed the rebase %s, but someone has since moved the pull request to %s. I have left it there."
                                .formatted(rebase.head, pass.pull().head()));
    }

    private static Step announce(Pass pass, String head) {
        var found = pass.state().get(ResumeRebase.FOUND);
        var text = ":arrows_counterclockwise: Rebased onto `%s` as %s%s. The new head gets its own report and review."
                .formatted(
                        pass.project().target().baseBranch(),
                        head,
                        found.orElse(false) ? ", which I found already pushed" : "");
        var method = found.map(there -> there ? "crash_recovery_relabel_only" : "crash_recovery_pushed");
        return PostComment.once(pass, pass.pull().number(), text, Markers.receipt("rebased " + head))
                .emit(new Event.BaseRebased(pass.facts(head), method.orElse("auto_clean_rebase")));
    }

    private static Step toReview(Pass pass) {
        return pass.wears(Label.VALIDATING) ? Step.none() : Step.none().moveTo(Label.VALIDATING);
    }

    private static void forget(PinnedState state) {
        state.clear(LANDED, ANNOUNCED, ResumeRebase.FOUND, RebaseEvidence.DECIDED);
    }
}
