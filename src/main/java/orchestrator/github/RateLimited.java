package orchestrator.github;

import java.time.Instant;
import orchestrator.process.Unavailable;
import orchestrator.text.Timestamps;

/** The token may not be used again before a known time. */
public final class RateLimited extends Unavailable {
    private final Instant until;

    RateLimited(Instant until) {
        super("GitHub's rate limit holds until " + Timestamps.format(until));
        this.until = until;
    }

    public Instant until() {
        return until;
    }
}
