package orchestrator.dashboard.data;

import java.util.Collection;
import orchestrator.event.Cost;

/** Some runs, added up. */
public final class RunTally {
    private static final String GUESSED = Cost.Source.GUESSED.wireName();

    public long runs;
    public long failures;
    public long timeouts;
    public long input;
    public long output;
    public long cacheRead;
    public long cacheWrite;
    public double reportedUsd;
    public double estimatedUsd;

    /** The part of the estimate that is for models with no price. */
    public double guessedUsd;

    /** The part of the cost that goes with cached tokens, by their share of each run's tokens. */
    public double cacheUsd;

    public double seconds;
    public int rounds;
    public int retries;
    public long reportedRuns;
    public long estimatedRuns;

    /** Runs that used tokens which have no price. */
    public long unpricedRuns;

    private long pricedTokens;

    public static RunTally of(Collection<Fact> runs) {
        var tally = new RunTally();
        runs.forEach(tally::add);
        return tally;
    }

    void add(Fact run) {
        var traits = run.traits();
        var spend = run.spend();
        runs++;
        failures += traits.exit() == Fact.Exit.CLEAN ? 0 : 1;
        timeouts += traits.exit() == Fact.Exit.TIMED_OUT ? 1 : 0;
        input += spend.input();
        output += spend.output();
        cacheRead += spend.cacheRead();
        cacheWrite += spend.cacheWrite();
        seconds += spend.seconds();
        rounds = Math.max(rounds, traits.round());
        retries = Math.max(retries, traits.retries());
        if (Double.isNaN(spend.usd())) {
            unpricedRuns += spend.tokens() > 0 ? 1 : 0;
            return;
        }
        pricedTokens += spend.tokens();
        cacheUsd += spend.usd() * (spend.cacheRead() + spend.cacheWrite()) / Math.max(1, spend.tokens());
        if (traits.costSource().equals("reported")) {
            reportedUsd += spend.usd();
            reportedRuns++;
        } else {
            estimatedUsd += spend.usd();
            guessedUsd += traits.costSource().equals(GUESSED) ? spend.usd() : 0;
            estimatedRuns++;
        }
    }

    public double usd() {
        return reportedUsd + estimatedUsd;
    }

    /** NaN, like every ratio here, when there is nothing to go by. */
    public double knownUsd() {
        return reportedRuns + estimatedRuns == 0 && runs > 0 ? Double.NaN : usd();
    }

    public long tokens() {
        return input + output + cacheRead + cacheWrite;
    }

    public double usdPerRun() {
        return usd() / (reportedRuns + estimatedRuns);
    }

    public double usdPerMillionTokens() {
        return usd() * 1e6 / pricedTokens;
    }

    public double cacheHit() {
        return (double) cacheRead / (cacheRead + input);
    }

    public double failureRate() {
        return (double) failures / runs;
    }
}
