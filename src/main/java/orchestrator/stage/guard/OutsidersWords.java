package orchestrator.stage.guard;

import java.util.function.Function;
import orchestrator.config.Setting;
import orchestrator.conversation.Conversation;
import orchestrator.conversation.InlineThreads;
import orchestrator.conversation.IssueText;
import orchestrator.conversation.ReviewBots;
import orchestrator.conversation.Surface;
import orchestrator.engine.PostComment;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.stage.Guard;
import orchestrator.state.Label;
import orchestrator.state.Markers;

/** Copies the outsiders' words that a trusted person has pointed at, and says when others of theirs are not acted on. */
public final class OutsidersWords implements Guard {
    @Override
    public Step check(View view, Function<View, Step> rest) {
        if (!view.issue().open() || view.label().map(Label::ended).orElse(view.hasPinnedComment())) {
            return rest.apply(view);
        }
        var copied = new IssueText(view).copied();
        if (copied.isPresent()) {
            // A step that waits for a slot is dropped, so the copy is one of its own. A pickup needs no slot.
            return view.label().isPresent() ? Step.of(copied.get()).continueNow() : view.after(copied.get(), rest);
        }
        var notices = edited(view).then(botsSpent(view));
        if (!notices.isEmpty()) {
            return notices.continueNow();
        }
        var conversation = new Conversation(view);
        return conversation.hasPull()
                ? view.after(
                        new InlineThreads(view)
                                .copied(conversation.unread(Surface.INLINE).words()),
                        rest)
                : rest.apply(view);
    }

    private static Step edited(View view) {
        return Step.of(new IssueText(view)
                .editedSince().stream()
                        .map(copy -> PostComment.once(
                                view,
                                view.number(),
                                ":information_source: This issue was edited after I was asked to work on it. Its author is not in `ALLOWED_ISSUE_AUTHORS`, "
                                        + "so I go on with the text as it stood then. To have me take the new text, a maintainer can reply `/orchestrator start`.",
                                Markers.receipt("outsider's edit " + copy))));
    }

    private static Step botsSpent(View view) {
        var bots = new ReviewBots(view);
        return !view.wears(Label.IN_REVIEW)
                        || view.openPull().isEmpty()
                        || bots.roundsLeft()
                        || bots.unread().isEmpty()
                ? Step.none()
                : PostComment.once(
                        view,
                        view.pull().number(),
                        ":information_source: The review bots have had their rounds (`MAX_REVIEW_BOT_ROUNDS` is %d), so I leave their newer findings to you. To have the developer deal with one, reply in its thread."
                                .formatted(view.setting(Setting.MAX_REVIEW_BOT_ROUNDS)),
                        Markers.receipt("review bots " + view.pull().number()));
    }
}
