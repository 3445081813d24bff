package orchestrator.sandbox;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * A program to run in a sandbox.
 *
 * @param agent empty for a setup or verify command, which gets no login and no provider's key
 */
public record Job(Workplace place, List<String> argv, String input, Duration timeout, Optional<Agent> agent) {
    /**
     * What a run of an agent's CLI needs beyond a command's.
     *
     * @param scratchFile a file of the host that it reads or writes
     */
    public record Agent(CliFiles files, Optional<Path> scratchFile) {}

    public static Job shell(Workplace place, String command, Duration timeout) {
        return new Job(place, List.of("/bin/sh", "-c", command), "", timeout, Optional.empty());
    }
}
