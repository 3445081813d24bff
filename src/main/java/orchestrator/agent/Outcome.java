package orchestrator.agent;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import java.time.Instant;
import orchestrator.event.Usage;
import org.jspecify.annotations.Nullable;

/**
 * What one run came to.
 *
 * @param reply the agent's final message; empty unless it finished
 * @param failure the CLI's own words for what went wrong
 * @param exit the exit status, or 0 when we stopped a CLI that lingered after its result
 * @param errors the end of its standard error
 * @param refusals the connections that the sandbox refused it; null when there were none
 * @param commandRunning whether it left a command running, however it ended
 * @param usage what it had used when it ended, also if it was killed
 * @param resetsAt when the usage limit that it met ends, if the CLI said; codex rounds that down, so it may have passed
 * @param signal what killed it from outside, such as SIGKILL; null when it ended by itself or we stopped it
 * @param shutdown whether the daemon's own end cut it short; absent from a run that an earlier release spooled
 */
public record Outcome(
        Ending ending,
        String reply,
        String failure,
        @Nullable String session,
        int exit,
        String errors,
        @Nullable String refusals,
        boolean commandRunning,
        Usage usage,
        double seconds,
        @Nullable Instant resetsAt,
        @Nullable String signal,
        @JsonSetter(nulls = Nulls.AS_EMPTY) boolean shutdown) {
    /** What a run has come to if the daemon dies before the CLI has said anything. */
    public static final Outcome JUST_BEGUN =
            new Outcome(Ending.INTERRUPTED, "", "", null, -1, "", null, false, Usage.NONE, 0, null, null, true);

    /** Only the reply of a completed run may carry a report or evidence. */
    public boolean completed() {
        return ending == Ending.FINISHED && exit == 0;
    }
}
