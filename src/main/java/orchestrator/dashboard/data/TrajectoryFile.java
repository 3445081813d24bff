package orchestrator.dashboard.data;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import orchestrator.analytics.LogLine;
import orchestrator.text.Disk;
import orchestrator.text.Json;
import orchestrator.text.Text;

/** The trajectory file, of which only a line's worth for each run is kept in memory. */
public final class TrajectoryFile extends FileRecords {
    static final String EVENT = "agent_trajectory";

    /** The original writes a run's trajectory a moment after its exit. */
    private static final int SAME_RUN_SECONDS = 30;

    private static final int MAX_GIST = 140;

    /**
     * One run.
     *
     * @param end where its line ends in the file
     * @param id stays the same when the file is pruned
     * @param fixture whether it looks like something that a test left behind
     */
    public record Entry(Fact fact, long end, long id, int toolCalls, boolean fixture, String gist) {}

    private final List<Entry> entries = new ArrayList<>();

    public TrajectoryFile(Path path) {
        super(path);
    }

    @Override
    void take(LogLine line) {
        var json = line.json();
        if (!Json.text(json, "event").equals(EVENT)) {
            return;
        }
        if (json instanceof ObjectNode record) {
            // Here it is a list, and in every other record a number.
            record.remove("turns");
        }
        var steps = json.path("steps");
        var calls = Json.items(steps)
                .filter(step -> Json.text(step, "kind").equals("tool_call"))
                .toList();
        boolean fixture = Json.text(json, "user_input").equals("ignored")
                || Json.text(json, "session_id").startsWith("sess-")
                || (!calls.isEmpty()
                        && calls.size() == steps.size()
                        && calls.stream()
                                .allMatch(call -> Json.text(call, "name").equals("Skill")));
        var gist =
                Text.head(Json.text(json, "output").strip().lines().findFirst().orElse(""), MAX_GIST);
        facts.add(line.start(), json)
                .ifPresent(fact ->
                        entries.add(new Entry(fact, line.end(), line.fingerprint(), calls.size(), fixture, gist)));
    }

    @Override
    void startAgain() {
        super.startAgain();
        entries.clear();
    }

    /** Newest first. Only for a reader, like the next two. */
    public synchronized List<Entry> find(Selection selection, Predicate<Entry> wanted, String text) {
        var needle = Text.lower(text);
        // The longest stretch that JSON writes as it is tells, without parsing, which lines can match.
        var plain = Arrays.stream(needle.split("[^ !#-.0-\\[\\]-~]"))
                .max(Comparator.comparingInt(String::length))
                .orElse("")
                .getBytes(UTF_8);
        return entries.stream()
                .filter(entry ->
                        selection.period().has(entry.fact.at()) && selection.takes(entry.fact) && wanted.test(entry))
                .toList()
                .parallelStream()
                .filter(entry -> needle.isEmpty()
                        || Disk.unchecked(() -> line(entry.fact.position(), entry.end))
                                .filter(line -> line.holds(plain) && says(line.json(), needle))
                                .isPresent())
                .sorted(Comparator.comparingLong((Entry entry) -> entry.fact.at())
                        .thenComparingLong(entry -> entry.fact.position())
                        .reversed())
                .toList();
    }

    public synchronized Optional<Entry> withId(long id) {
        return entries.stream().filter(entry -> entry.id == id).findFirst();
    }

    /** The trajectory of the run whose exit was recorded at that second. */
    public synchronized Optional<Entry> ofRun(String repo, int issue, String role, long at) {
        return entries.stream()
                .filter(entry -> entry.fact.issue().number() == issue
                        && entry.fact.issue().repo().equals(repo)
                        && entry.fact.traits().role().equals(role)
                        && Math.abs(entry.fact.at() - at) <= SAME_RUN_SECONDS)
                .min(Comparator.comparingLong(entry -> Math.abs(entry.fact.at() - at)));
    }

    private static boolean says(JsonNode node, String needle) {
        return node.isTextual()
                ? Text.lower(node.textValue()).contains(needle)
                : node.valueStream().anyMatch(child -> says(child, needle));
    }
}
