package orchestrator.stage.fixing;

import java.time.Instant;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;
import orchestrator.config.Setting;
import orchestrator.conversation.Conversation;
import orchestrator.conversation.Input;
import orchestrator.conversation.OperatorCommand;
import orchestrator.conversation.ReviewBots;
import orchestrator.conversation.Surface;
import orchestrator.engine.View;
import orchestrator.github.Comment;
import orchestrator.github.Review;

/** People often write in bursts, so the developer starts once they have been quiet for a while, or have said that they are done. */
record Debounce(View view, Input input) {

    /** When the wait ends; empty when there is none. */
    Optional<Instant> until() {
        var quiet = view.setting(Setting.IN_REVIEW_DEBOUNCE_SECONDS);
        return written()
                .max(Comparator.naturalOrder())
                .map(last -> last.minus(view.github().clockAhead()).plus(quiet))
                .filter(due -> !quiet.isZero() && view.now().isBefore(due) && !saidToBeComplete());
    }

    /** A command from before the first of the words was about something else. */
    private boolean saidToBeComplete() {
        var first = written().min(Comparator.naturalOrder()).orElseThrow();
        var reviews = view.reviews().stream()
                .filter(review -> review.state() == Review.State.CHANGES_REQUESTED)
                .map(Review::summary)
                .filter(this::closesTheWords);
        return Stream.concat(input.with(OperatorCommand.CONTINUE).stream(), reviews)
                .anyMatch(comment -> !comment.createdAt().isBefore(first));
    }

    /** A review may have no words but its inline comments. */
    private boolean closesTheWords(Comment summary) {
        return summary.body().isBlank()
                ? new Conversation(view).trusts(summary.author()) || new ReviewBots(view).include(summary.author())
                : input.items().stream()
                        .anyMatch(item -> item.surface() == Surface.REVIEW
                                && item.comment().id() == summary.id());
    }

    private Stream<Instant> written() {
        return input.words().stream().map(item -> item.comment().createdAt());
    }
}
