package orchestrator.upgrade;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import orchestrator.text.Json;

/**
 * All that a daemon would have left had it died at one moment. A journey's states are stored as gzipped JSON lines,
 * each with only the members that differ from the line before, and null for one that is gone.
 *
 * @param runs the finished ones, by their order
 */
record SavedState(
        String moment, String time, ObjectNode settings, ObjectNode runs, ObjectNode github, ObjectNode files) {
    static final String SUFFIX = ".jsonl.gz";
    static final SavedState NOTHING =
            new SavedState("", "", Json.object(), Json.object(), Json.object(), Json.object());

    static void write(Path file, List<SavedState> states) throws IOException {
        try (var out = new GZIPOutputStream(Files.newOutputStream(file))) {
            var before = NOTHING;
            for (var state : states) {
                out.write((Json.tree(state.combined(before, SavedState::difference)) + "\n").getBytes(UTF_8));
                before = state;
            }
        }
    }

    static List<SavedState> read(Path file) throws IOException {
        try (var in = new GZIPInputStream(Files.newInputStream(file))) {
            var states = new ArrayList<SavedState>();
            var before = NOTHING;
            for (var line : new String(in.readAllBytes(), UTF_8).lines().toList()) {
                before = Json.MAPPER.readValue(line, SavedState.class).combined(before, SavedState::laidOver);
                states.add(before);
            }
            return states;
        }
    }

    boolean sameAs(SavedState other) {
        return github.equals(other.github) && files.equals(other.files);
    }

    boolean hasSpooledRun() {
        return files.propertyStream().anyMatch(file -> file.getKey().endsWith(".run.json"));
    }

    List<PaidRun> finishedRuns() {
        return runs.valueStream()
                .map(run -> Json.MAPPER.convertValue(run, PaidRun.class))
                .toList();
    }

    private SavedState combined(SavedState before, BinaryOperator<ObjectNode> how) {
        return new SavedState(
                moment,
                time,
                how.apply(settings, before.settings),
                how.apply(runs, before.runs),
                how.apply(github, before.github),
                how.apply(files, before.files));
    }

    private static ObjectNode difference(ObjectNode now, ObjectNode before) {
        var changes = Json.object();
        before.properties().stream()
                .filter(old -> !now.has(old.getKey()))
                .forEach(old -> changes.putNull(old.getKey()));
        now.properties().stream()
                .filter(member -> !member.getValue().equals(before.get(member.getKey())))
                .forEach(member -> changes.set(member.getKey(), member.getValue()));
        return changes;
    }

    private static ObjectNode laidOver(ObjectNode changes, ObjectNode before) {
        var now = Json.object();
        now.setAll(before);
        now.setAll(changes);
        return now.removeNulls();
    }
}
