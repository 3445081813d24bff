package orchestrator.run;

import static java.util.Objects.requireNonNull;

import java.util.Optional;
import orchestrator.engine.View;
import orchestrator.github.PullRequest;
import orchestrator.state.Change;
import orchestrator.state.HasState;
import orchestrator.state.Key;

/**
 * The last run, if something other than its own work ended it, or it gets a second try. It is carried on before any stage acts on it.
 *
 * @param times how many runs in a row ended so
 * @param run its number, while it is to be carried on; 0 once the issue has moved on without it
 * @param pullHead the pull request's head at the time; empty when there was none
 */
public record CutShort(Cause cause, int times, Seat seat, int run, String pullHead) {
    private static final Key<CutShort> KEY =
            Key.of("run_cut_short", CutShort.class).removable();

    /** What ended it. */
    public enum Cause {
        /** A shutdown or a crash of ours, or a person's stop. */
        STOP("it was stopped from outside"),
        SIGNAL("a signal killed it, as happens when a command uses up the memory"),
        OUTAGE("the model's provider was failing"),
        /** A usage limit, or a CLI that is signed out. */
        LIMIT("the account could not be used for a while"),
        /** It ended by itself, but not as it should have. Its own prompt says how. */
        SECOND_TRY("");

        /** For the agent. */
        final String explanation;

        Cause(String explanation) {
            this.explanation = explanation;
        }

        static Optional<Cause> of(Run run) {
            if (run.outcome().shutdown()) {
                return Optional.of(STOP);
            }
            return switch (run.outcome().ending()) {
                case OUT_OF_QUOTA, SIGNED_OUT -> Optional.of(LIMIT);
                case PROVIDER_FAILED -> Optional.of(OUTAGE);
                case INTERRUPTED -> Optional.of(SIGNAL);
                default -> Optional.of(SIGNAL).filter(any -> run.outcome().signal() != null);
            };
        }
    }

    public CutShort {
        requireNonNull(cause);
        requireNonNull(seat);
        requireNonNull(pullHead);
    }

    public static Optional<CutShort> of(HasState holder) {
        return holder.state().get(KEY);
    }

    /** The record that this run leaves. */
    static CutShort by(Cause cause, Run run, View view) {
        int before = of(view).filter(last -> last.cause == cause)
                .map(CutShort::times)
                .orElse(0);
        return new CutShort(cause, before + 1, run.task().seat(), run.number(), pullHead(view));
    }

    static String pullHead(View view) {
        return view.openPull().map(PullRequest::head).orElse("");
    }

    static Change over() {
        return KEY.clear();
    }

    /** The stage decides what runs next. Its agent is still told what became of the last one. */
    public static Change leftToTheStage() {
        return Change.given(state -> of(state)
                .map(last -> new CutShort(last.cause, last.times, last.seat, 0, last.pullHead).noted())
                .orElse(Change.NONE));
    }

    /** A person has asked for another try, so the count begins again. */
    CutShort forgiven() {
        return new CutShort(cause, 0, seat, run, pullHead);
    }

    Change noted() {
        return KEY.set(this);
    }
}
