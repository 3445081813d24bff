package orchestrator.run;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import orchestrator.agent.Ending;
import orchestrator.agent.Outcome;
import orchestrator.config.AgentSpec;
import orchestrator.engine.View;
import orchestrator.event.Usage;
import orchestrator.git.Checkout;
import orchestrator.reply.ReportReply;
import orchestrator.state.Label;
import orchestrator.text.Text;
import org.jspecify.annotations.Nullable;

/**
 * A run that has ended, with all that its stage needs to judge it, now or after a restart.
 *
 * @param number its place in the ledger
 * @param resumed the session that it resumed
 * @param requirements their hash when it was launched
 * @param builtOn the pull request's head, if the checkout had it when the run began; otherwise empty
 */
public record Run(
        Launch launch,
        Label label,
        int number,
        String fingerprint,
        AgentSpec spec,
        @Nullable String resumed,
        String requirements,
        String headBefore,
        String builtOn,
        String headAfter,
        Outcome outcome)
        implements View.FinishedRun {
    public Task task() {
        return launch.task();
    }

    @Override
    public String refusals() {
        return requireNonNullElse(outcome.refusals(), "");
    }

    public boolean committed() {
        return !headAfter.equals(headBefore);
    }

    boolean usedTokens() {
        return outcome.usage().sum(Usage.Part::tokens) > 0;
    }

    Run endedAs(Outcome end, String head) {
        return new Run(launch, label, number, fingerprint, spec, resumed, requirements, headBefore, builtOn, head, end);
    }

    Run followedBy(Launch next) {
        return new Run(
                next, label, number, fingerprint, spec, resumed, requirements, headBefore, builtOn, headAfter, outcome);
    }

    Checkout checkout(View view) {
        return task() == Task.DECOMPOSE ? view.git().scratch() : view.git().checkout();
    }

    /** Where its checkout stands now. */
    String tip(View view) {
        return Runs.tipOf(checkout(view)).orElse(headBefore);
    }

    boolean leftCheckoutAsItIs(View view) {
        return tip(view).equals(headAfter);
    }

    public boolean ended(Ending... endings) {
        return List.of(endings).contains(outcome.ending());
    }

    /** Whether it finished with something to say. */
    public boolean spoke() {
        return ended(Ending.FINISHED) && !outcome.reply().isBlank();
    }

    /** What it said or, if it gave no reply, what went wrong, for a notice. */
    public String words(View view) {
        return spoke() ? view.quoting().words(outcome.reply()) : trouble(view);
    }

    /** Whether it ended on a report, usable or not. */
    public boolean reported() {
        return !(report() instanceof ReportReply.None);
    }

    public ReportReply report() {
        return ReportReply.of(outcome);
    }

    /** What went wrong with a run that has no reply, for a notice. */
    public String trouble(View view) {
        var who = "The " + task().seat().words() + " (`" + spec.backend() + "`) ";
        var what = switch (outcome.ending()) {
            case TIMED_OUT -> "ran out of time, or went silent for too long, and was stopped.";
            case PROVIDER_FAILED -> "could not reach its model: the provider is overloaded or failing.";
            case SESSION_LOST -> "could not use its session, which is unknown or too long for the model.";
            case UNFINISHED_STEPS ->
                "ended while one of its commands was still running (" + exitCode()
                        + "), so I did not accept its result.";
            case FAILED, INTERRUPTED, OUT_OF_QUOTA, SIGNED_OUT ->
                outcome.signal() == null ? "failed (" + exitCode() + ")." : "was killed by " + outcome.signal() + ".";
            case FINISHED -> "ended without a word (" + exitCode() + ").";
        };
        var quoting = view.quoting();
        return Text.paragraphs(
                who + what,
                outcome.failure().isBlank() ? "" : quoting.words(outcome.failure()),
                outcome.failure().contains(outcome.errors()) ? "" : quoting.output(outcome.errors()));
    }

    private String exitCode() {
        boolean failedQuietly = outcome.exit() == 0 && !ended(Ending.FINISHED);
        return "exit code " + outcome.exit() + (failedQuietly ? ", counted as 1" : "");
    }
}
