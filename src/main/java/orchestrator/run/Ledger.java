package orchestrator.run;

import java.util.Optional;
import orchestrator.config.AgentSpec;
import orchestrator.config.Setting;
import orchestrator.engine.View;
import orchestrator.event.Event;
import orchestrator.event.Role;
import orchestrator.state.Change;
import orchestrator.state.HasState;
import orchestrator.state.Key;
import orchestrator.state.Label;
import orchestrator.state.PinnedState;
import orchestrator.text.Digest;
import orchestrator.text.Text;
import org.jspecify.annotations.Nullable;

/**
 * Every agent process of an issue is charged here, durably, before it exists. Only a probe that was turned away is refunded.
 *
 * @param granted the allowance that a command has set in place of the setting
 * @param charge the last one, until a commit has taken in its run
 */
public record Ledger(int used, Optional<Integer> granted, Optional<Charge> charge) {
    private static final Key<Integer> ALLOWANCE = Key.of("agent_run_allowance", Integer.class);
    private static final Key<Integer> CHARGED = Key.of("agent_runs_used", Integer.class);
    private static final Key<Progress> PROGRESS =
            Key.of("agent_run_reservation", Progress.class).removable();
    private static final Key<String> FINGERPRINT =
            Key.of("agent_run_fingerprint", String.class).removable();

    /** How far the launch that holds a charge has got. */
    public enum Progress {
        RESERVED,
        STARTED
    }

    public record Charge(Progress progress, String fingerprint) {}

    public static Ledger of(HasState holder) {
        var state = holder.state();
        return new Ledger(
                Math.max(state.count(CHARGED), Spending.of(state).runs()),
                state.get(ALLOWANCE),
                state.get(PROGRESS)
                        .map(progress ->
                                new Charge(progress, state.get(FINGERPRINT).orElse(""))));
    }

    /** 0 means no limit. */
    public int allowance(View view) {
        return granted.orElse(view.setting(Setting.MAX_AGENT_RUNS_PER_ISSUE));
    }

    /** How many of the charged runs may have had a process. */
    public int started() {
        return used - (charge.filter(last -> last.progress == Progress.RESERVED).isPresent() ? 1 : 0);
    }

    public static Change allowing(int runs) {
        return ALLOWANCE.set(runs);
    }

    public static Change keptFrom(PinnedState earlier) {
        return Change.copy(earlier, ALLOWANCE, CHARGED);
    }

    public static Event event(View view, Event.Phase phase, @Nullable Role role) {
        var ledger = of(view);
        var reservation = ledger.charge
                .filter(last -> phase == Event.Phase.RESERVED || phase == Event.Phase.STARTED)
                .map(last -> reservationId(last.fingerprint, ledger.used));
        return new Event.AgentRunBudget(
                phase,
                view.setting(Setting.MAX_AGENT_RUNS_PER_ISSUE),
                ledger.allowance(view),
                ledger.used,
                role,
                reservation.orElse(null));
    }

    public static String reservationId(String fingerprint, int number) {
        return Text.head(fingerprint, 12) + "-" + number;
    }

    static String fingerprint(
            Role role,
            Label stage,
            AgentSpec spec,
            Optional<String> session,
            Optional<Integer> round,
            Optional<Integer> retries) {
        return Digest.sha256(
                Text.lower(role.name()),
                stage.stage(),
                spec.backend().toString(),
                spec.text(),
                session.orElse(""),
                round.map(String::valueOf).orElse(""),
                retries.map(String::valueOf).orElse(""));
    }

    /** Whether the run is the one that holds the charge. */
    boolean awaits(Run run) {
        return run.number() == used
                && charge.filter(last -> last.fingerprint.equals(run.fingerprint()))
                        .isPresent();
    }

    static Change charged(int number, String fingerprint) {
        return Change.all(CHARGED.set(number), PROGRESS.set(Progress.STARTED), FINGERPRINT.set(fingerprint));
    }

    static Change refunded(Run run) {
        return CHARGED.set(run.number() - 1).and(chargeSpent());
    }

    static Change chargeSpent() {
        return Change.clear(PROGRESS, FINGERPRINT);
    }
}
