package orchestrator.analytics;

import static java.util.Objects.requireNonNullElse;

import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import orchestrator.event.Event;
import orchestrator.event.Events;
import orchestrator.event.IssueKey;
import orchestrator.event.LiveEvent;
import orchestrator.text.Text;
import org.jspecify.annotations.Nullable;

/** One daemon's cards, as events change them. Not for two threads at once. */
final class Cards {
    private final Map<IssueKey, Board.Card> cards = new HashMap<>();

    /** Issues that ended in their first pass since the start, and so before they had a card. */
    private final Set<IssueKey> justEnded = new HashSet<>();

    /** GitHub is not asked about finished issues, so their cards are taken over from earlier daemons. */
    Cards(Stream<Board.Card> earlier) {
        earlier.filter(Board.Card::finished).forEach(card -> cards.put(card.key(), card));
    }

    List<Board.Card> all(Instant now) {
        cards.values().removeIf(card -> card.expired(now));
        return List.copyOf(cards.values());
    }

    /** True when a card has changed. */
    boolean hear(Events.Origin origin, Event event, Instant now) {
        var key = new IssueKey(origin.repo(), origin.issue());
        var stage = requireNonNullElse(origin.stage(), "");
        var old = Optional.ofNullable(cards.get(key));
        if (event instanceof Event.Standing standing) {
            boolean ended = Board.Card.isEnding(stage) && (justEnded.remove(key) || old.isPresent());
            var since = old.filter(card -> card.stage().equals(stage))
                    .map(Board.Card::since)
                    .orElse(standing.touchedAt());
            cards.compute(
                    key,
                    (same, any) -> standing.live() || ended
                            ? new Board.Card(key.repo(), key.number(), stage, since, standing, null)
                            : null);
        } else if (event instanceof LiveEvent.Gone) {
            cards.remove(key);
        } else if (old.isPresent()) {
            cards.put(
                    key,
                    event instanceof Event.StageEnter
                            ? new Board.Card(
                                    key.repo(),
                                    key.number(),
                                    stage,
                                    now,
                                    old.get().standing(),
                                    null)
                            : old.get().with(running(old.get().running(), event, now)));
        } else if (event instanceof Event.StageEnter && Board.Card.isEnding(stage)) {
            justEnded.add(key);
        }
        return !old.equals(Optional.ofNullable(cards.get(key)));
    }

    private static Board.@Nullable Running running(Board.@Nullable Running old, Event event, Instant now) {
        if (event instanceof Event.AgentSpawn spawn) {
            return new Board.Running(
                    Text.lower(spawn.run().role().name()), spawn.run().backend(), now, "", now);
        }
        if (event instanceof Event.CommandStarted started) {
            return new Board.Running(started.kind(), "", now, started.command(), now);
        }
        if (old == null
                || event instanceof Event.AgentExit
                || event instanceof Event.CommandEnded
                || event instanceof LiveEvent.PassFailed) {
            return null;
        }
        if (event instanceof Event.AgentActivity activity) {
            return old.active(activity.summary(), now);
        }
        return event instanceof LiveEvent.AgentStep || event instanceof LiveEvent.AgentHeard
                ? old.active(old.activity(), now)
                : old;
    }
}
