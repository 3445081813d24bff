package orchestrator.demo.bench;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import orchestrator.process.Threads;

/** Does to the hosts and their database what happens to real ones, in an order that the seed decides. */
final class Mishaps {
    private static final int MOST_AWAY = 2;
    private static final Duration A_MOMENT = Duration.ofSeconds(2);

    enum Kind {
        KILLED_AND_RESTARTED,
        KILLED_UNTIL_TAKEN_OVER,
        FROZEN_FOR_A_MOMENT,
        FROZEN_UNTIL_TAKEN_OVER,
        CUT_OFF_UNTIL_TAKEN_OVER,
        CONNECTIONS_DROPPED,
        DATABASE_RESTARTED
    }

    /** A time in which a host could not be expected to finish a run. */
    private record Loss(String host, Instant from, Instant until) {}

    private record Return(Instant due, Runnable action) {}

    final Map<Kind, Integer> done = new EnumMap<>(Kind.class);
    private final Hosts hosts;
    private final Random random;
    private final Duration takeover;
    private final Deque<Kind> deck = new ArrayDeque<>();
    private final Map<Hosts.Host, Return> away = new HashMap<>();
    private final List<Loss> losses = new ArrayList<>();
    private Instant next = Instant.now();

    Mishaps(Hosts hosts, long seed, Duration takeover) {
        this.hosts = hosts;
        this.takeover = takeover;
        random = new Random(seed);
    }

    /** Does whatever is due. */
    void advance() {
        bringBack(Instant.now());
        if (Instant.now().isAfter(next) && away.size() < MOST_AWAY) {
            if (deck.isEmpty()) {
                var kinds = new ArrayList<>(List.of(Kind.values()));
                Collections.shuffle(kinds, random);
                deck.addAll(kinds);
            }
            var present =
                    hosts.all.stream().filter(host -> !away.containsKey(host)).toList();
            strike(deck.pop(), present.get(random.nextInt(present.size())));
            next = Instant.now().plusMillis(10_000 + random.nextInt(20_000));
        }
    }

    void end() {
        bringBack(Instant.MAX);
    }

    /** Whether the host was lost at some time between the two. A short freeze and a short outage are no loss. */
    boolean lost(String host, Instant from, Instant until) {
        return losses.stream()
                .anyMatch(loss -> loss.host.equals(host) && loss.from.isBefore(until) && loss.until.isAfter(from));
    }

    private void strike(Kind kind, Hosts.Host host) {
        done.merge(kind, 1, Integer::sum);
        var pastTakeover = takeover.plusSeconds(8);
        var from = Instant.now();
        switch (kind) {
            case KILLED_AND_RESTARTED, KILLED_UNTIL_TAKEN_OVER -> {
                host.process().kill();
                lose(host, from, kind == Kind.KILLED_AND_RESTARTED ? A_MOMENT : pastTakeover, host::startAgain);
            }
            case FROZEN_FOR_A_MOMENT -> {
                host.process().signal("STOP");
                Threads.sleep(A_MOMENT);
                host.process().signal("CONT");
            }
            case FROZEN_UNTIL_TAKEN_OVER -> {
                host.process().signal("STOP");
                lose(host, from, pastTakeover, () -> host.process().signal("CONT"));
            }
            case CUT_OFF_UNTIL_TAKEN_OVER -> {
                hosts.postgres.cutOff(host.name);
                lose(host, from, pastTakeover, () -> hosts.postgres.letIn(host.name));
            }
            case CONNECTIONS_DROPPED -> hosts.all.forEach(each -> hosts.postgres.dropConnections(each.name));
            case DATABASE_RESTARTED -> hosts.postgres.restart();
        }
    }

    private void lose(Hosts.Host host, Instant from, Duration time, Runnable comeBack) {
        away.put(host, new Return(from.plus(time), comeBack));
        losses.add(new Loss(host.name, from, from.plus(time)));
    }

    private void bringBack(Instant time) {
        Map.copyOf(away).forEach((host, back) -> {
            if (back.due.isBefore(time)) {
                away.remove(host);
                back.action.run();
            }
        });
    }
}
