package orchestrator.agent;

import java.util.Optional;
import java.util.function.UnaryOperator;
import orchestrator.config.Backend;

/** Which CLIs can take no run at present. */
public interface UsageLimits {
    /** The limit that the CLI met last, unless a run has got through since. Its time may be over. */
    Optional<UsageLimit> of(Backend cli);

    /** Replaces what is known of the CLI. */
    void update(Backend cli, UnaryOperator<Optional<UsageLimit>> change);
}
