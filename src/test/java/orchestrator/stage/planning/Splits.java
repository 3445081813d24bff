package orchestrator.stage.planning;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import orchestrator.demo.Replies;
import orchestrator.demo.ScriptedAgents;
import orchestrator.demo.github.LocalIssue;
import orchestrator.demo.github.LocalRepository;
import orchestrator.event.Event;
import orchestrator.reply.Slice;
import orchestrator.split.SplitReceipt;
import orchestrator.text.Json;
import orchestrator.world.World;

/** Families for tests to start from. */
final class Splits {
    static final String ATTEMPT = "0123456789abcdef";
    static final String SNAPSHOT = "refs/orchestrator/late-split/issue-1/cycle-1/gen-0";
    static final List<List<Integer>> CHAIN = List.of(List.of(), List.of(0));

    private Splits() {}

    static ScriptedAgents.Reply split(boolean umbrella, List<List<Integer>> dependencies) {
        var children = IntStream.range(0, dependencies.size())
                .mapToObj(
                        index -> new Slice("Part " + index, "Build part " + index + ".", dependencies.get(index), null))
                .toList();
        return Replies.manifest(
                "orchestrator-manifest",
                Map.of("decision", "split", "rationale", "Too big.", "umbrella", umbrella, "children", children));
    }

    /** A new issue that its decomposer will split. */
    static LocalIssue big(World w, boolean umbrella, List<List<Integer>> dependencies) {
        var parent = w.open("Big thing");
        w.script =
                run -> run.role().equals("plan") && run.issue() == parent.number ? split(umbrella, dependencies) : null;
        return parent;
    }

    /** A parent as a split leaves it, with its children blocked and seeded. Each depends on the one before. */
    static LocalIssue parent(World w, String label, int children) {
        var parent = w.open("Big thing", label);
        var numbers = IntStream.range(0, children)
                .mapToObj(index -> child(w, parent, index, "none"))
                .toList();
        numbers.forEach(child -> w.pin(child, state -> state.put("parent_number", parent.number)));
        w.pin(parent, state -> {
            state.put("split_attempt", ATTEMPT)
                    .put("expected_children_count", children)
                    .put("umbrella", true);
            state.set(
                    "children",
                    Json.tree(numbers.stream().map(child -> child.number).toList()));
            var graph = state.putObject("dep_graph");
            IntStream.range(1, children)
                    .forEach(index -> graph.putArray("" + index).add(index - 1));
        });
        return parent;
    }

    static LocalIssue child(World w, LocalIssue parent, int index, String lineage) {
        var receipt = new SplitReceipt(parent.number, ATTEMPT, index, lineage).marker();
        return w.repo.openIssue(LocalRepository.BOT, "Part " + index, "Build it.\n\n" + receipt, "workflow:blocked");
    }

    static void end(World w, LocalIssue child, String label) {
        w.relabel(child, label);
        w.repo.setOpen(child, false);
    }

    static void pin(World w, LocalIssue issue, String json) {
        w.pin(issue, state -> state.setAll((ObjectNode) Json.parse(json)));
    }

    /** Makes the first issue the owner of a late split's snapshot, in the given state. */
    static void holdSnapshot(World w, String state) {
        var commit = w.repo.tip("main").orElseThrow();
        w.repo.git.run("update-ref", SNAPSHOT, commit);
        pin(w, w.repo.issue(1), """
                {"late_cycle_id": 1, "late_generation": 0, "late_root_issue": 1, "late_current_issue": 1,
                 "late_lineage_depth": 0, "late_phase": "cleaning_up", "late_candidate_sha": "%s", "late_base_sha": "%s",
                 "late_resources": [{"kind": "snapshot_ref", "target": "%s", "state": "%s"}]}""".formatted(commit, commit, SNAPSHOT, state));
    }

    static List<String> parks(World w) {
        return w.emitted(Event.ParkAwaitingHuman.class).stream()
                .map(Event.ParkAwaitingHuman::reason)
                .toList();
    }
}
