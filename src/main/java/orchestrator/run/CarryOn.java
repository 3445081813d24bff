package orchestrator.run;

import java.util.function.Function;
import orchestrator.conversation.Conversation;
import orchestrator.engine.Spool;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.event.Wait;
import orchestrator.state.Park;
import orchestrator.text.Text;

/** Takes up a run that was cut short, in its session and on its task, so that its stage sees one whole run. */
public record CarryOn(View view) {
    private static final int MOST_KILLS = 3;
    private static final int FAILURES_BEFORE_TELLING = 5;

    /** Asked before the stage, which decides only where there is no such run or the issue has moved on. */
    public static Step check(View view, Function<View, Step> stage) {
        var last = CutShort.of(view).filter(cut -> cut.run() > 0);
        if (last.isEmpty()) {
            return stage.apply(view);
        }
        var carryOn = new CarryOn(view);
        return view.spooled(Spool.Item.CUT_SHORT, Run.class)
                .filter(run -> carryOn.stillWanted(run, last.get()))
                .map(run -> carryOn.resume(run, last.get().cause()))
                .orElseGet(() -> view.after(CutShort.leftToTheStage(), stage));
    }

    /** The step that takes such a run in. */
    Step after(Run run, CutShort cut) {
        var noted = Step.of(cut.noted());
        if (!view.issue().open()) {
            return noted.continueNow();
        }
        return switch (cut.cause()) {
            case STOP, SECOND_TRY -> noted.continueNow();
            // Were the limit not on record, the next step would meet it again at once.
            case LIMIT -> view.usageLimit(run.spec().backend()).isPresent() ? noted.continueNow() : noted.retryLater();
            case SIGNAL -> cut.times() < MOST_KILLS ? noted.then(pause(cut.cause())) : parkOnKills(run, cut);
            case OUTAGE ->
                (cut.times() == FAILURES_BEFORE_TELLING ? noted.say(outageLasts(run)) : noted).then(pause(cut.cause()));
        };
    }

    private boolean stillWanted(Run run, CutShort cut) {
        return run.number() == cut.run()
                && view.issue().open()
                && view.wears(run.label())
                && new Conversation(view).requirements().are(run.requirements())
                && CutShort.pullHead(view).equals(cut.pullHead())
                && run.leftCheckoutAsItIs(view);
    }

    private Step resume(Run run, CutShort.Cause cause) {
        boolean backsOff = cause == CutShort.Cause.OUTAGE || cause == CutShort.Cause.SIGNAL;
        return backsOff && !view.occasion().retryDue() && !new TryNow(view).asked()
                ? pause(cause)
                : Step.start(
                        cause == CutShort.Cause.SECOND_TRY
                                ? run.launch()
                                : run.launch().carryingOn(run));
    }

    private static Step pause(CutShort.Cause cause) {
        return Step.none()
                .retryLater()
                .waitingFor(Wait.ofRun(
                        cause == CutShort.Cause.OUTAGE
                                ? "the model's provider, which is failing"
                                : "another try, since the agent was killed",
                        false));
    }

    private Step parkOnKills(Run run, CutShort cut) {
        return Step.of(cut.forgiven().noted())
                .then(Standstill.park(
                        view,
                        Park.AGENT_KILLED,
                        Text.paragraphs(
                                run.trouble(view),
                                "That has happened %d times in a row. The usual cause is a host that runs out of memory. The work so far is kept."
                                        .formatted(cut.times()))));
    }

    private String outageLasts(Run run) {
        return Text.paragraphs(
                ":warning: " + view.mentions() + " " + run.trouble(view),
                "That has happened %d times in a row. I will keep trying by myself. To try now, reply `/orchestrator continue`."
                        .formatted(FAILURES_BEFORE_TELLING));
    }
}
