package orchestrator.run;

import java.util.Optional;
import java.util.stream.Stream;
import orchestrator.agent.Causes;
import orchestrator.agent.Ending;
import orchestrator.config.Setting;
import orchestrator.engine.Pass;
import orchestrator.engine.Spool;
import orchestrator.event.Cost;
import orchestrator.event.Event;
import orchestrator.text.Text;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An issue's run on its way through the spool, from its start until a commit has taken it in. */
record SpooledRuns(Pass pass) {
    private static final Logger LOG = LoggerFactory.getLogger(SpooledRuns.class);

    /** A run as it would stand if the daemon died now. */
    record Running(Run run, Event.AgentRun facts) {}

    void soFar(Run run, Event.AgentRun facts) {
        spool().put(pass.number(), Spool.Item.RUNNING, new Running(run, facts));
    }

    /** Keeps the run for the next step, and enters it in the logs and in the day's spending. */
    void ended(Run run, Event.AgentRun facts) {
        spool().put(pass.number(), Spool.Item.RUN, run);
        spool().discard(pass.number(), Spool.Item.RUNNING);
        account(run, facts);
    }

    /** What the run that holds the ledger's charge came to, also if the daemon died during it. */
    Collected collect() {
        var ledger = Ledger.of(pass);
        if (get(Spool.Item.RUN).isEmpty()) {
            spool().get(pass.number(), Spool.Item.RUNNING, Running.class)
                    .filter(orphan -> ledger.awaits(orphan.run))
                    .ifPresent(orphan ->
                            ended(orphan.run.endedAs(orphan.run.outcome(), orphan.run.tip(pass.view())), orphan.facts));
        }
        return get(Spool.Item.RUN)
                .map(run -> Collected.of(run, pass))
                .or(() -> get(Spool.Item.SET_ASIDE).map(run -> Collected.unused(run, pass)))
                .orElse(Collected.NOTHING);
    }

    /** The issue is paused, so the result is not used. It is counted when the issue goes on. */
    void setAside() {
        get(Spool.Item.RUN).filter(run -> CutShort.Cause.of(run).isEmpty()).ifPresent(run -> {
            spool().put(pass.number(), Spool.Item.SET_ASIDE, run);
            spool().discard(pass.number(), Spool.Item.RUN);
        });
    }

    /** A commit has taken the run into the pinned state. */
    void spent() {
        spool().discard(pass.number(), Spool.Item.RUN);
        spool().discard(pass.number(), Spool.Item.SET_ASIDE);
        if (CutShort.of(pass).isEmpty()) {
            spool().discard(pass.number(), Spool.Item.CUT_SHORT);
        }
    }

    private Optional<Run> get(Spool.Item item) {
        return spool().get(pass.number(), item, Run.class).filter(Ledger.of(pass)::awaits);
    }

    private Spool spool() {
        return pass.project().spool();
    }

    private void account(Run run, Event.AgentRun facts) {
        var view = pass.view();
        var outcome = run.outcome();
        var cost = Runs.costOf(run, pass);
        pass.project().services().spend().add(cost);
        Causes.of(outcome, run.spec()).ifPresent(pass::emit);
        pass.emit(new Event.AgentExit(
                facts,
                outcome.session(),
                outcome.seconds(),
                outcome.exit(),
                run.ended(Ending.TIMED_OUT),
                Spending.of(view).usageOf(run),
                cost));
        LOG.info(
                "{}: {} ended: {}",
                pass,
                run.spec().backend(),
                Text.paragraphs(Text.lower(outcome.ending().name()), Text.head(outcome.failure(), 400))
                        .replaceAll("\\s+", " "));
        if (cost.source() == Cost.Source.UNKNOWN_PRICE
                && Stream.of(Setting.MAX_COST_PER_ISSUE_USD, Setting.MAX_COST_PER_DAY_USD)
                        .anyMatch(cap -> view.setting(cap).isPresent())) {
            LOG.warn(
                    "{}: no price is known for `{}`, so its run counts toward no spending cap",
                    pass,
                    run.spec().text());
        }
    }
}
