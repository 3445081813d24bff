package orchestrator.stage.base;

import orchestrator.conversation.Conversation;
import orchestrator.engine.View;
import orchestrator.github.Issue;
import orchestrator.github.Review;
import orchestrator.review.PingState;
import orchestrator.state.Label;
import orchestrator.state.LabelLook;

/** Where branches must be up to date, each merge puts all the others behind again. So only the likely next ones are rebased. */
record MergeOrder(View view) {
    /** Whether a trusted person has approved the pull request, or no older one of ours is ready to merge. */
    boolean isNext() {
        return approved()
                || view.github().oldestIssues(Label.IN_REVIEW.wireName()).stream()
                        .filter(issue -> issue.number() < view.number())
                        .noneMatch(this::ready);
    }

    private boolean approved() {
        var conversation = new Conversation(view);
        return Review.lastWords(view.reviews().stream()).stream()
                .anyMatch(review -> review.state() == Review.State.APPROVED
                        && conversation.trusts(review.summary().author()));
    }

    private boolean ready(Issue older) {
        if (older.pullRequest() || LabelLook.paused(older.labels())) {
            return false;
        }
        var other = view.other(older.number());
        return !other.parked()
                && other.openPull()
                        .filter(pull -> !pull.draft() && PingState.of(other).standsFor(pull.head()))
                        .isPresent();
    }
}
