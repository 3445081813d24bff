package orchestrator.analytics;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import orchestrator.config.Host;
import orchestrator.config.LogPaths;
import orchestrator.config.Setting;
import orchestrator.event.Event;
import orchestrator.event.Events;
import orchestrator.event.IssueKey;
import orchestrator.event.LiveEvent;
import orchestrator.event.RunFailure;
import orchestrator.event.Transcript;
import orchestrator.text.Timestamps;

/** Which of the files an event goes to, and in what envelope. */
public final class EventFiles {
    private static final Set<String> LIVE_ONLY =
            Set.of("standing", "command_started", "command_ended", "agent_activity", "quota", "ticked");
    private static final Set<String> OF_NO_STAGE = Set.of("repo_skill_catalog", "terminal_artifact_cleanup");
    private static final Set<String> TO_BOTH = Set.of("stage_enter", "park_awaiting_human", "agent_run_budget");

    private final Optional<LogFile> audit;
    private final Optional<LogFile> analytics;
    private final Optional<LogFile> trajectories;
    private final Optional<LogFile> failedRuns;
    private final Optional<Prices> prices;
    private final boolean trackSkills;
    private final BiConsumer<LogFile, ObjectNode> writer;

    /** Each waits here for the exit of its run, which says whose it was and what it cost. */
    private final Map<IssueKey, Transcript> transcripts = new ConcurrentHashMap<>();

    private final Map<IssueKey, RunFailure> failures = new ConcurrentHashMap<>();

    public EventFiles(Host host, BiConsumer<LogFile, ObjectNode> writer) {
        this.writer = writer;
        var paths = LogPaths.of(host);
        audit = paths.audit().map(path -> new LogFile(path, LogFile.Use.AUDIT));
        analytics = paths.analytics().map(path -> new LogFile(path, LogFile.Use.ANALYTICS));
        trajectories = paths.trajectories().map(path -> new LogFile(path, LogFile.Use.TRAJECTORIES));
        failedRuns = failures(host).map(path -> new LogFile(path, LogFile.Use.TRAJECTORIES));
        prices = trajectories.map(file -> new Prices(host, new ArrayList<>()));
        trackSkills = host.settings().get(Setting.TRACK_SKILL_TRIGGERS);
    }

    /** Where the failed runs are, with what they printed. That is kept out of analytics, which other people may read. */
    public static Optional<Path> failures(Host host) {
        return LogPaths.of(host).analytics().map(any -> host.logDir().resolve("failures.jsonl"));
    }

    public void write(Instant at, Events.Origin origin, Event event) {
        var name = EventFields.name(event);
        var issue = new IssueKey(origin.repo(), origin.issue());
        var envelope = new Envelope(at, origin);

        if (event instanceof Transcript transcript) {
            transcripts.put(issue, transcript);
        } else if (event instanceof RunFailure failure) {
            failures.put(issue, failure);
        } else if (event instanceof Event.AgentExit exit) {
            writeExit(
                    envelope,
                    exit,
                    Optional.ofNullable(transcripts.remove(issue)),
                    Optional.ofNullable(failures.remove(issue)));
        } else if (!(event instanceof LiveEvent) && !LIVE_ONLY.contains(name)) {
            boolean analyticsOnly = name.equals("stage_evaluation") || OF_NO_STAGE.contains(name);
            if (!analyticsOnly) {
                write(audit, envelope, name, () -> EventFields.of(event));
            }
            if (analyticsOnly || TO_BOTH.contains(name) || name.startsWith("late_")) {
                write(analytics, envelope, name, () -> EventFields.of(event));
            }
        }
    }

    private record Envelope(Instant at, Events.Origin origin) {}

    private void writeExit(
            Envelope envelope, Event.AgentExit exit, Optional<Transcript> transcript, Optional<RunFailure> failure) {
        var skills =
                transcript.filter(any -> trackSkills).map(Transcript::skills).orElse(Transcript.Skills.NONE);
        write(audit, envelope, "agent_exit", () -> EventFields.audited(exit));
        for (var skill : skills.loads().keySet()) {
            write(
                    audit,
                    envelope,
                    "skill_triggered",
                    () -> EventFields.agent(exit.run()).put("skill", skill));
        }
        write(
                analytics,
                envelope,
                "agent_exit",
                () -> EventFields.measured(exit, skills)
                        .put("failure", failure.map(RunFailure::cause).orElse(null)));
        failure.ifPresent(why -> write(
                failedRuns, envelope, "agent_trajectory", () -> EventFields.failed(EventFields.outline(exit), why)));
        transcript.ifPresent(told -> write(
                trajectories,
                envelope,
                "agent_trajectory",
                () -> EventFields.failed(
                        EventFields.trajectory(exit, told, prices.orElseThrow()), failure.orElse(null))));
    }

    private void write(Optional<LogFile> file, Envelope envelope, String name, Supplier<ObjectNode> fields) {
        if (file.isPresent()) {
            var record = fields.get()
                    .put("ts", Timestamps.format(envelope.at))
                    .put("repo", envelope.origin.repo())
                    .put("issue", envelope.origin.issue())
                    .put("event", name)
                    .put("stage", OF_NO_STAGE.contains(name) ? null : envelope.origin.stage());
            writer.accept(file.get(), record.removeNulls());
        }
    }
}
