package orchestrator.engine;

import java.util.Map;
import java.util.Optional;
import orchestrator.event.Event;
import orchestrator.github.Comment;
import orchestrator.state.Label;

/** What the engine has to ask of the features above it. */
public interface Features {
    /** Every effect, by the name that it is stored under. */
    Map<String, Class<? extends Effect>> effects();

    /** The hash of what people ask for. No step is written once that has changed under it. */
    String requirements(View view);

    /** Whether closing the issue would cancel its work for good, so that even a close that was undone must be seen. */
    boolean closeCancels(View view);

    /** Whether a close has done so. */
    boolean cancelled(View view);

    /** What the logs are told of a park that is about to be pinned. */
    Event parkEvent(View view, Step.Parked parked);

    /** What people see in the pinned comment, for a step that leaves this state and this label. */
    String status(View view, Optional<Label> label, Step step);

    /** A comment that people are waiting for, and that carries its own receipt. */
    Optional<PostComment> answer(View view);

    /** Records what a comment of ours means, now that it has landed. */
    void posted(Pass pass, PostComment.Purpose purpose, Comment comment);
}
