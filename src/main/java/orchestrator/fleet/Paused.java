package orchestrator.fleet;

import orchestrator.engine.Claims;

/** This host cannot be sure of what is its own, so it does nothing until it can. */
final class Paused extends Claims.Taken {
    final String reason;

    Paused(String reason) {
        super("this host is paused, since " + reason);
        this.reason = reason;
    }
}
