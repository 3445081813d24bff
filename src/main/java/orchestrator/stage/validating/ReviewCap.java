package orchestrator.stage.validating;

import java.math.BigInteger;
import java.util.Optional;
import java.util.function.Supplier;
import orchestrator.config.Setting;
import orchestrator.github.Comment;
import orchestrator.state.Keys;
import orchestrator.state.Markers;
import orchestrator.state.Park;
import orchestrator.workflow.Pass;
import orchestrator.workflow.Step;
import orchestrator.workflow.conversation.OperatorCommand;
import orchestrator.workflow.effect.PostComment;

/** The limit on review rounds, and the command that buys more. */
record ReviewCap(Pass pass) {
    private static final String WAY_OUT =
            "To allow more rounds, reply `/orchestrator add-review-rounds N`, with N of 1 or more.";

    Optional<Step> reached() {
        int rounds = pass.state().count(Keys.REVIEW_ROUND);
        return rounds < pass.setting(Setting.MAX_REVIEW_ROUNDS)
                ? Optional.empty()
                : Optional.of(pass.parks()
                        .park(
                                Park.REVIEW_CAP,
                                ":no_entry: #%d has had %d review rounds, and its head %s is not approved."
                                        .formatted(
                                                pass.pull().number(),
                                                rounds,
                                                pass.pull().head()),
                                WAY_OUT));
    }

    /** The grant and the round that it buys are one step, so a launch that is refused leaves the command unspent. */
    Step await(Supplier<Step> round) {
        var state = pass.state();
        var input = pass.conversation().unread();
        var command = input.with(OperatorCommand.ADD_REVIEW_ROUNDS).stream()
                .filter(comment -> comment.id() > state.mark(Keys.REVIEW_GRANT))
                .reduce((earlier, later) -> later);
        if (command.isEmpty()) {
            return input.with(OperatorCommand.CONTINUE).stream()
                    .reduce((earlier, later) -> later)
                    .map(this::refuse)
                    .orElse(Step.none());
        }
        var asked = new BigInteger(
                OperatorCommand.ADD_REVIEW_ROUNDS.in(command.get().body()).orElseThrow());
        int most = pass.setting(Setting.MAX_REVIEW_ROUNDS);
        int granted = asked.min(BigInteger.valueOf(most)).intValue();
        if (asked.signum() == 0) {
            return refuse(command.get());
        }
        state.set(Keys.REVIEW_ROUND, Math.max(0, most - granted));
        state.set(Keys.REVIEW_GRANT, command.get().id());
        input.leadingControls().markRead(state);
        state.unpark();
        return Step.none()
                .say(":heavy_plus_sign: Granted %d more review round(s) for %s."
                        .formatted(granted, pass.pull().head()))
                .then(round.get());
    }

    private Step refuse(Comment comment) {
        return PostComment.once(
                pass,
                pass.number(),
                ":warning: That buys no review round. " + WAY_OUT,
                Markers.receipt("review cap " + comment.id()));
    }
}
