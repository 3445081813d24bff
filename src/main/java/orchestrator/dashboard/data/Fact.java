package orchestrator.dashboard.data;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import orchestrator.analytics.AnalyticsRecord;
import orchestrator.text.Json;

/**
 * What the dashboard keeps of one record. A million of these must fit a small heap, so whatever repeats is shared,
 * and the rest of the record is fetched when someone asks for it.
 *
 * @param at in seconds since the epoch
 * @param position where its source has it
 * @param spend nothing unless it is a run
 */
public record Fact(long at, long position, IssueFacts issue, Traits traits, Spend spend) {
    public static final String RUN = "agent_exit";
    public static final String STAGE_ENTER = "stage_enter";
    public static final String PARK = "park_awaiting_human";
    public static final String SKILL_CATALOG = "repo_skill_catalog";

    /** The events that figures are made of, which a million records are quicker told apart by than by name. */
    public enum Kind {
        RUN,
        RUN_START,
        STAGE_ENTER,
        EVALUATION,
        PARK,
        OTHER;

        static Kind of(String event, String detail) {
            return switch (event) {
                case Fact.RUN -> RUN;
                case Fact.STAGE_ENTER -> STAGE_ENTER;
                case Fact.PARK -> PARK;
                case "stage_evaluation" -> EVALUATION;
                case "agent_run_budget" -> detail.equals("started") ? RUN_START : OTHER;
                default -> OTHER;
            };
        }
    }

    /** How a run's process ended. */
    public enum Exit {
        CLEAN,
        FAILED,
        TIMED_OUT;

        static Exit of(JsonNode fields) {
            if (fields.path("timed_out").asBoolean()) {
                return TIMED_OUT;
            }
            return fields.path("exit_code").asInt() == 0 && !fields.hasNonNull("failure") ? CLEAN : FAILED;
        }
    }

    /**
     * What records are filtered and grouped by. Text is empty where a record has none.
     *
     * @param detail the word that tells most about an event: a park's reason, a verdict, an outcome
     */
    public record Traits(
            Kind kind,
            String event,
            String stage,
            String detail,
            String role,
            String backend,
            String model,
            String costSource,
            int round,
            int retries,
            Exit exit) {
        private static final List<String> DETAILS =
                List.of("reason", "verdict", "failure", "outcome", "result", "phase");

        static Traits of(AnalyticsRecord record, JsonNode usage) {
            var fields = record.fields();
            var detail = "";
            for (var name : DETAILS) {
                detail = detail.isEmpty() ? Json.text(fields, name) : detail;
            }
            return new Traits(
                    Kind.of(record.event(), detail),
                    record.event(),
                    Json.text(fields, "stage"),
                    detail,
                    Json.text(fields, "agent_role"),
                    Json.text(fields, "backend"),
                    usage.path("models").path(0).asText(usage.isMissingNode() ? "" : "unknown"),
                    Json.text(usage, "cost_source"),
                    fields.path("review_round").asInt(),
                    fields.path("retry_count").asInt(),
                    Exit.of(fields));
        }
    }

    /**
     * What a run used, counted one way for every backend.
     *
     * @param input without what came from the cache
     * @param usd NaN when unknown
     * @param session a hash of the session that it began or resumed
     */
    public record Spend(
            long input,
            long output,
            long cacheRead,
            long cacheWrite,
            double usd,
            float seconds,
            int session,
            SkillSet skills) {
        static final Spend NOTHING = new Spend(0, 0, 0, 0, Double.NaN, 0, 0, SkillSet.NONE);

        static Spend of(JsonNode fields, JsonNode usage, SkillSet skills) {
            long cached = usage.path("cached_tokens").asLong();
            var session =
                    Json.text(fields, fields.hasNonNull("resume_session_id") ? "resume_session_id" : "session_id");
            return new Spend(
                    Math.max(0, usage.path("input_tokens").asLong() - cached),
                    usage.path("output_tokens").asLong(),
                    usage.path("cache_read_tokens").asLong() + cached,
                    usage.path("cache_write_tokens").asLong(),
                    // The database keeps ten decimals.
                    usage.hasNonNull("cost_usd")
                            ? Math.rint(usage.path("cost_usd").asDouble() * 1e10) / 1e10
                            : Double.NaN,
                    (float) fields.path("duration_s").asDouble(),
                    session.hashCode(),
                    skills);
        }

        public long tokens() {
            return input + output + cacheRead + cacheWrite;
        }
    }

    /**
     * The skills of a run, a session or a repository.
     *
     * @param offered each with its level, which is empty when the record doesn't say
     */
    public record SkillSet(Set<String> loaded, Map<String, String> offered) {
        static final SkillSet NONE = new SkillSet(Set.of(), Map.of());

        static SkillSet of(JsonNode fields) {
            var offered = new HashMap<String, String>();
            for (var name : fields.path("skills_available")) {
                offered.put(name.asText(), Json.text(fields.path("skill_levels"), name.asText()));
            }
            var loaded = new HashSet<String>();
            fields.path("skills_triggered").forEach(name -> loaded.add(name.asText()));
            return new SkillSet(loaded, offered);
        }

        SkillSet and(SkillSet other) {
            if (loaded.containsAll(other.loaded) && offered.equals(other.offered)) {
                return this;
            }
            var both = new SkillSet(new HashSet<>(loaded), new HashMap<>(offered));
            both.loaded.addAll(other.loaded);
            both.offered.putAll(other.offered);
            return both;
        }

        boolean empty() {
            return loaded.isEmpty() && offered.isEmpty();
        }
    }

    public boolean is(Kind kind) {
        return traits.kind == kind;
    }

    public boolean is(String event) {
        return traits.event.equals(event);
    }
}
