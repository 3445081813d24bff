package orchestrator.workflow;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import orchestrator.agent.Descriptor;
import orchestrator.config.Setting;
import orchestrator.event.Cost;
import orchestrator.event.Usage;
import orchestrator.state.Keys;
import orchestrator.state.PinnedState;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Adds up what an issue's runs used, each run once. */
public record Meter(Pass pass) {
    private static final Logger LOG = LoggerFactory.getLogger(Meter.class);
    private static final int KEPT_SESSIONS = 6;

    public static String dollars(double amount) {
        return String.format(Locale.ROOT, "$%.2f", amount);
    }

    /** Sums of fractions of a cent are not exact. */
    static boolean reaches(double spent, double cap) {
        return spent >= cap - 1e-9;
    }

    /** Empty when some run's cost is unknown. */
    public Optional<Double> cost() {
        return cost(pass.state());
    }

    static Optional<Double> cost(PinnedState state) {
        return has(state, Cost.Source.UNKNOWN_PRICE)
                ? Optional.empty()
                : Optional.of(state.get(Keys.COST).orElse(0.0));
    }

    /** The closing line of an issue that had runs. */
    public Optional<String> receipt() {
        var state = pass.state();
        var cost = cost().map(usd -> dollars(usd) + (has(state, Cost.Source.ESTIMATED) ? " (est.)" : ""))
                .orElse("unknown");
        return state.get(Keys.RUNS_FINISHED)
                .filter(runs -> runs > 0)
                .map(runs -> String.format(
                        Locale.ROOT,
                        ":receipt: this issue: %d agent runs · %,d tokens · %s",
                        runs,
                        state.mark(Keys.TOKENS),
                        cost));
    }

    void add(Run run) {
        var state = pass.state();
        var usage = ownUsage(run);
        var cost = pass.project().services().prices().of(usage);
        state.increment(Keys.RUNS_FINISHED);
        state.set(Keys.TOKENS, state.mark(Keys.TOKENS) + usage.sum(Usage.Part::tokens));
        if (cost.usd() != null) {
            state.set(Keys.COST, Math.round((state.get(Keys.COST).orElse(0.0) + cost.usd()) * 1e9) / 1e9);
        } else if (cost.source() == Cost.Source.UNKNOWN_PRICE
                && Stream.of(Setting.MAX_COST_PER_ISSUE_USD, Setting.MAX_COST_PER_DAY_USD)
                        .anyMatch(cap -> pass.setting(cap).isPresent())) {
            LOG.warn(
                    "{}: no price is known for `{}`, so its run counts toward no spending cap",
                    pass,
                    run.spec().text());
        }
        state.set(
                Keys.COST_SOURCES,
                Stream.concat(
                                state.list(Keys.COST_SOURCES).stream(),
                                Stream.of(cost.source().wireName()))
                        .distinct()
                        .sorted()
                        .toList());
        remember(run, cost);
    }

    /** Claude's cost and codex's tokens cover the whole session, so what it had used before is taken off. */
    Usage ownUsage(Run run) {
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
                ? new Usage(usage.parts(), usage.turns(), Math.round(Math.max(0, reported - old.cost()) * 1e9) / 1e9)
                : usage;
    }

    private void remember(Run run, Cost cost) {
        var usage = run.outcome().usage();
        var session = run.outcome().session();
        if (session != null
                && run.task().seat() != Seat.REVIEWER
                && !usage.parts().isEmpty()) {
            double total = requireNonNullElse(
                    usage.reportedCost(),
                    totals(session).map(Keys.SessionTotals::cost).orElse(0.0) + requireNonNullElse(cost.usd(), 0.0));
            var latest = new Keys.SessionTotals(
                    session,
                    usage.sum(Usage.Part::input),
                    usage.sum(Usage.Part::cached),
                    usage.sum(Usage.Part::output),
                    total);
            var others =
                    pass.state().list(Keys.SESSION_TOTALS).stream().filter(totals -> !session.equals(totals.session()));
            pass.state()
                    .set(
                            Keys.SESSION_TOTALS,
                            Stream.concat(Stream.of(latest), others)
                                    .limit(KEPT_SESSIONS)
                                    .toList());
        }
    }

    private Optional<Keys.SessionTotals> totals(@Nullable String session) {
        return pass.state().list(Keys.SESSION_TOTALS).stream()
                .filter(totals -> session != null && session.equals(totals.session()))
                .findFirst();
    }

    private static boolean has(PinnedState state, Cost.Source source) {
        return state.list(Keys.COST_SOURCES).contains(source.wireName());
    }
}
