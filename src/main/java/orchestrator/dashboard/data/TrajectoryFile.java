package orchestrator.dashboard.data;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import orchestrator.analytics.LogLine;
import orchestrator.analytics.StepText;
import orchestrator.event.IssueKey;
import orchestrator.text.Disk;
import orchestrator.text.Json;
import orchestrator.text.Text;

/** The trajectory file, of which only a line's worth for each run is kept in memory. */
public final class TrajectoryFile extends FileRecords {
    static final String EVENT = "agent_trajectory";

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
            if (!json.isObject()) {
                facts.add(line.start(), json);
            }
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
        var gist = Text.head(
                StepText.plain(Json.text(json, Json.text(json, "output").isBlank() ? "failure" : "output"))
                        .strip()
                        .lines()
                        .findFirst()
                        .orElse(""),
                MAX_GIST);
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
    public synchronized List<Entry> find(Selection selection, Predicate<Entry> wanted, Search search) {
        return entries.stream()
                .filter(entry ->
                        selection.period().has(entry.fact.at()) && selection.takes(entry.fact) && wanted.test(entry))
                .toList()
                .parallelStream()
                .filter(entry -> search.blank()
                        || Disk.unchecked(() -> line(entry.fact.position(), entry.end))
                                .filter(search::finds)
                                .isPresent())
                .sorted(Comparator.comparingLong((Entry entry) -> entry.fact.at())
                        .thenComparingLong(entry -> entry.fact.position())
                        .reversed())
                .toList();
    }

    public synchronized Optional<Entry> withId(long id) {
        return entries.stream().filter(entry -> entry.id == id).findFirst();
    }

    public synchronized Optional<Entry> ofRun(IssueKey issue, RunMark run) {
        return entries.stream()
                .filter(entry -> entry.fact.issue().key().equals(issue) && run.fits(entry.fact))
                .min(Comparator.comparingLong(entry -> run.distance(entry.fact)));
    }
}
