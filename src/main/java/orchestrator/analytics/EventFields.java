package orchestrator.analytics;

import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import orchestrator.event.Cost;
import orchestrator.event.Event;
import orchestrator.event.RunFailure;
import orchestrator.event.Transcript;
import orchestrator.event.Usage;
import orchestrator.text.Json;
import orchestrator.text.Text;
import org.jspecify.annotations.Nullable;

/** An event's name and fields in the files. They are its class's name and its members, except for the few here. */
final class EventFields {
    private static final PropertyNamingStrategies.SnakeCaseStrategy SNAKE_CASE =
            new PropertyNamingStrategies.SnakeCaseStrategy();

    private EventFields() {}

    static String name(Event event) {
        return SNAKE_CASE.translate(event.getClass().getSimpleName());
    }

    static ObjectNode of(Event event) {
        if (event instanceof Event.AgentSpawn spawn) {
            return agent(spawn.run()).put("session_id", spawn.run().resumeSessionId());
        }
        var fields = (ObjectNode) Json.tree(event);
        if (event instanceof Event.AgentRunBudget budget) {
            set(
                    fields,
                    "remaining",
                    budget.allowance() <= 0 ? "unlimited" : (Object) Math.max(0, budget.allowance() - budget.used()));
            if (budget.phase() == Event.Phase.EXHAUSTED) {
                fields.put("reason", budget.used() > budget.allowance() ? "allowance_exceeded" : "allowance_spent");
            }
        }
        return fields;
    }

    static ObjectNode agent(Event.AgentRun run) {
        return role(run).put("agent", run.backend());
    }

    static ObjectNode audited(Event.AgentExit exit) {
        return ending(exit).put("agent", exit.run().backend());
    }

    static ObjectNode measured(Event.AgentExit exit, Transcript.Skills skills) {
        var fields = ending(exit)
                .put("backend", exit.run().backend())
                .put("agent_spec", exit.run().spec())
                .put("resume_session_id", exit.run().resumeSessionId());
        fields.setAll(usage(exit));
        counted(fields, "skills_triggered", skills.loads());
        counted(fields, "skills_incidental", skills.mentions());
        var evidence = skills.confirmed() ? "confirmed" : "inferred";
        set(
                fields,
                "skills_evidence",
                skills.loads().keySet().stream().collect(Collectors.toMap(name -> name, name -> evidence)));
        set(fields, "skills_available", skills.available());
        set(fields, "skill_levels", skills.levels());
        return fields;
    }

    /** A trajectory with no prompt, steps or answer. */
    static ObjectNode outline(Event.AgentExit exit) {
        return ending(exit).put("backend", exit.run().backend()).set("run_usage", usage(exit));
    }

    static ObjectNode failed(ObjectNode trajectory, @Nullable RunFailure failure) {
        return failure == null
                ? trajectory
                : trajectory
                        .put("failure", failure.cause())
                        .put("failure_message", failure.message())
                        .put("stderr", failure.stderr());
    }

    static ObjectNode trajectory(Event.AgentExit exit, Transcript told, Prices prices) {
        var fields = outline(exit);
        set(fields, "user_input", told.prompt());
        set(fields, "system_prompt", told.systemPrompt());
        set(fields, "tools", told.tools());
        set(fields, "skills_triggered", told.skills().loads().keySet());
        set(fields, "skills_available", told.skills().available());

        set(
                fields,
                "turns",
                told.turns().entrySet().stream()
                        .map(turn -> turn(turn.getKey(), turn.getValue(), prices))
                        .toList());
        set(fields, "source_items", told.items());
        set(fields, "source_item_counts", told.itemCounts());
        set(fields, "steps_omitted", told.omitted());
        set(fields, "output", told.output());
        fields.set("steps", Json.tree(told.steps()));
        if (told.truncated()) {
            fields.put("truncated", true);
        }
        if (told.items().size() < told.itemCounts().getOrDefault("identified", 0)) {
            fields.put("source_items_truncated", true);
        }
        return fields;
    }

    private static ObjectNode role(Event.AgentRun run) {
        return Json.object()
                .put("agent_role", Text.lower(run.role().name()))
                .put("review_round", run.reviewRound())
                .put("retry_count", run.retryCount());
    }

    private static ObjectNode ending(Event.AgentExit exit) {
        return role(exit.run())
                .put("session_id", exit.sessionId())
                .put("duration_s", exit.durationS())
                .put("exit_code", exit.exitCode())
                .put("timed_out", exit.timedOut());
    }

    private static ObjectNode usage(Event.AgentExit exit) {
        var usage = exit.usage();
        return spent(usage, exit.cost())
                .put("cached_tokens", usage.sum(Usage.Part::cached))
                .put("turns", usage.turns())
                .set("models", Json.tree(usage.models()));
    }

    private static ObjectNode turn(int number, Usage.Part part, Prices prices) {
        var usage = new Usage(List.of(part), null, null, List.of(part), null);
        return spent(usage, prices.of(usage)).put("turn", number).put("model", part.model());
    }

    private static ObjectNode spent(Usage usage, Cost cost) {
        return Json.object()
                .put("input_tokens", usage.sum(Usage.Part::input))
                .put("output_tokens", usage.sum(Usage.Part::output))
                .put("cache_read_tokens", usage.sum(Usage.Part::cacheRead))
                .put("cache_write_tokens", usage.sum(Usage.Part::cacheWrite))
                .put("cost_usd", cost.usd())
                .put("cost_source", cost.source().wireName());
    }

    private static void counted(ObjectNode fields, String name, Map<String, Integer> counts) {
        if (!counts.isEmpty()) {
            set(fields, name, counts.keySet());
            fields.put(
                    name + "_count",
                    counts.values().stream().mapToInt(count -> count).sum());
        }
    }

    /** Leaves out what is empty. */
    private static void set(ObjectNode fields, String name, @Nullable Object value) {
        if (value != null) {
            var node = Json.tree(value);
            if (node.isContainerNode() ? !node.isEmpty() : !node.asText().isEmpty()) {
                fields.set(name, node);
            }
        }
    }
}
