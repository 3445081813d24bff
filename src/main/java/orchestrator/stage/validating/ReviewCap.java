package orchestrator.stage.validating;

import java.math.BigInteger;
import java.util.Optional;
import java.util.function.Function;
import orchestrator.config.Setting;
import orchestrator.conversation.Conversation;
import orchestrator.conversation.OperatorCommand;
import orchestrator.conversation.Parks;
import orchestrator.engine.PostComment;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.github.Comment;
import orchestrator.review.ReviewState;
import orchestrator.state.Markers;
import orchestrator.state.Park;

/** The limit on review rounds, and the command that buys more. */
record ReviewCap(View view) {
    private static final String WAY_OUT =
            "To allow more rounds, reply `/orchestrator add-review-rounds N`, with N of 1 or more.";

    Optional<Step> reached() {
        int rounds = ReviewState.of(view).round();
        return rounds < view.setting(Setting.MAX_REVIEW_ROUNDS)
                ? Optional.empty()
                : Optional.of(Step.park(
                        Park.REVIEW_CAP,
                        ":no_entry: #%d has had %d review rounds, and %s is still not approved."
                                .formatted(
                                        view.pull().number(),
                                        rounds,
                                        view.pull().head()),
                        WAY_OUT));
    }

    /** The grant and the round that it buys are one step, so a launch that is refused leaves the command unspent. */
    Step await(Function<View, Step> round) {

        var input = new Conversation(view).unread();
        var command = input.with(OperatorCommand.ADD_REVIEW_ROUNDS).stream()
                .filter(comment -> comment.id() > ReviewState.of(view).grant())
                .reduce((earlier, later) -> later);
        if (command.isEmpty()) {
            return input.with(OperatorCommand.CONTINUE).stream()
                    .reduce((earlier, later) -> later)
                    .map(this::refuse)
                    .orElse(Step.none());
        }
        var asked = new BigInteger(
                OperatorCommand.ADD_REVIEW_ROUNDS.in(command.get().body()).orElseThrow());
        int most = view.setting(Setting.MAX_REVIEW_ROUNDS);
        int granted = asked.min(BigInteger.valueOf(most)).intValue();
        if (asked.signum() == 0) {
            return refuse(command.get());
        }
        return view.after(
                Step.of(
                                ReviewState.atRound(Math.max(0, most - granted)),
                                ReviewState.grantedBy(command.get().id()),
                                Parks.liftedBy(input))
                        .say(":heavy_plus_sign: Granted %d more review round(s) for %s."
                                .formatted(granted, view.pull().head())),
                round);
    }

    private Step refuse(Comment comment) {
        return PostComment.once(
                view,
                view.number(),
                ":warning: That buys no review round. " + WAY_OUT,
                Markers.receipt("review cap " + comment.id()));
    }
}
