package orchestrator.workflow;

import java.util.Optional;
import orchestrator.config.AgentSpec;
import orchestrator.config.Setting;
import orchestrator.event.Event;
import orchestrator.event.Role;
import orchestrator.state.Keys;
import orchestrator.state.Label;
import orchestrator.state.PinnedState;
import orchestrator.text.Digest;
import orchestrator.text.Text;
import org.jspecify.annotations.Nullable;

/** Every agent process of an issue is charged here, durably, before it exists. Nothing is refunded. */
public record Ledger(Pass pass) {
    public int used() {
        return used(pass.state());
    }

    static int used(PinnedState state) {
        return Math.max(state.count(Keys.RUNS_CHARGED), state.count(Keys.RUNS_FINISHED));
    }

    /** 0 means no limit. */
    public int allowance() {
        return pass.state().get(Keys.RUN_ALLOWANCE).orElse(pass.setting(Setting.MAX_AGENT_RUNS_PER_ISSUE));
    }

    public Event event(Event.Phase phase, @Nullable Role role) {
        var reservation = pass.state()
                .get(Keys.RUN_FINGERPRINT)
                .filter(held -> phase == Event.Phase.RESERVED || phase == Event.Phase.STARTED);
        return new Event.AgentRunBudget(
                phase,
                pass.setting(Setting.MAX_AGENT_RUNS_PER_ISSUE),
                allowance(),
                used(),
                role,
                reservation.map(held -> reservationId(held, used())).orElse(null));
    }

    static String reservationId(String fingerprint, int number) {
        return Text.head(fingerprint, 12) + "-" + number;
    }

    boolean refuses(Launch launch) {
        return allowance() > 0 && used() >= allowance() && !prepaid(launch);
    }

    private String fingerprint(Launch launch) {
        var seat = launch.task().seat();
        return fingerprint(
                seat.role(),
                pass.label().orElseThrow(),
                seat.spec(pass),
                seat.resumedBy(pass, launch),
                Optional.of(pass.state().count(Keys.REVIEW_ROUND)),
                new Budgets(pass).retriesWith(launch));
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

    /** One write says "started"; a note in the spool says "not yet" until the process is about to exist. */
    Step charge(Launch launch) {
        var state = pass.state();
        state.set(Keys.RUNS_CHARGED, used() + (prepaid(launch) ? 0 : 1));
        state.set(Keys.RESERVATION, Keys.Reservation.STARTED);
        state.set(Keys.RUN_FINGERPRINT, fingerprint(launch));
        pass.project().spool().put(pass.number(), Spool.Item.CHARGE, used());
        return Step.none().emit(event(Event.Phase.RESERVED, launch.task().seat().role()));
    }

    void starting(Role role) {
        pass.project().spool().discard(pass.number(), Spool.Item.CHARGE);
        pass.emit(event(Event.Phase.STARTED, role));
    }

    /** Whether the run is the one that holds the charge, which no commit has spent yet. */
    boolean awaits(Run run) {
        return run.number() == used() && pass.state().holds(Keys.RUN_FINGERPRINT, run.fingerprint());
    }

    void release() {
        pass.state().clear(Keys.RESERVATION, Keys.RUN_FINGERPRINT);
    }

    /** Whether the last charge was for a process that never came to exist. */
    private boolean prepaid(Launch launch) {
        return (pass.state().holds(Keys.RESERVATION, Keys.Reservation.RESERVED)
                        && pass.state().holds(Keys.RUN_FINGERPRINT, fingerprint(launch)))
                || (pass.state().has(Keys.RESERVATION)
                        && pass.project()
                                .spool()
                                .get(pass.number(), Spool.Item.CHARGE, Integer.class)
                                .equals(Optional.of(used())));
    }
}
