package orchestrator.engine;

import orchestrator.config.Setting;

/** Lets the pinned comment stand for the greeting: what people wrote before it is part of the request, not a reply. */
public record Greet() implements Bookkeeping {
    public static Step of(View view) {
        return Step.of(
                view.setting(Setting.PROGRESS_COMMENTS)
                        ? new PostComment(
                                view.number(), ":robot: orchestrator picking this up.", PostComment.Purpose.GREETING)
                        : new Greet());
    }

    @Override
    public void perform(Pass pass) {
        pass.features()
                .posted(
                        pass,
                        PostComment.Purpose.GREETING,
                        pass.readings().pinned().orElseThrow());
    }
}
