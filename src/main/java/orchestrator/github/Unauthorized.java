package orchestrator.github;

import orchestrator.process.Unavailable;

/** GitHub did not accept what a request was signed with, and so did nothing. */
final class Unauthorized extends Unavailable {
    Unauthorized(String message) {
        super(message);
    }
}
