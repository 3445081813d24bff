package orchestrator.run;

import java.util.Optional;
import orchestrator.agent.Ending;
import orchestrator.conversation.Conversation;
import orchestrator.conversation.ReadState;
import orchestrator.engine.Parking;
import orchestrator.engine.Pass;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.git.Checkout;
import orchestrator.state.Change;
import org.slf4j.LoggerFactory;

/**
 * A finished run, taken from the spool.
 *
 * @param change what the state learns from it, whatever is decided next
 * @param toJudge the run, if its stage is to judge it
 * @param instead the step that is taken without asking the stage
 */
public record Collected(Change change, Optional<Run> toJudge, Optional<Step> instead) {
    static final Collected NOTHING = new Collected(Change.NONE, Optional.empty(), Optional.empty());

    static Collected of(Run run, Pass pass) {
        var view = pass.view();
        if (run.ended(Ending.INTERRUPTED)) {
            return new Collected(
                    Ledger.chargeSpent(),
                    Optional.empty(),
                    Optional.of(Step.none().retryLater()));
        }
        var counted = Change.all(
                Ledger.chargeSpent(), Spending.of(view).plus(run, Runs.costOf(run, pass)), Session.leftBy(run, view));
        var checkout =
                run.task() == Task.DECOMPOSE ? view.git().scratch() : view.git().checkout();
        if (!view.wears(run.label())
                || !Runs.tipOf(checkout).orElse(run.headBefore()).equals(run.headAfter())) {
            LoggerFactory.getLogger(Collected.class)
                    .info("{}: a finished run is not used, since its label or checkout has moved", pass);
            return new Collected(counted, Optional.empty(), Optional.empty());
        }
        return secondTry(run, view.with(counted), checkout)
                .map(again -> new Collected(counted, Optional.empty(), Optional.of(again)))
                .orElseGet(() ->
                        new Collected(counted.and(promptDealtWith(run, view)), Optional.of(run), Optional.empty()));
    }

    private static Optional<Step> secondTry(Run run, View view, Checkout checkout) {
        var seat = run.task().seat();
        if (run.launch().secondTry()
                || !view.issue().open()
                || (run.label().published() && view.openPull().isEmpty())) {
            return Optional.empty();
        }
        if (run.ended(Ending.SESSION_LOST) && run.resumed() != null) {
            return Optional.of(Step.start(run.launch().again(run, null)).with(Session.dropped(seat)));
        }
        boolean leftACommandRunning = run.ended(Ending.UNFINISHED_STEPS)
                && seat == Seat.DEVELOPER
                && !run.committed()
                && seat.session(view).isPresent();
        return leftACommandRunning && checkout.changes().isEmpty()
                ? Optional.of(Step.start(run.launch().again(run, new Prompts(view).render("unfinished-steps"))))
                : Optional.empty();
    }

    /** What the prompt quoted is read, and the park that it answered is lifted. */
    private static Change promptDealtWith(Run run, View view) {
        return Change.all(
                delivery(run, view),
                run.launch().quoted().markedRead(),
                Parking.lifted(),
                Parking.signInNeeded(false),
                FreshStarts.of(view).oneUsed(view).onlyIf(run.launch().budgeted()));
    }

    /** Words that the agent may never have seen are quoted again. They still count as read, or they would lift the next park. */
    private static Change delivery(Run run, View view) {
        if (!run.ended(
                Ending.OUT_OF_QUOTA, Ending.PROVIDER_FAILED, Ending.SIGNED_OUT, Ending.SESSION_LOST, Ending.FAILED)) {
            return ReadState.allDelivered().onlyIf(run.task() != Task.REVIEW);
        }
        var conversation = new Conversation(view);
        boolean hadTheIssue =
                run.task().seat() == Seat.DEVELOPER && (run.resumed() == null || conversation.textEdited());
        return conversation
                .notDelivered(run.launch().quoted())
                .and(ReadState.issueNotDelivered().onlyIf(hadTheIssue));
    }
}
