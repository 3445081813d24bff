package orchestrator.workflow;

import java.util.Optional;

/** Something that is asked before any stage, and may take the step in its place. */
public interface Guard {
    /** Empty to let the pass go on. Changes made to the state then ride the stage's commit. */
    Optional<Step> check(Pass pass);

    /** What must be recorded even on an issue that a person has paused. */
    default void whileHeld(Pass pass) {}
}
