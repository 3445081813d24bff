package orchestrator.agent;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import orchestrator.config.AgentSpec;
import orchestrator.config.Configuration;
import orchestrator.config.Host;
import orchestrator.event.Event;
import orchestrator.event.Transcript;
import orchestrator.sandbox.Sandbox;
import orchestrator.sandbox.Workplace;
import orchestrator.text.Disk;

/** Runs a real process in an agent's place, which prints what it is given. */
public final class Replay {
    public final Map<String, String> env = new HashMap<>();
    public final List<Event> heard = new ArrayList<>();
    public final List<Outcome> soFar = new ArrayList<>();
    public Optional<String> session = Optional.empty();
    public String prompt = "Do it.";
    private final Path folder;

    public Replay(Path folder) {
        this.folder = folder;
        env.put("AGENT_SANDBOX", "off");
        env.putAll(Map.of(
                "PATH",
                System.getenv("PATH"),
                "HOME",
                folder.toString(),
                "WORKTREES_DIR",
                folder.resolve("work").toString(),
                "LOG_DIR",
                folder.resolve("logs").toString(),
                "ORCHESTRATOR_SKIP_DOTENV",
                "on",
                "CLAUDE_BIN",
                "sh",
                "CODEX_BIN",
                "sh",
                "AGY_BIN",
                "sh"));
    }

    /** A recorded stream; empty when there is none of that name. */
    public static String recording(String name) {
        return Replay.class.getResource("/agent-streams/" + name) == null ? "" : Disk.resource("agent-streams/" + name);
    }

    public Configuration configuration() {
        return Configuration.read(
                Host.read(env, Optional.empty(), new ArrayList<>(), warning -> {}), new ArrayList<>());
    }

    public Workplace place() {
        return Workplace.plain(configuration().settings(), folder, folder.resolve("own"));
    }

    public Outcome run(String backend, String output, String errors, int exit) {
        Disk.write(folder.resolve("err"), errors);
        return script(backend, output, "cat err >&2; exit " + exit);
    }

    /** Prints the output, which it has as the file "out", and then runs the shell commands. */
    public Outcome script(String backend, String output, String commands) {
        Disk.write(folder.resolve("out"), output);
        return run(AgentSpec.parse(backend + " -c 'cat out; " + commands + "' -m named-model"));
    }

    public Outcome run(AgentSpec spec) {
        var configuration = configuration();
        return new Agents(configuration, new Sandbox(configuration, List.of()))
                .run(
                        new Request(spec, prompt, session, place(), Duration.ofMinutes(1)),
                        heard::add,
                        soFar::add,
                        () -> false);
    }

    public Transcript transcript(String backend, String output) {
        env.put("TRAJECTORY_LOG_PATH", folder.resolve("logs/trajectories.jsonl").toString());
        run(backend, output, "", 0);
        return (Transcript) heard.get(heard.size() - 1);
    }
}
