package orchestrator.sizegate;

import java.io.UncheckedIOException;
import java.util.Optional;
import java.util.function.Function;
import orchestrator.config.Setting;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.git.GitFailure;
import orchestrator.process.Unavailable;
import orchestrator.publish.Candidate;
import orchestrator.publish.MoveCheckout;
import orchestrator.state.Change;
import orchestrator.state.Label;
import orchestrator.state.Park;
import orchestrator.text.Text;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One try at counting a candidate. One that fails records its commits and ceiling, so that the next is of the same. */
record Count(View view, Candidate candidate) {
    private static final Logger LOG = LoggerFactory.getLogger(Count.class);
    private static final int MISSES_BEFORE_PARK = 3;

    Step take(Function<Measurement, Step> counted) {
        var git = view.git();
        var recordedBase = GateState.of(view)
                .measurement()
                .filter(earlier -> triedBefore())
                .map(Measurement::baseSha);
        String base;
        try {
            base = recordedBase.filter(git.history()::has).orElseGet(() -> recordedBase.orElse(git.base()));
        } catch (GitFailure e) {
            return failed(
                    recordedBase.isEmpty() ? CountFailure.BASE_UNREADABLE : CountFailure.BASE_ABSENT,
                    recordedBase,
                    e.getMessage());
        }
        if (!git.history().has(base)) {
            return failed(CountFailure.BASE_ABSENT, recordedBase, "a fetch did not bring " + base);
        }
        return Step.of(GateState.missed(false)).then(countAgainst(base, counted));
    }

    private Step countAgainst(String base, Function<Measurement, Step> counted) {
        var changes = view.git().changes(base, candidate.commit());
        int additions;
        try {
            var concealment = changes.concealment();
            if (concealment.isPresent()) {
                return failed(CountFailure.DIFF_UNPINNABLE, Optional.of(base), concealment.get());
            }
            additions = changes.addedLines();
        } catch (Unavailable | UncheckedIOException e) {
            return failed(CountFailure.DIFF_FAILED, Optional.of(base), e.getMessage());
        }
        return counted.apply(new Measurement(candidate.commit(), base, ceiling(), additions));
    }

    private boolean triedBefore() {
        return GateState.of(view).isAbout(candidate.commit());
    }

    private int ceiling() {
        return GateState.of(view)
                .ceiling()
                .filter(recorded -> triedBefore())
                .orElse(view.setting(Setting.MAX_ADDED_LINES));
    }

    /** A base that can't be had is tried a few times before a person hears of it, and each cause is told once. */
    private Step failed(CountFailure step, Optional<String> base, @Nullable String cause) {
        var why = view.quoting().secrets().redact(String.valueOf(cause));
        var recorded = Change.all(
                new SizeGate(view)
                        .begunFor(candidate.commit())
                        .and(GateState.keeping(candidate.bookkeeping()))
                        .onlyIf(!triedBefore()),
                base.map(known -> GateState.measured(new Measurement(candidate.commit(), known, ceiling(), null)))
                        .orElse(Change.NONE));
        var kept = Step.of(recorded)
                .then(
                        candidate.checkout().equals(candidate.commit())
                                ? Step.none()
                                : Step.of(new MoveCheckout(candidate.checkout(), candidate.commit())))
                .emit(new SizeGate(view.with(recorded))
                        .failure(
                                GateEvents.name(step),
                                Text.head(why.lines().findFirst().orElse(""), 200)));
        var gate = GateState.of(view.with(recorded));
        boolean parked = triedBefore() && view.parked(Park.LATE_MEASUREMENT_FAILED);
        if (parked && gate.countFailure().equals(Optional.of(step))) {
            return kept;
        }
        if ((step == CountFailure.BASE_UNREADABLE || step == CountFailure.BASE_ABSENT)
                && !parked
                && gate.misses() <= MISSES_BEFORE_PARK) {
            kept = kept.with(GateState.missed(true));
            if (gate.misses() < MISSES_BEFORE_PARK && gate.countFailure().isEmpty()) {
                LOG.warn("{}: its change is not measured yet: {}", view, why);
                return kept.retryLater();
            }
        }
        var notice = "I could not count the lines that %s adds, so I have not pushed it: %s (`%s`).\n\n%s"
                .formatted(
                        candidate.commit(),
                        explanation(step),
                        GateEvents.name(step),
                        view.quoting().output(why));
        return kept.with(GateState.failedAt(step))
                .then(
                        view.wears(Label.IMPLEMENTING)
                                ? Step.park(
                                        Park.LATE_MEASUREMENT_FAILED,
                                        notice,
                                        "Mend that and reply `/orchestrator continue`, or reply with guidance for the developer.")
                                : Step.park(Park.LATE_MEASUREMENT_FAILED, notice));
    }

    private static String explanation(CountFailure step) {
        return switch (step) {
            case BASE_UNREADABLE -> "the base branch cannot be fetched";
            case BASE_ABSENT -> "the base that it is measured against is not on this host";
            case DIFF_UNPINNABLE -> "something in the clone is set to hide lines from git, and must be removed";
            default -> "git cannot compare it with the base";
        };
    }
}
