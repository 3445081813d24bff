package orchestrator.run;

import java.util.Optional;
import orchestrator.agent.Ending;
import orchestrator.conversation.Conversation;
import orchestrator.conversation.ReadState;
import orchestrator.engine.Parking;
import orchestrator.engine.Pass;
import orchestrator.engine.Spool;
import orchestrator.engine.Step;
import orchestrator.engine.View;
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
        var counted = counted(run, pass).and(Session.leftBy(run, view));
        var cut = CutShort.Cause.of(run).map(cause -> CutShort.by(cause, run, view));
        if (cut.isPresent()) {
            pass.project().spool().put(pass.number(), Spool.Item.CUT_SHORT, run);
            // However long a provider is away, asking whether it is back must not use up the issue's runs.
            boolean probe = cut.get().times() > 1
                    && !run.usedTokens()
                    && run.ended(Ending.OUT_OF_QUOTA, Ending.SIGNED_OUT, Ending.PROVIDER_FAILED);
            var change = probe ? Ledger.refunded(run).and(Session.leftBy(run, view)) : counted;
            return new Collected(change, Optional.empty(), Optional.of(new CarryOn(view).after(run, cut.get())));
        }
        return ofWhole(run, pass, counted.and(CutShort.over()));
    }

    /** A run whose result nobody wants has still cost money. */
    static Collected unused(Run run, Pass pass) {
        return new Collected(counted(run, pass).and(CutShort.over()), Optional.empty(), Optional.empty());
    }

    private static Change counted(Run run, Pass pass) {
        return Ledger.chargeSpent().and(Spending.of(pass).plus(run, Runs.costOf(run, pass)));
    }

    private static Collected ofWhole(Run run, Pass pass, Change counted) {
        var view = pass.view();
        if (!view.wears(run.label()) || !run.leftCheckoutAsItIs(view)) {
            LoggerFactory.getLogger(Collected.class)
                    .info("{}: a finished run is not used, since its label or checkout has moved", view);
            return new Collected(counted, Optional.empty(), Optional.empty());
        }
        return new SecondTry(run, pass, view.with(counted))
                .unjudged()
                .map(again -> new Collected(counted, Optional.empty(), Optional.of(again)))
                .orElseGet(() ->
                        new Collected(counted.and(promptDealtWith(run, view)), Optional.of(run), Optional.empty()));
    }

    /** What the prompt quoted is read, and the park that it answered is lifted. */
    private static Change promptDealtWith(Run run, View view) {
        return Change.all(
                delivery(run, view),
                run.launch().quoted().markedRead(),
                Change.given(state -> new TryNow(view.with(earlier -> state)).read()),
                Parking.lifted(),
                FreshStarts.of(view).oneUsed(view).onlyIf(run.launch().budgeted()));
    }

    /** Words that the agent may never have seen are quoted again. They still count as read, or they would lift the next park. */
    private static Change delivery(Run run, View view) {
        if (!run.ended(Ending.SESSION_LOST, Ending.FAILED)) {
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
