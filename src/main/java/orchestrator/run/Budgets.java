package orchestrator.run;

import java.util.Optional;
import orchestrator.analytics.DailySpend;
import orchestrator.analytics.Dollars;
import orchestrator.config.Setting;
import orchestrator.engine.Parking;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.event.Event;
import orchestrator.state.Park;

/** Decides whether an issue may have another run: by the day's fresh starts, its lifetime runs, and money. */
record Budgets(View view, DailySpend host) {
    /**
     * The step that takes the place of a launch that is refused.
     *
     * @param prepaid whether the run has been charged before
     */
    Optional<Step> refusal(Launch launch, boolean prepaid) {
        var ledger = Ledger.of(view);
        var spending = Spending.of(view);
        int allowance = ledger.allowance(view);
        if (launch.budgeted() && !FreshStarts.of(view).allowOne(view)) {
            return Optional.of(parkOnFreshStarts(ledger));
        }
        if (allowance > 0 && ledger.used() >= allowance && !prepaid) {
            return Optional.of(displace(
                            Park.AGENT_RUN_LIMIT,
                            ":no_entry: This issue has used %d agent runs, and it is allowed %d."
                                    .formatted(ledger.used(), allowance),
                            "To allow more, reply `/orchestrator add-agent-runs N`, with N from 1 to 50.")
                    .emit(Ledger.event(
                            view, Event.Phase.EXHAUSTED, launch.task().seat().role()))
                    .emit(new Event.AgentRunLimit(Event.Phase.DELIVERED)));
        }
        return spending.reachedCap(view)
                .map(cap -> displace(
                        Park.COST_LIMIT,
                        ":moneybag: This issue has cost %s%s, and it is allowed %s."
                                .formatted(
                                        spending.shown(),
                                        spending.cost().isEmpty() ? " plus runs of unknown cost" : "",
                                        Dollars.shown(cap)),
                        "To allow more, reply `/orchestrator add-budget N`, with N in dollars."))
                .or(() -> host.heldUntil()
                        .map(tomorrow ->
                                Step.none().wakeAt(tomorrow).waitingFor("tomorrow: today's spending cap is reached")));
    }

    /** Parks in place of a run that can't start. The park that the run was to answer is kept for afterwards. */
    static Step displace(Park park, String notice, String wayOut) {
        return Step.of(Parking.displacedBy(park)).then(Step.park(park, notice, wayOut));
    }

    private Step parkOnFreshStarts(Ledger ledger) {
        var stage = view.label().orElseThrow();
        return Step.of(FreshStarts.stopped(stage))
                .then(Step.park(
                        Park.RETRY_CAP,
                        ":no_entry: This issue has been started afresh as often as one day allows (`MAX_RETRIES_PER_DAY` is %d; runs so far: %d)."
                                .formatted(view.setting(Setting.MAX_RETRIES_PER_DAY), ledger.used()),
                        "Reply `/orchestrator continue` to allow one more."))
                .emit(new Event.RetryCap(Event.Phase.DELIVERED));
    }
}
