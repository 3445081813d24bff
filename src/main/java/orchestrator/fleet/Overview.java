package orchestrator.fleet;

import java.time.Clock;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import orchestrator.analytics.Board;
import orchestrator.analytics.DailySpend;
import orchestrator.analytics.Warning;
import orchestrator.config.Configuration;
import orchestrator.event.IssueKey;
import orchestrator.text.Text;

/**
 * What the daemons are doing, for status, the board and the metrics: this host's, or every host's where there are several.
 *
 * @param boards those of this host's daemons and of the other hosts, each without the issues that another owns
 * @param hosts empty for a host that is alone
 * @param owners the name of the host that has each issue
 * @param warnings what is wrong on the other hosts, or with the database
 */
public record Overview(
        List<Board.Snapshot> boards,
        List<Member> hosts,
        Map<IssueKey, String> owners,
        List<Warning> warnings,
        DailySpend spend) {
    public enum State {
        RUNNING,
        /** It has missed some renewals, and will lose its issues if that goes on. */
        SILENT,
        /** It stopped cleanly. */
        STOPPED,
        GONE
    }

    /**
     * One host.
     *
     * @param ownsUntil when its issues go to the others, unless it is heard from
     * @param kept the refs in its clones that keep unpushed commits of issues that were taken from it
     */
    public record Member(
            String name,
            boolean thisHost,
            State state,
            Instant seenAt,
            Instant ownsUntil,
            int slots,
            int running,
            int issues,
            List<String> kept) {}

    /** Gives a new one at each call. It never writes, and tells of a database that is down in a warning. */
    public static Supplier<Overview> reader(Configuration configuration, Clock clock) {
        return Company.isFleet(configuration)
                ? new FleetReader(configuration, clock, new Database(configuration))
                : () -> ofThisHost(configuration, clock, List.of());
    }

    static Overview ofThisHost(Configuration configuration, Clock clock, List<Warning> warnings) {
        return new Overview(
                Board.read(configuration.stateDir()),
                List.of(),
                Map.of(),
                warnings,
                new DailySpend(configuration, clock));
    }

    /** Two daemons may both know an issue. The one that runs its agent, or saw it change last, knows best. */
    public Collection<Board.Card> cards() {
        var cards = new HashMap<IssueKey, Board.Card>();
        boards.stream()
                .flatMap(board -> board.cards().stream())
                .sorted(Comparator.<Board.Card, Boolean>comparing(card -> card.running() != null)
                        .thenComparing(card -> card.standing().touchedAt()))
                .forEach(card -> cards.put(new IssueKey(card.repo(), card.issue()), card));
        return cards.values();
    }

    public Optional<String> ownerOf(String repo, int issue) {
        return Optional.ofNullable(owners.get(new IssueKey(Text.lower(repo), issue)));
    }
}
