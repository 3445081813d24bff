package orchestrator.stage.conflict;

import java.util.Optional;
import orchestrator.delivery.Conflicts;
import orchestrator.delivery.Delivery;
import orchestrator.engine.Branch;
import orchestrator.engine.Parking;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.event.Event;
import orchestrator.publish.Candidate;
import orchestrator.review.ConflictState;
import orchestrator.review.ConflictState.Pushed;
import orchestrator.review.ReportState;
import orchestrator.review.Reports;
import orchestrator.review.ReviewState;
import orchestrator.run.Developer;
import orchestrator.sizegate.SizeGate;
import orchestrator.state.Change;
import orchestrator.state.Label;
import orchestrator.state.Park;
import orchestrator.text.Text;

/** Publishes what the conflict stage made, and counts the round once it is on the pull request. */
record Round(View view) {
    /** Pushes a rewrite that no report covers yet. The next step counts it, as it would once the size gate has let it go. */
    Step push(Candidate candidate, ConflictState.Ending ending) {
        return new SizeGate(view)
                .publish(
                        candidate.recording(ConflictState.sent(pushed(candidate.commit(), ending))),
                        Step.none().continueNow());
    }

    /** Notes that our push needs a report, and ends the round if that push was its result. */
    Optional<Step> countWhatIsPushed() {
        var head = view.pull().head();
        var pushed = ConflictState.of(view).pushed();
        var ending = pushed instanceof Pushed.Result result && result.commit().equals(head)
                ? Optional.of(result.ending())
                : Optional.<ConflictState.Ending>empty();
        if ((ending.isEmpty() && !pushed.equals(new Pushed.Leftovers(head))) || !new Placement(view).level()) {
            return Optional.empty();
        }
        var reports = new Reports(view);
        var branch = Branch.of(view);
        boolean reported = ending.equals(Optional.of(ConflictState.Ending.DRIFT_RESOLVED))
                || ReportState.of(view).postedFor(head);
        var noted = branch.pushedOver()
                .filter(replaced -> branch.wePushed(head) && !reported)
                .map(replaced -> reports.rewritten(replaced, head));
        if (noted.filter(note -> !reports.roomFor(note)).isPresent()) {
            return Optional.of(Step.park(
                    Park.UNRECORDED_REPORT_DEBT,
                    "I pushed %s, but my pinned comment has no room to note that it needs a new report. Make room in that comment."
                            .formatted(head)));
        }
        return Optional.of(Step.of(noted.orElse(Change.NONE))
                .then(ending.map(how -> reports.publish(head).then(end(head, how)))
                        .orElse(Step.of(ConflictState.forgetPush()).continueNow())));
    }

    Optional<Step> postSavedReport() {
        return savedReportIsOfCheckout() && !view.parked(Park.REPORT_UNDELIVERABLE) && new Placement(view).level()
                ? Optional.of(new Reports(view).publish(view.pull().head()).continueNow())
                : Optional.empty();
    }

    /** Only one result can be on record, so it is pushed before a reply can lead to another. */
    Optional<Step> pushUncountedResult() {
        return ConflictState.of(view).pushed() instanceof Pushed.Result
                        && !view.parked()
                        && !view.git().open().rebasing()
                        && !new Placement(view).level()
                ? Optional.of(pushLeftovers())
                : Optional.empty();
    }

    /** Pushes commits that an earlier pass left in the checkout. */
    Step pushLeftovers() {
        var head = view.git().open().head();
        var remote = view.pull().head();
        var ending = ConflictState.Ending.RECOVERED_PUSH;
        return new Developer(view)
                .parkIfUntidy(Park.DIRTY_WORKTREE)
                .or(() -> view.git().onBase(head) ? Optional.of(parkEmptied()) : Optional.empty())
                .orElseGet(() -> {
                    var begun = Step.of(ConflictState.begunOn(remote));
                    if (!ReportState.of(view).lacking()) {
                        return begun.then(push(Candidate.of(Candidate.Kind.WORK, head, remote), ending));
                    }
                    return begun.then(
                            savedReportIsOfCheckout()
                                    ? delivery(ending).publish(remote)
                                    : delivery(ending).unreported("The checkout has commits that no report covers."));
                });
    }

    /** For work that comes with a report. A commit ends the round; a report alone or an ACK leaves the rebase to do. */
    Delivery delivery(ConflictState.Ending ending) {
        var head = view.git().open().head();
        return new Delivery(view, new Delivery.Route() {
            @Override
            public Change counted() {
                return ConflictState.sent(pushed(head, ending));
            }

            @Override
            public Step onward(View next, boolean pushed) {
                if (!pushed) {
                    return Step.none().continueSoon();
                }
                return pushed(head, ending) instanceof Pushed.Result
                        ? end(head, ending)
                        : Step.none().continueNow();
            }

            @Override
            public Optional<Step> acknowledged(View next, String text) {
                return Optional.of(Step.none().sayOnPull(text).continueSoon());
            }
        });
    }

    Step end(String head, ConflictState.Ending ending) {
        var ended = Change.all(ConflictState.roundEnded(view.now()), Parking.lifted(), ReviewState.afresh());
        return Step.none()
                .onceLanded(ended)
                .moveTo(Label.VALIDATING)
                .emit(new Event.ConflictRound(
                        ReviewState.facts(view.with(ended), head), "incremented", Text.lower(ending.name())));
    }

    /** GitHub closes a pull request that has no commits, and its branch would then be deleted. */
    Step parkEmptied() {
        return Step.park(
                Park.REBASE_FAILED_NO_FILES,
                "The rebase leaves no commit of #%d, so I did not push it. %s"
                        .formatted(view.pull().number(), Conflicts.NOTHING_LEFT),
                "Close it, or reply here to tell the developer what is still to do.");
    }

    private boolean savedReportIsOfCheckout() {
        return new Reports(view).publishable()
                && ConflictState.of(view).reported().stream()
                        .allMatch(view.git().open().head()::equals);
    }

    private Pushed pushed(String commit, ConflictState.Ending ending) {
        return ending != ConflictState.Ending.RECOVERED_PUSH || view.git().upToDate(commit)
                ? new Pushed.Result(commit, ending)
                : new Pushed.Leftovers(commit);
    }
}
