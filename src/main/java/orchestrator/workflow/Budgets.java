package orchestrator.workflow;

import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;
import orchestrator.config.Setting;
import orchestrator.event.Event;
import orchestrator.state.Keys;
import orchestrator.state.Park;
import orchestrator.state.PinnedState;

/** Decides whether an issue may have another run: by the day's retries, its lifetime runs, and money. */
public record Budgets(Pass pass) {
    private static final Duration WINDOW = Duration.ofHours(24);

    /** The step that takes a refused launch's place. It is made only once the stage's changes have been undone. */
    Optional<Supplier<Step>> refusal(Launch launch) {
        var ledger = new Ledger(pass);
        if (launch.budgeted() && !retryAllowed()) {
            return Optional.of(this::parkOnRetries);
        }
        if (ledger.refuses(launch)) {
            return Optional.of(() -> pass.parks()
                    .displace(
                            Park.AGENT_RUN_LIMIT,
                            ":no_entry: This issue has used %d agent runs, and it is allowed %d."
                                    .formatted(ledger.used(), ledger.allowance()),
                            "To allow more, reply `/orchestrator add-agent-runs N`, with N from 1 to 50.")
                    .emit(ledger.event(
                            Event.Phase.EXHAUSTED, launch.task().seat().role()))
                    .emit(new Event.AgentRunLimit(Event.Phase.DELIVERED)));
        }
        var cap = spentAllowance();
        if (cap.isPresent()) {
            return Optional.of(() -> pass.parks()
                    .displace(
                            Park.COST_LIMIT,
                            ":moneybag: This issue has cost %s%s, and it is allowed %s."
                                    .formatted(
                                            Meter.dollars(spent()),
                                            new Meter(pass).cost().isEmpty() ? " plus runs of unknown cost" : "",
                                            Meter.dollars(cap.get())),
                            "To allow more, reply `/orchestrator add-budget N`, with N in dollars."));
        }
        return pass.project()
                .services()
                .spend()
                .heldUntil()
                .map(tomorrow ->
                        () -> Step.none().wakeAt(tomorrow).waitingFor("tomorrow: today's spending cap is reached"));
    }

    /** The dollars that the issue may cost, once it has cost that much. */
    public Optional<Double> spentAllowance() {
        return pass.setting(Setting.MAX_COST_PER_ISSUE_USD)
                .map(cap -> Math.max(
                        cap.doubleValue(), pass.state().get(Keys.COST_ALLOWANCE).orElse(0.0)))
                .filter(allowed -> Meter.reaches(spent(), allowed));
    }

    public double spent() {
        return pass.state().get(Keys.COST).orElse(0.0);
    }

    /** Charged with a run's result, so that a run that was paused or killed costs no retry. */
    void spendRetry(PinnedState state) {
        if (state.has(Keys.RETRIES_GRANTED)) {
            state.set(Keys.RETRIES_GRANTED, 0);
        } else if (pass.setting(Setting.MAX_RETRIES_PER_DAY) <= 0) {
            state.clear(Keys.RETRY_WINDOW, Keys.RETRIES);
            return;
        } else if (windowOver()) {
            startWindow(state);
        }
        state.increment(Keys.RETRIES);
    }

    /** The day's count of fresh starts, this launch included. */
    Optional<Integer> retriesWith(Launch launch) {
        var state = pass.state().copy();
        if (launch.budgeted()) {
            spendRetry(state);
        }
        return state.get(Keys.RETRIES);
    }

    /** Buys one fresh run past the daily cap. */
    public void grantRetry() {
        startWindow(pass.state());
        pass.state().set(Keys.RETRIES_GRANTED, 1);
        pass.state().clear(Keys.RETRY_CAP_STAGE);
    }

    public static void resetRetries(PinnedState state) {
        state.set(Keys.RETRIES, 0);
        state.clear(Keys.RETRY_WINDOW, Keys.RETRIES_GRANTED);
    }

    private boolean retryAllowed() {
        var state = pass.state();
        int limit = pass.setting(Setting.MAX_RETRIES_PER_DAY);
        return state.has(Keys.RETRIES_GRANTED)
                ? state.count(Keys.RETRIES_GRANTED) > 0
                : limit <= 0 || windowOver() || state.count(Keys.RETRIES) < limit;
    }

    private boolean windowOver() {
        return pass.state()
                .get(Keys.RETRY_WINDOW)
                .map(start -> start.plus(WINDOW).isBefore(pass.now()))
                .orElse(true);
    }

    private void startWindow(PinnedState state) {
        state.set(Keys.RETRY_WINDOW, pass.now());
        state.set(Keys.RETRIES, 0);
    }

    private Step parkOnRetries() {
        var stage = pass.label().orElseThrow().stage();
        pass.state().set(Keys.RETRY_CAP_STAGE, stage);
        return pass.parks()
                .park(
                        Park.RETRY_CAP,
                        ":no_entry: This issue has used up its fresh agent starts (`MAX_RETRIES_PER_DAY` is %d; runs so far: %d), so %s has stopped."
                                .formatted(pass.setting(Setting.MAX_RETRIES_PER_DAY), new Ledger(pass).used(), stage),
                        "Reply `/orchestrator continue` to allow one more.")
                .emit(new Event.RetryCap(Event.Phase.DELIVERED));
    }
}
