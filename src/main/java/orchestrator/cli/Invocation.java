package orchestrator.cli;

import java.nio.file.Path;
import java.time.Clock;
import java.time.ZoneId;
import java.util.Map;
import java.util.Optional;
import orchestrator.config.Host;

/**
 * What a command is started with.
 *
 * @param checkout the source checkout that the program runs from; empty when it is installed
 */
record Invocation(Map<String, String> environment, Optional<Path> checkout, Clock clock) {
    static Invocation ofThisProcess() {
        return new Invocation(System.getenv(), Host.ownCheckout(), Clock.system(ZoneId.systemDefault()));
    }

    Wiring wiring() {
        return new Wiring(environment, checkout, clock, System.err::println);
    }
}
