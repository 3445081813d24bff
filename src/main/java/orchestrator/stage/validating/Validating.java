package orchestrator.stage.validating;

import java.util.Optional;
import orchestrator.state.Keys;
import orchestrator.state.Park;
import orchestrator.state.PinnedState;
import orchestrator.workflow.Delivery;
import orchestrator.workflow.Pass;
import orchestrator.workflow.Run;
import orchestrator.workflow.Stage;
import orchestrator.workflow.Step;
import orchestrator.workflow.Task;

/** Validating: once the pull request has its report, a fresh reviewer judges it, and its verdict is acted on. */
public final class Validating implements Stage {
    @Override
    public Step next(Pass pass) {
        var state = pass.state();
        if (state.has(Keys.APPROVED_HEAD)) {
            return new Approving(pass).handOver();
        }
        if (pass.conversation().edited() || (state.is(Keys.DRIFT_OPEN) && !state.parked())) {
            Reviewing.drop(state);
            return pass.developer().onDrift(pass.number(), pass.conversation().unread());
        }
        if (state.parked(Park.REVIEW_CAP)) {
            return new ReviewCap(pass).await(() -> next(pass));
        }
        if (state.parked()) {
            return pass.developer()
                    .onReply(Task.REPLY, () -> delivery(pass, false).afterTimeout(() -> next(pass)));
        }
        var hold = new ReportHold(pass, delivery(pass, false));
        return hold.owed()
                .or(() -> state.get(Keys.VERDICT).map(new Reviewing(pass)::finish))
                .or(() -> new ReviewCap(pass).reached())
                .or(hold::unsound)
                .orElseGet(() -> new Reviewing(pass).start());
    }

    @Override
    public Step after(Run run, Pass pass) {
        if (run.task() == Task.REVIEW) {
            return new Reviewing(pass).after(run);
        }
        if (run.task() == Task.REFRESH) {
            return new ReportHold(pass, delivery(pass, false)).afterRefresh(run);
        }
        Reviewing.drop(pass.state());
        boolean aboutAnEdit = run.task() == Task.DRIFT || pass.state().is(Keys.DRIFT_OPEN);
        return aboutAnEdit
                ? delivery(pass, true).afterEdit(run)
                : delivery(pass, pass.reports().owed()).after(run);
    }

    /** The label stays. Where a report is at stake, an ACK is an answer and a stranded commit must be reported. */
    private static Delivery delivery(Pass pass, boolean reportAtStake) {
        return new Delivery(pass, new Delivery.Route() {
            @Override
            public void count(PinnedState state) {
                if (!state.is(Keys.ROUND_ALREADY_RESET)) {
                    state.increment(Keys.REVIEW_ROUND);
                }
                state.clear(Keys.ROUND_ALREADY_RESET);
            }

            @Override
            public Step onward(boolean pushed) {
                return Step.none()
                        .pin(state -> state.clear(Keys.ROUND_ALREADY_RESET))
                        .goOn(pass);
            }

            @Override
            public Optional<Step> acknowledged(String reason) {
                return reportAtStake
                        ? Optional.of(Step.none()
                                .say(pass.developer().acknowledgement(reason))
                                .then(onward(false)))
                        : Optional.empty();
            }

            @Override
            public boolean pushesStranded() {
                return !reportAtStake;
            }

            @Override
            public boolean pushesUnreported() {
                return !reportAtStake;
            }
        });
    }
}
