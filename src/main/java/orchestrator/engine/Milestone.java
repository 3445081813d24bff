package orchestrator.engine;

import java.time.Instant;
import orchestrator.state.Change;
import orchestrator.state.Key;
import orchestrator.text.Text;

/** Moments in an issue's life that are recorded for people and their tools. Nothing is decided on them. */
public enum Milestone {
    CREATED,
    DECOMPOSED,
    MERGED,
    CLOSED_WITHOUT_MERGE,
    QUESTION_CLOSED;

    public Change at(Instant time) {
        return Key.time(Text.lower(name()) + "_at").set(time);
    }
}
