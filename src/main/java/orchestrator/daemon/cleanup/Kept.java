package orchestrator.daemon.cleanup;

import java.util.function.Supplier;
import orchestrator.event.TerminalArtifactCleanup;
import orchestrator.process.Stopping;
import org.jspecify.annotations.Nullable;

/** An issue's artifacts, or what is left of them, stay. The message says why, for a person. */
final class Kept extends RuntimeException {
    final TerminalArtifactCleanup.Reason reason;
    final @Nullable String branch;

    Kept(TerminalArtifactCleanup.Reason reason, @Nullable String branch, String why) {
        super(why, null, false, false);
        this.reason = reason;
        this.branch = branch;
    }

    /** The work's result. Whatever cannot be read or done keeps the artifacts, for this reason. */
    static <T> T onFailure(TerminalArtifactCleanup.Reason reason, @Nullable String branch, Supplier<T> work) {
        try {
            return work.get();
        } catch (Kept | Stopping e) {
            throw e;
        } catch (RuntimeException e) {
            throw new Kept(reason, branch, String.valueOf(e.getMessage()));
        }
    }
}
