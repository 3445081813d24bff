package orchestrator.daemon.status;

import java.math.BigDecimal;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Function;
import java.util.stream.Stream;
import orchestrator.agent.UsageLimit;
import orchestrator.agent.UsageLimitFiles;
import orchestrator.analytics.Board;
import orchestrator.analytics.DailySpend;
import orchestrator.analytics.Roster;
import orchestrator.analytics.Warning;
import orchestrator.config.Backend;
import orchestrator.config.Configuration;
import orchestrator.config.Setting;
import orchestrator.config.Settings;
import orchestrator.config.Target;
import orchestrator.event.Event;
import orchestrator.fleet.Company;
import orchestrator.github.GitHubRepository;
import orchestrator.github.Refused;
import orchestrator.process.Threads;
import orchestrator.process.Unavailable;
import org.jspecify.annotations.Nullable;

/**
 * What each live issue is doing, those that need a person first. This is also the shape of status --json.
 *
 * @param daemons the process ids of this host's daemons; with none on any host, the issues were read from GitHub
 * @param hosts empty for a host that is alone
 * @param limits the CLIs whose runs wait
 * @param unread why a repository is missing, for each that could not be read
 * @param finished the issues that ended within a day, the latest first
 */
public record Status(
        Instant at,
        List<Long> daemons,
        List<Roster.Member> hosts,
        List<Row> issues,
        Spending today,
        List<UsageLimit> limits,
        Map<String, Event.Quota> quota,
        Map<String, String> unread,
        List<Warning> warnings,
        List<Row> finished) {
    /**
     * One live issue.
     *
     * @param url of the issue, or of its pull request when that is where a person acts
     * @param costUsd null when a run's cost is unknown
     * @param host the one of several that has it, if any
     */
    public record Row(
            String repo,
            int issue,
            String title,
            String stage,
            Instant since,
            boolean needsPerson,
            String waitsFor,
            String reason,
            String wayOut,
            String url,
            @Nullable Integer prNumber,
            int runs,
            @Nullable Double costUsd,
            Board.@Nullable Running running,
            @Nullable String host) {
        static Row of(Board.Card card, Settings settings) {
            return of(card, settings, Roster.NONE);
        }

        static Row of(Board.Card card, Settings settings, Roster roster) {
            var standing = card.standing();
            boolean resting = card.running() == null;
            int where = standing.actOn(card.issue());
            return new Row(
                    card.repo(),
                    card.issue(),
                    standing.title(),
                    card.stage(),
                    card.since(),
                    card.needsPerson(),
                    resting ? standing.waitsFor() : "",
                    resting ? standing.waiting().reason() : "",
                    resting ? standing.waiting().wayOut() : "",
                    settings.get(Setting.GITHUB_SERVER_URL) + "/" + card.repo()
                            + (where == card.issue() ? "/issues/" : "/pull/") + where,
                    standing.prNumber(),
                    standing.runs(),
                    standing.costUsd(),
                    card.running(),
                    roster.ownerOf(card.key()).orElse(null));
        }
    }

    /**
     * What all hosts have spent today.
     *
     * @param guessedUsd the part of the amount that is for models with no price
     * @param unknownRuns runs that are not in the amount, since their cost is unknown
     * @param heldUntil set while the daily cap holds new runs
     */
    public record Spending(
            double usd,
            double guessedUsd,
            long unknownRuns,
            @Nullable Double capUsd,
            @Nullable Instant heldUntil) {
        static Spending of(Configuration configuration, DailySpend spend) {
            var today = spend.today();
            var cap = configuration.settings().get(Setting.MAX_COST_PER_DAY_USD);
            return new Spending(
                    Math.round(today.usd() * 1e6) / 1e6,
                    Math.round(today.guessedUsd() * 1e6) / 1e6,
                    today.unknownRuns(),
                    cap.map(BigDecimal::doubleValue).orElse(null),
                    spend.heldUntil().orElse(null));
        }
    }

    /** From the running daemons' boards, which costs no request, or else from GitHub. */
    public static Status read(Configuration configuration, Clock clock, Function<Target, GitHubRepository> connect) {
        var overview = Company.observer(configuration, clock).get();
        Function<Board.Card, Row> toRow = card -> Row.of(card, configuration.settings(), overview.roster());
        var rows = new ArrayList<Row>();
        var quota = new ConcurrentSkipListMap<>(overview.quota());
        var unread = new ConcurrentSkipListMap<String, String>();
        if (overview.deserted()) {
            Threads.map(configuration.targets(), target -> {
                        try {
                            var github = connect.apply(target);
                            var found = new Survey(target, github, clock.instant()).rows();
                            github.pacing().quota().ifPresent(left -> quota.put(target.slug(), left));
                            return found;
                        } catch (Unavailable | Refused e) {
                            unread.put(target.slug(), String.valueOf(e.getMessage()));
                            return List.<Row>of();
                        }
                    })
                    .forEach(rows::addAll);
        } else {
            overview.cards().values().stream()
                    .filter(card -> !card.finished())
                    .map(toRow)
                    .forEach(rows::add);
        }
        rows.sort(Comparator.<Row, Boolean>comparing(row -> !row.needsPerson)
                .thenComparing(row -> row.running == null)
                .thenComparing(Row::since)
                .thenComparing(Row::repo)
                .thenComparing(Row::issue));
        var finished = overview.cards().values().stream()
                .filter(Board.Card::finished)
                .sorted(Comparator.comparing(Board.Card::since).reversed())
                .map(toRow)
                .toList();
        var known = new UsageLimitFiles(configuration);
        var limits = Stream.concat(
                        Stream.of(Backend.values()).flatMap(cli -> known.of(cli).stream()),
                        overview.roster().limits().stream())
                .filter(limit -> limit.stands(clock.instant()))
                .toList();
        return new Status(
                clock.instant(),
                overview.daemons(),
                overview.roster().members(),
                rows,
                Spending.of(configuration, overview.roster().spend(configuration, clock)),
                limits,
                quota,
                unread,
                overview.warnings(),
                finished);
    }
}
