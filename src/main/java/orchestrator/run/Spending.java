package orchestrator.run;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import orchestrator.agent.Descriptor;
import orchestrator.analytics.Dollars;
import orchestrator.config.Setting;
import orchestrator.engine.View;
import orchestrator.event.Cost;
import orchestrator.event.Usage;
import orchestrator.state.Change;
import orchestrator.state.HasState;
import orchestrator.state.Key;
import orchestrator.state.PinnedState;
import org.jspecify.annotations.Nullable;

/**
 * What an issue's finished runs have used.
 *
 * @param usd the cost that is known
 * @param sources where the runs' costs came from
 * @param granted the dollars that a command has allowed in place of the setting
 */
public record Spending(
        int runs, long tokens, double usd, List<String> sources, double granted, List<SessionTotals> sessions) {
    private static final Key<Integer> RUNS = Key.of("issue_agent_runs", Integer.class);
    private static final Key<Long> TOKENS = Key.of("issue_total_tokens", Long.class);
    private static final Key<Double> USD = Key.of("issue_total_cost_usd", Double.class);
    private static final Key<List<String>> SOURCES = Key.list("issue_cost_sources", String.class);
    private static final Key<Double> GRANTED = Key.of("cost_allowance_usd", Double.class);
    private static final Key<List<SessionTotals>> SESSIONS = Key.list("agent_session_totals", SessionTotals.class);
    private static final int KEPT_SESSIONS = 6;

    /** What a session's CLI last reported of figures that it adds up over resumes. */
    public record SessionTotals(String session, long input, long cached, long output, double cost) {}

    public static Spending of(HasState holder) {
        var state = holder.state();
        return new Spending(
                state.count(RUNS),
                state.mark(TOKENS),
                state.get(USD).orElse(0.0),
                state.list(SOURCES),
                state.get(GRANTED).orElse(0.0),
                state.list(SESSIONS));
    }

    /** Empty when some run's cost is unknown. */
    public Optional<Double> cost() {
        return Optional.of(usd).filter(known -> !has(Cost.Source.UNKNOWN_PRICE));
    }

    /** The dollars that the issue may cost, once it has cost that much. */
    public Optional<Double> reachedCap(View view) {
        return view.setting(Setting.MAX_COST_PER_ISSUE_USD)
                .map(cap -> Math.max(cap.doubleValue(), granted))
                .filter(allowed -> Dollars.reach(usd, allowed));
    }

    /** Whether a model had no price, so that the cost is a guess. */
    public boolean guessed() {
        return has(Cost.Source.GUESSED);
    }

    /** The known cost, and how sure that is. */
    public String shown() {
        return Dollars.shown(usd)
                + (guessed()
                        ? " (a guess: a model has no known price, so its vendor's dearest is used)"
                        : has(Cost.Source.ESTIMATED) ? " (est.)" : "");
    }

    /** The closing line of an issue that had runs. */
    public Optional<String> receipt() {

        return Optional.of(String.format(
                        Locale.ROOT,
                        ":receipt: this issue: %d agent runs · %,d tokens · %s",
                        runs,
                        tokens,
                        cost().map(known -> shown()).orElse("unknown")))
                .filter(line -> runs > 0);
    }

    public static Change allowing(double dollars) {
        return GRANTED.set(dollars);
    }

    public static Change keptFrom(PinnedState earlier) {
        return Change.copy(earlier, RUNS, TOKENS, USD, SOURCES, GRANTED);
    }

    Change plus(Run run, Cost cost) {
        return Change.all(
                RUNS.set(runs + 1),
                TOKENS.set(tokens + usageOf(run).sum(Usage.Part::tokens)),
                cost.usd() == null ? Change.NONE : USD.set(Dollars.rounded(usd + cost.usd())),
                SOURCES.set(
                        Stream.concat(sources.stream(), Stream.of(cost.source().wireName()))
                                .distinct()
                                .sorted()
                                .toList()),
                remembering(run, cost));
    }

    /** Claude's cost and codex's tokens cover the whole session, so what it had used before is taken off. */
    Usage usageOf(Run run) {
        var usage = run.outcome().usage();
        var before = totals(run.resumed());
        if (before.isEmpty()) {
            return usage;
        }
        var old = before.get();
        if (Descriptor.of(run.spec()).has(Descriptor.Quirk.COUNTS_WHOLE_SESSION)
                && usage.sum(Usage.Part::input) > old.input()) {
            var total = usage.parts().get(0);
            var own = new Usage.Part(
                    total.model(),
                    total.input() - old.input(),
                    Math.max(0, total.output() - old.output()),
                    Math.max(0, total.cached() - old.cached()),
                    0,
                    0,
                    0);
            return new Usage(List.of(own), usage.turns(), null);
        }
        var reported = usage.reportedCost();
        // A figure that did not grow although tokens were used is no running total.
        return reported != null && (reported > old.cost() || usage.parts().isEmpty())
                ? new Usage(usage.parts(), usage.turns(), Dollars.rounded(Math.max(0, reported - old.cost())))
                : usage;
    }

    private Change remembering(Run run, Cost cost) {
        var usage = run.outcome().usage();
        var session = run.outcome().session();
        if (session == null || usage.parts().isEmpty()) {

            return Change.NONE;
        }
        double total = requireNonNullElse(
                usage.reportedCost(),
                totals(session).map(SessionTotals::cost).orElse(0.0) + requireNonNullElse(cost.usd(), 0.0));
        var latest = new SessionTotals(
                session,
                usage.sum(Usage.Part::input),
                usage.sum(Usage.Part::cached),
                usage.sum(Usage.Part::output),
                total);
        return SESSIONS.set(Stream.concat(
                        Stream.of(latest), sessions.stream().filter(totals -> !session.equals(totals.session())))
                .limit(KEPT_SESSIONS)
                .toList());
    }

    private Optional<SessionTotals> totals(@Nullable String session) {
        return sessions.stream()
                .filter(totals -> session != null && session.equals(totals.session()))
                .findFirst();
    }

    private boolean has(Cost.Source source) {
        return sources.contains(source.wireName());
    }
}
