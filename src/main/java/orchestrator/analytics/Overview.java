package orchestrator.analytics;

import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import orchestrator.config.Configuration;
import orchestrator.event.Event;
import orchestrator.event.IssueKey;

/**
 * What the daemons say, as one: a card for each issue, and what is wrong. Status and the dashboard show this.
 *
 * @param daemons the process ids of those on this host
 */
public record Overview(
        List<Long> daemons,
        Map<IssueKey, Board.Card> cards,
        Map<String, Event.Quota> quota,
        List<Warning> warnings,
        Roster roster) {
    public static final Overview NONE = new Overview(List.of(), Map.of(), Map.of(), List.of(), Roster.NONE);

    /** Of this host alone. */
    public static Overview read(Configuration configuration, Instant now) {
        return read(configuration, now, own -> own, List.of(), Roster.NONE);
    }

    /** With the other hosts. The function is given this host's boards, and gives all that are to be shown. */
    public static Overview read(
            Configuration configuration,
            Instant now,
            UnaryOperator<List<Board.Snapshot>> shown,
            List<Warning> more,
            Roster roster) {
        var own = Board.read(configuration.stateDir());
        var boards = shown.apply(own);
        var quota = new TreeMap<String, Event.Quota>();
        boards.stream()
                .sorted(Comparator.comparing(Board.Snapshot::writtenAt))
                .forEach(board -> quota.putAll(board.quota()));
        return new Overview(
                own.stream().map(Board.Snapshot::pid).toList(),
                freshest(boards, now),
                quota,
                Stream.concat(Warnings.read(configuration, own, now).stream(), more.stream())
                        .toList(),
                roster);
    }

    /** Whether no daemon is running, on any host. */
    public boolean deserted() {
        return daemons.isEmpty() && roster.members().stream().noneMatch(host -> host.state() == Roster.State.RUNNING);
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
