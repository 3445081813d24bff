package orchestrator.analytics;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import orchestrator.text.CanonicalJson;
import orchestrator.text.Digest;
import orchestrator.text.Json;

/**
 * One record, read back and found sound. The database and the dashboard take the same ones, so that they agree.
 *
 * @param fields the whole record, envelope included
 */
public record AnalyticsRecord(Instant at, String repo, int issue, String event, JsonNode fields) {
    private static final Pattern TIME = Pattern.compile(
            "(\\d{4})-(\\d\\d)-(\\d\\d)(?:[Tt ](\\d\\d):(\\d\\d)(?::(\\d\\d)(?:[.,](\\d{1,6})\\d*)?)?([Zz]|[+-]\\d\\d(?::?\\d\\d)?)?)?");

    /** The database indexes these names, and an index takes only so much. */
    private static final int MAX_NAME = 200;

    /** Why a line is no record. */
    public static final class Malformed extends Exception {
        Malformed(String why) {
            super(why, null, false, false);
        }
    }

    public static AnalyticsRecord of(JsonNode json) throws Malformed {
        if (!json.isObject()) {
            throw new Malformed("it is not a JSON object of at most 8 MiB");
        }
        var at = time(json).orElseThrow(() -> new Malformed("ts is not an ISO time"));
        for (var member : json.properties()) {
            var column = RecordColumn.named(member.getKey());
            if (column != null && !member.getValue().isNull() && !column.takes(member.getValue())) {
                throw new Malformed(member.getKey() + " is not " + column.expected());
            }
        }
        if (!storable(json)) {
            throw new Malformed("it holds a NUL, half a character or an infinite number");
        }
        var repo = Json.text(json, "repo");
        var event = Json.text(json, "event");
        if (repo.isEmpty() || event.isEmpty() || !json.hasNonNull("issue")) {
            throw new Malformed("it lacks repo, issue or event");
        }
        if (Math.max(Json.text(json, "stage").length(), Math.max(repo.length(), event.length())) > MAX_NAME) {
            throw new Malformed("repo, event or stage is longer than " + MAX_NAME + " characters");
        }
        return new AnalyticsRecord(at, repo, json.path("issue").asInt(), event, json);
    }

    /** A record's ts, which is UTC unless it says otherwise. */
    public static Optional<Instant> time(JsonNode json) {
        var time = TIME.matcher(Json.text(json, "ts"));
        if (!time.matches() || number(time, 1) == 0) {
            return Optional.empty();
        }
        try {
            var offset = time.group(8) == null
                    ? ZoneOffset.UTC
                    : ZoneOffset.of(time.group(8).replace('z', 'Z'));
            int nanos = time.group(7) == null ? 0 : Integer.parseInt((time.group(7) + "00000000").substring(0, 9));
            return Optional.of(LocalDate.of(number(time, 1), number(time, 2), number(time, 3))
                    .atTime(number(time, 4), number(time, 5), number(time, 6), nanos)
                    .toInstant(offset));
        } catch (DateTimeException e) {
            return Optional.empty();
        }
    }

    /** What tells this record from every other. */
    public String contentHash() {
        return Digest.sha256(CanonicalJson.spaced(fields));
    }

    private static int number(Matcher time, int group) {
        return time.start(group) < 0 ? 0 : Integer.parseInt(time.group(group));
    }

    private static boolean storable(JsonNode node) {
        for (var member : node.properties()) {
            if (!storable(member.getKey())) {
                return false;
            }
        }
        for (var child : node) {
            if (!storable(child)) {
                return false;
            }
        }
        return node.isTextual() ? storable(node.textValue()) : !node.isDouble() || Double.isFinite(node.doubleValue());
    }

    private static boolean storable(String text) {
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c == 0 || (Character.isSurrogate(c) && !Character.isSupplementaryCodePoint(text.codePointAt(i++)))) {
                return false;
            }
        }
        return true;
    }
}
