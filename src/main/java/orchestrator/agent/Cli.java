package orchestrator.agent;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import orchestrator.event.Usage;
import org.jspecify.annotations.Nullable;

/** What differs between backends: the command line, and how to read what it prints. One instance serves one run. */
abstract class Cli {
    private static final Pattern UUID_SHAPE = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

    /** Anything larger is junk, and would overflow a sum. */
    private static final double MAX_COUNT = 1e12;

    private static final Map<Integer, String> SIGNALS = Map.of(
            1, "SIGHUP", 2, "SIGINT", 3, "SIGQUIT", 4, "SIGILL", 6, "SIGABRT", 7, "SIGBUS", 9, "SIGKILL", 11, "SIGSEGV",
            13, "SIGPIPE", 15, "SIGTERM");

    /** How the stream says that the run ended: with a reply, or with the words for a failure. */
    record Result(Ending ending, String text) {}

    final Request request;

    /** A new file outside the worktree, for the CLI's own use. */
    final Path scratchFile;

    private @Nullable String session;

    Cli(Request request, Path scratchFile) {
        this.request = request;
        this.scratchFile = scratchFile;
    }

    /** What follows the program and the spec's own arguments. */
    abstract List<String> arguments();

    /** Takes one line of output, and says what it shows the agent doing. */
    abstract Optional<String> read(JsonNode event);

    /** Whether the last thing read closed the run, so that a CLI still alive is only lingering. */
    abstract boolean closed();

    abstract Result result(int exit, String errors);

    abstract Usage usage();

    /** Whether it waits for a command of its own that runs in the background, and so has reason to be silent. */
    boolean awaitsTask() {
        return false;
    }

    /** Whether the last thing read only says that it cannot reach its provider, which is no activity. */
    boolean reconnecting() {
        return false;
    }

    /** Whether the run has gone wrong in a way that makes its work worthless, so that it is stopped at once. */
    boolean astray() {
        return false;
    }

    /** When the usage limit ends, where the stream has a field for that. */
    Optional<Instant> resetsAt() {
        return Optional.empty();
    }

    /** The signal that an exit status stands for. */
    Optional<String> signal(int exit) {
        int number = exit - 128;
        return number < 1 || number > 31
                ? Optional.empty()
                : Optional.of(SIGNALS.getOrDefault(number, "signal " + number));
    }

    /** The tokens of each message by its id, where the CLI tells them apart. */
    Map<String, Usage.Part> messages() {
        return Map.of();
    }

    /** The exit status to record for a run that gave no reply. */
    int failedExit(int exit) {
        return exit;
    }

    String input() {
        return request.prompt();
    }

    final @Nullable String session() {
        return session;
    }

    final void noteSession(String id) {
        if (UUID_SHAPE.matcher(id).matches()) {
            session = id;
        }
    }

    /** A token count as CLIs print them: a number, a numeric string, or junk. */
    static long count(JsonNode usage, String member) {
        double count = usage.path(member).isBoolean() ? 0 : usage.path(member).asDouble();
        return count > 0 && count < MAX_COUNT ? (long) count : 0;
    }
}
