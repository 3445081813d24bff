package orchestrator.agent;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import orchestrator.config.AgentSpec;
import orchestrator.sandbox.Workplace;

/**
 * One run to make.
 *
 * @param session the session to resume, if any
 */
public record Request(AgentSpec spec, String prompt, Optional<String> session, Workplace place, Duration timeout) {
    public Path directory() {
        return place.directory();
    }
}
