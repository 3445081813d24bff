package orchestrator.analytics;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Arrays;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import orchestrator.text.Text;
import org.jspecify.annotations.Nullable;

/** The fields that have a column of their own in the database, and so a fixed type. */
public enum RecordColumn {
    REPO(Holds.TEXT),
    ISSUE(Holds.INTEGER),
    EVENT(Holds.TEXT),
    STAGE(Holds.TEXT),
    DURATION_S(Holds.NUMBER),
    RESULT(Holds.TEXT),
    AGENT_ROLE(Holds.TEXT),
    BACKEND(Holds.TEXT),
    AGENT_SPEC(Holds.TEXT),
    RESUME_SESSION_ID(Holds.TEXT),
    SESSION_ID(Holds.TEXT),
    REVIEW_ROUND(Holds.INTEGER),
    RETRY_COUNT(Holds.INTEGER),
    EXIT_CODE(Holds.INTEGER),
    TIMED_OUT(Holds.BOOLEAN),
    INPUT_TOKENS(Holds.COUNT),
    OUTPUT_TOKENS(Holds.COUNT),
    CACHED_TOKENS(Holds.COUNT),
    CACHE_READ_TOKENS(Holds.COUNT),
    CACHE_WRITE_TOKENS(Holds.COUNT),
    MODELS(Holds.JSON),
    TURNS(Holds.INTEGER),
    COST_USD(Holds.NUMBER),
    COST_SOURCE(Holds.TEXT);

    /** A column's type. */
    public enum Holds {
        TEXT,
        INTEGER,
        COUNT,
        NUMBER,
        BOOLEAN,
        JSON
    }

    private static final Map<String, RecordColumn> BY_NAME =
            Arrays.stream(values()).collect(Collectors.toMap(RecordColumn::field, column -> column));
    private static final Pattern NUMERIC = Pattern.compile("\\s*[+-]?\\d{1,15}(\\.\\d{1,20})?\\s*");

    private final Holds holds;
    private final String field = Text.lower(name());

    RecordColumn(Holds holds) {
        this.holds = holds;
    }

    public static @Nullable RecordColumn named(String field) {
        return BY_NAME.get(field);
    }

    public String field() {
        return field;
    }

    public Holds holds() {
        return holds;
    }

    boolean takes(JsonNode value) {
        return switch (holds) {
            case TEXT -> value.isTextual();
            case INTEGER -> below(value, Integer.MAX_VALUE);
            case COUNT -> below(value, 1e15);
            case NUMBER -> below(value, 1e9);
            case BOOLEAN -> value.isBoolean();
            case JSON -> true;
        };
    }

    String expected() {
        return switch (holds) {
            case TEXT, JSON -> "text";
            case BOOLEAN -> "true or false";
            default -> "a number that fits its column";
        };
    }

    private static boolean below(JsonNode value, double limit) {
        return (value.isNumber() || NUMERIC.matcher(value.asText()).matches()) && Math.abs(value.asDouble()) <= limit;
    }
}
