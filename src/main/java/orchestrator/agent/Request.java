package orchestrator.agent;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import orchestrator.config.AgentSpec;

/**
 * One run to make.
 *
 * @param session the session to resume, if any
 */
public record Request(AgentSpec spec, String prompt, Optional<String> session, Path directory, Duration timeout) {}
