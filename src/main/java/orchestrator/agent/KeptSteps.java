package orchestrator.agent;

import static java.util.Objects.requireNonNull;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import orchestrator.event.Transcript;
import orchestrator.text.CanonicalJson;
import orchestrator.text.Json;

/** A run's steps within a budget. The middle is what goes, since a run's end explains its result. */
final class KeptSteps {
    private record Group(List<Transcript.Move> moves, int length) {}

    private final int budget;
    private final Map<String, Group> groups = new LinkedHashMap<>();
    private int length;

    /** How many groups come before the gap, once there is one. */
    private int head;

    private int dropped;

    KeptSteps(int budget) {
        this.budget = budget;
    }

    /** The length as it will be written. */
    static int length(Object value) {
        return CanonicalJson.spaced(Json.tree(value)).length();
    }

    void put(String key, List<Transcript.Move> moves) {
        var group = new Group(moves, length(moves));
        var old = groups.put(key, group);
        length += group.length - (old == null ? 0 : old.length);
        fit(budget);
    }

    void fit(int room) {
        if (length > room && dropped == 0) {
            head = 0;
            int used = 0;
            for (var group : groups.values()) {
                used += group.length;
                head += used <= room / 3 ? 1 : 0;
            }
        }
        while (length > room && !groups.isEmpty()) {
            head = Math.min(head, groups.size() - 1);
            var key = groups.keySet().stream().skip(head).findFirst().orElseThrow();
            var gone = requireNonNull(groups.remove(key));
            length -= gone.length;
            dropped += gone.moves.size();
        }
    }

    List<Transcript.Move> all() {
        return groups.values().stream().flatMap(group -> group.moves.stream()).toList();
    }

    Optional<Transcript.Gap> gap() {
        int after = groups.values().stream()
                .limit(head)
                .mapToInt(group -> group.moves.size())
                .sum();
        return dropped == 0 ? Optional.empty() : Optional.of(new Transcript.Gap(after, dropped));
    }
}
