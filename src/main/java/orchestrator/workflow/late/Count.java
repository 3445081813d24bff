package orchestrator.workflow.late;

import java.io.UncheckedIOException;
import java.util.Optional;
import java.util.function.Function;
import orchestrator.config.Setting;
import orchestrator.git.Changes;
import orchestrator.git.GitFailure;
import orchestrator.process.Unavailable;
import orchestrator.state.Label;
import orchestrator.state.Park;
import orchestrator.state.late.Late;
import orchestrator.text.Text;
import orchestrator.workflow.Candidate;
import orchestrator.workflow.Pass;
import orchestrator.workflow.Step;
import orchestrator.workflow.effect.MoveCheckout;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One try at counting a candidate. One that fails freezes its commits and ceiling, so that the next is of the same. */
record Count(Pass pass, Candidate candidate) {
    private static final Logger LOG = LoggerFactory.getLogger(Count.class);
    private static final int MISSES_BEFORE_PARK = 3;

    Step take(Function<Late.Frozen, Step> counted) {
        var state = pass.state();
        var frozenBase = state.get(Late.FROZEN).filter(frozen -> retried()).map(Late.Frozen::baseSha);
        String base;
        try {
            base = frozenBase.filter(pass.history()::has).orElseGet(() -> {
                var tip = pass.checkouts().base();
                return frozenBase.orElse(tip);
            });
        } catch (GitFailure e) {
            return stumbled(
                    frozenBase.isEmpty() ? Late.Stumble.BASE_UNREADABLE : Late.Stumble.BASE_ABSENT,
                    frozenBase,
                    e.getMessage());
        }
        if (!pass.history().has(base)) {
            return stumbled(Late.Stumble.BASE_ABSENT, frozenBase, "a fetch did not bring " + base);
        }
        state.clear(Late.MISSES);
        var changes = new Changes(pass.project().git(), base, candidate.commit());
        int additions;
        try {
            var concealment = changes.concealment();
            if (concealment.isPresent()) {
                return stumbled(Late.Stumble.DIFF_UNPINNABLE, Optional.of(base), concealment.get());
            }
            additions = changes.addedLines();
        } catch (Unavailable | UncheckedIOException e) {
            return stumbled(Late.Stumble.DIFF_FAILED, Optional.of(base), e.getMessage());
        }
        return counted.apply(new Late.Frozen(candidate.commit(), base, ceiling(), additions));
    }

    private boolean retried() {
        return new SizeGate(pass).frozen(candidate.commit());
    }

    private int ceiling() {
        return retried() ? pass.state().count(Late.THRESHOLD) : pass.setting(Setting.MAX_ADDED_LINES);
    }

    /** A base that can't be had is tried a few times before a person hears of it, and each cause is told once. */
    private Step stumbled(Late.Stumble step, Optional<String> base, @Nullable String cause) {
        var state = pass.state();
        var gate = new SizeGate(pass);
        boolean parked = retried() && state.parked(Park.LATE_MEASUREMENT_FAILED);
        if (!retried()) {
            gate.freeze(candidate.commit());
            Spends.keep(state, candidate.bookkeeping());
        }
        base.ifPresent(known -> state.set(Late.FROZEN, new Late.Frozen(candidate.commit(), known, ceiling(), null)));
        var why = pass.quoting().secrets().redact(String.valueOf(cause));
        var kept = (candidate.checkout().equals(candidate.commit())
                        ? Step.none()
                        : Step.none().then(new MoveCheckout(candidate.checkout(), candidate.commit())))
                .emit(gate.failure(
                        LateEvents.name(step), Text.head(why.lines().findFirst().orElse(""), 200)));
        if (parked && state.holds(Late.STUMBLE, step)) {
            return kept;
        }
        boolean transport = step == Late.Stumble.BASE_UNREADABLE || step == Late.Stumble.BASE_ABSENT;
        if (transport && !parked && state.count(Late.MISSES) <= MISSES_BEFORE_PARK) {
            state.increment(Late.MISSES);
            if (state.count(Late.MISSES) <= MISSES_BEFORE_PARK && !state.has(Late.STUMBLE)) {
                LOG.warn("{}: its change is not measured yet: {}", pass, why);
                return kept.retryLater();
            }
        }
        state.set(Late.STUMBLE, step);
        var notice = "I could not measure %s, so I have not pushed it: %s (`%s`).\n\n%s"
                .formatted(
                        candidate.commit(),
                        explanation(step),
                        LateEvents.name(step),
                        pass.quoting().output(why));
        return kept.then(
                pass.wears(Label.IMPLEMENTING)
                        ? pass.parks()
                                .park(
                                        Park.LATE_MEASUREMENT_FAILED,
                                        notice,
                                        "Mend that and reply `/orchestrator continue`, or reply with guidance for the developer.")
                        : pass.parks().park(Park.LATE_MEASUREMENT_FAILED, notice));
    }

    private static String explanation(Late.Stumble step) {
        return switch (step) {
            case BASE_UNREADABLE -> "the base branch cannot be fetched";
            case BASE_ABSENT -> "the base that it is measured against is not on this host";
            case DIFF_UNPINNABLE -> "something in the clone is set to hide lines from git, and must be removed";
            default -> "git cannot compare it with the base";
        };
    }
}
