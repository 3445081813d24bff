package orchestrator.daemon;

import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The issues that are due a pass, in lanes. While passes keep failing it lets them through one at a time. */
final class PassQueue {
    /** So many issues that fail with no success between them are an outage, which more requests would not help. */
    private static final int OUTAGE = 8;

    /** In the order in which they are served. */
    enum Lane {
        /** A slot stands idle until this pass has begun. */
        SLOT,
        NEWS,
        BACKLOG,
        /** Readings that nobody is known to wait for. They are taken only while GitHub's limits leave plenty. */
        ROUNDS
    }

    private final Map<Lane, Set<Integer>> lanes = new EnumMap<>(Lane.class);
    private final Map<Integer, Lane> places = new HashMap<>();
    private final Set<Integer> failing = new HashSet<>();
    private boolean probed;

    /** An issue that is queued already moves only forwards. */
    void add(int issue, Lane lane) {
        var place = places.get(issue);
        if (place == null || lane.compareTo(place) < 0) {
            if (place != null) {
                lane(place).remove(issue);
            }
            places.put(issue, lane);
            lane(lane).add(issue);
        }
    }

    boolean has(int issue) {
        return places.containsKey(issue);
    }

    boolean isEmpty() {
        return places.isEmpty();
    }

    /** The next issue that may start. One that has a slot always may. */
    Optional<Integer> next(boolean room, boolean plenty) {
        var lane = Arrays.stream(Lane.values())
                .filter(each -> !lane(each).isEmpty()
                        && (each == Lane.SLOT || (room && !probed && (plenty || each != Lane.ROUNDS))))
                .findFirst();
        var issue = lane.map(first -> lane(first).iterator().next());
        issue.ifPresent(first -> {
            lane(lane.get()).remove(first);
            places.remove(first);
            probed = failing.size() >= OUTAGE;
        });
        return issue;
    }

    /** Whether the queue is shut until {@link #probeAgain} or a success. */
    boolean probed() {
        return probed;
    }

    void probeAgain() {
        probed = false;
    }

    void failed(int issue) {
        failing.add(issue);
    }

    void succeeded() {
        failing.clear();
        probed = false;
    }

    private Set<Integer> lane(Lane lane) {
        return lanes.computeIfAbsent(lane, key -> new LinkedHashSet<>());
    }
}
