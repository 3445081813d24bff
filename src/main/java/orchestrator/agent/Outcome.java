package orchestrator.agent;

import orchestrator.event.Usage;
import org.jspecify.annotations.Nullable;

/**
 * What one run came to.
 *
 * @param reply the agent's final message; empty unless it finished
 * @param failure the CLI's own words for what went wrong
 * @param exit the exit status, or 0 when we stopped a CLI that lingered after its result
 * @param errors the end of its standard error
 * @param commandRunning whether it left a command running, however it ended
 */
public record Outcome(
        Ending ending,
        String reply,
        String failure,
        @Nullable String session,
        int exit,
        String errors,
        boolean commandRunning,
        Usage usage,
        double seconds) {
    /** Only the reply of a completed run may carry a report or evidence. */
    public boolean completed() {
        return ending == Ending.FINISHED && exit == 0;
    }
}
