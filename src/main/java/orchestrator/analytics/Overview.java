package orchestrator.analytics;

import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import orchestrator.config.Configuration;
import orchestrator.event.Event;
import orchestrator.event.IssueKey;

/**
 * What the daemons on this host say, as one: a card for each issue, and what is wrong. Status and the dashboard show this.
 *
 * @param daemons their process ids
 */
public record Overview(
        List<Long> daemons, Map<IssueKey, Board.Card> cards, Map<String, Event.Quota> quota, List<Warning> warnings) {
    public static final Overview NONE = new Overview(List.of(), Map.of(), Map.of(), List.of());

    public static Overview read(Configuration configuration, Instant now) {
        var boards = Board.read(configuration.stateDir());
        var quota = new TreeMap<String, Event.Quota>();
        boards.stream()
                .sorted(Comparator.comparing(Board.Snapshot::writtenAt))
                .forEach(board -> quota.putAll(board.quota()));
        return new Overview(
                boards.stream().map(Board.Snapshot::pid).toList(),
                freshest(boards, now),
                quota,
                Warnings.read(configuration, boards, now));
    }

    public Optional<Board.Card> card(IssueKey issue) {
        return Optional.ofNullable(cards.get(issue));
    }

    /** Those about the issue, its repository or the host. */
    public List<Warning> warningsAbout(IssueKey key) {
        return warnings.stream()
                .filter(warning -> warning.repo().isEmpty()
                        || (warning.repo().equals(key.repo())
                                && (warning.issue() == 0 || warning.issue() == key.number())))
                .toList();
    }

    /** Two daemons may both know an issue. The one that runs its agent, or saw it change last, knows best. */
    private static Map<IssueKey, Board.Card> freshest(List<Board.Snapshot> boards, Instant now) {
        var cards = new HashMap<IssueKey, Board.Card>();
        boards.stream()
                .flatMap(board -> board.cards().stream())
                .sorted(Comparator.<Board.Card, Boolean>comparing(card -> card.running() != null)
                        .thenComparing(card -> card.standing().touchedAt())
                        .thenComparing(Board.Card::finished))
                .forEach(card -> cards.put(card.key(), card));
        cards.values().removeIf(card -> card.expired(now));
        return cards;
    }
}
