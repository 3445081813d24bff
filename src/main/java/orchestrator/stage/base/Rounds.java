package orchestrator.stage.base;

import java.util.Optional;
import java.util.function.Consumer;
import orchestrator.event.Event;
import orchestrator.state.Key;
import orchestrator.state.Keys;
import orchestrator.state.Label;
import orchestrator.state.Park;
import orchestrator.state.PinnedState;
import orchestrator.text.Text;
import orchestrator.workflow.Candidate;
import orchestrator.workflow.Delivery;
import orchestrator.workflow.Pass;
import orchestrator.workflow.Step;
import orchestrator.workflow.report.RewriteDebts;

/** Publishes what the conflict stage made, and counts the round once it is on the pull request. */
record Rounds(Pass pass) {
    /** The head that a run with a report began from, and the commit that the report is about. */
    static final Key<String> RESUMED_FROM = Key.commit("conflict_resume_from_sha");

    static final Key<String> REPORTED = Key.commit("conflict_resume_to_sha");

    /** Leftover commits that were pushed, or held by the size gate, ahead of the round's own rebase. */
    private static final Key<String> PREAMBLE = Key.commit("conflict_preamble_sha");

    /** How a round ended. */
    enum Outcome {
        BASE_UP_TO_DATE,
        BASE_REBASED_CLEAN,
        AGENT_RESOLVED,
        RECOVERED_PUSH,
        DRIFT_RESOLVED;

        String wireName() {
            return Text.lower(name());
        }
    }

    /** Pushes a rewrite that no report covers yet. The next step finds it {@link #settled}, as after an adjudication. */
    Step publish(Candidate candidate, Outcome outcome) {
        return pass.publisher()
                .publish(
                        candidate.owing(settling(candidate.commit(), outcome)),
                        Step.none().again());
    }

    /** For work that comes with a report. A commit ends the round; a report alone or an ACK leaves the rebase to do. */
    Delivery delivery(Outcome outcome) {
        var head = pass.checkouts().open().head();
        return new Delivery(pass, new Delivery.Route() {
            @Override
            public void count(PinnedState state) {
                settling(head, outcome).accept(state);
            }

            @Override
            public Step onward(boolean pushed) {
                return pushed ? afterPush(head, outcome) : Step.none().goOn(pass);
            }

            @Override
            public Optional<Step> acknowledged(String reason) {
                return Optional.of(Step.none()
                        .sayOnPull(pass.developer().acknowledgement(reason))
                        .goOn(pass));
            }

            @Override
            public boolean pushesStranded() {
                return false;
            }
        });
    }

    /** Notes the report that our push is owed, and counts the round if that push ended one. */
    Optional<Step> settled() {
        var state = pass.state();
        var head = pass.pull().head();
        boolean ends = state.holds(Keys.CONFLICT_SETTLED, head);
        if (!ends && !state.holds(PREAMBLE, head)) {
            return Optional.empty();
        }
        var outcome = state.get(Keys.CONFLICT_OUTCOME).orElse(Outcome.RECOVERED_PUSH.wireName());
        boolean reported = (ends && outcome.equals(Outcome.DRIFT_RESOLVED.wireName()))
                || state.get(Keys.REPORT)
                        .filter(report -> report.sha().equals(head))
                        .isPresent();
        var debts = new RewriteDebts(pass);
        var debt = state.get(Keys.PUSHED_OVER)
                .filter(replaced -> state.holds(Keys.PUSHED, head) && !reported)
                .map(replaced -> debts.owe(replaced, head));
        if (debt.isPresent() && !debts.fit(debt.get())) {
            return Optional.of(pass.parks().park(Park.UNRECORDED_REPORT_DEBT, RewriteDebts.noRoom(head)));
        }
        debt.ifPresent(owed -> owed.accept(state));
        state.clear(PREAMBLE);
        return Optional.of(
                ends
                        ? pass.reports().publish(head).then(handOn(head, outcome))
                        : Step.none().again());
    }

    Step handOn(String head, String outcome) {
        var facts = pass.facts(head);
        var now = pass.now();
        return Step.none()
                .pin(state -> {
                    state.increment(Keys.CONFLICT_ROUND);
                    state.set(Keys.LAST_CONFLICT_RESOLVED_AT, now);
                    state.clear(
                            Keys.CONFLICT_SETTLED,
                            Keys.CONFLICT_OUTCOME,
                            Keys.CONFLICT_FROM,
                            RESUMED_FROM,
                            REPORTED,
                            PREAMBLE);
                    state.unpark();
                    RewriteDebts.reviewAfresh(state);
                })
                .moveTo(Label.VALIDATING)
                .emit(new Event.ConflictRound(
                        new Event.PullFacts(facts.prNumber(), head, 0, facts.retryCount(), facts.conflictRound() + 1),
                        "incremented",
                        outcome));
    }

    private Step afterPush(String commit, Outcome outcome) {
        return endsTheRound(commit, outcome)
                ? handOn(commit, outcome.wireName())
                : Step.none().again();
    }

    private Consumer<PinnedState> settling(String commit, Outcome outcome) {
        boolean ends = endsTheRound(commit, outcome);
        return state -> {
            state.clear(Keys.CONFLICT_FROM, RESUMED_FROM, REPORTED);
            if (ends) {
                state.set(Keys.CONFLICT_SETTLED, commit);
                state.set(Keys.CONFLICT_OUTCOME, outcome.wireName());
            } else {
                state.set(PREAMBLE, commit);
            }
        };
    }

    /** Leftover commits that are still behind the base only come before the rebase that owns the round. */
    private boolean endsTheRound(String commit, Outcome outcome) {
        return outcome != Outcome.RECOVERED_PUSH
                || pass.history().contains(commit, pass.checkouts().base());
    }
}
