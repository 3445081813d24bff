package orchestrator.git;

import orchestrator.process.Unavailable;

/** A git command that should have worked did not. */
public final class GitFailure extends Unavailable {
    GitFailure(String message) {
        super(message);
    }
}
