package orchestrator.dashboard.data;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import orchestrator.analytics.LogLine;
import orchestrator.analytics.StepText;
import orchestrator.text.Json;
import orchestrator.text.Text;

/** Words to find in what a run was asked, did and answered, in any letter case. With no words it finds nothing. */
public final class Search {
    private static final int CONTEXT = 60;

    /**
     * A match with what surrounds it.
     *
     * @param where the part of the run that it is in
     */
    public record Quote(String where, String text) {}

    private final String words;
    private final Pattern pattern;
    private final byte[] clue;

    public Search(String typed) {
        words = StepText.plain(typed).strip();
        var spaced = Arrays.stream(words.split("\\s+")).map(Pattern::quote).collect(joining("\\s+"));
        pattern = Pattern.compile(words.isEmpty() ? "(?!)" : spaced, Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CASE);
        // A word is in the file as it is typed, whatever JSON escapes or colour codes are around it.
        clue = Arrays.stream(Text.lower(words).split("[^a-z0-9_-]"))
                .max(Comparator.comparingInt(String::length))
                .orElse("")
                .getBytes(UTF_8);
    }

    public boolean blank() {
        return words.isEmpty();
    }

    public List<MatchResult> matches(String text) {
        return blank() ? List.of() : pattern.matcher(text).results().toList();
    }

    /** The first match, in the order of the run's page. */
    public Optional<Quote> quote(JsonNode run) {
        var ends = Stream.of(
                        new Quote("Answer", Json.text(run, "output")),
                        new Quote("Prompt", Json.text(run, "system_prompt")),
                        new Quote("Prompt", Json.text(run, "user_input")))
                .map(part -> new Quote(part.where, StepText.plain(part.text)));
        var steps = Json.items(run.path("steps"))
                .map(RunStep::of)
                .flatMap(step -> step.pieces().stream().map(piece -> new Quote(step.label(), piece.text())));
        return firstMatch(ends).or(() -> firstMatch(steps));
    }

    /** Most lines are ruled out without being parsed. */
    boolean finds(LogLine line) {
        return line.holds(clue) && quote(line.json()).isPresent();
    }

    private Optional<Quote> firstMatch(Stream<Quote> parts) {
        return parts.flatMap(part ->
                        pattern.matcher(part.text).results().findFirst().map(match -> around(part, match)).stream())
                .findFirst();
    }

    private static Quote around(Quote part, MatchResult match) {
        var before = part.text.substring(0, match.start());
        var after = part.text.substring(match.end());
        var text = (Text.length(before) > CONTEXT ? "…" : "")
                + Text.tail(before, CONTEXT)
                + match.group()
                + Text.head(after, CONTEXT)
                + (Text.length(after) > CONTEXT ? "…" : "");
        return new Quote(part.where, text.replaceAll("\\s+", " "));
    }
}
