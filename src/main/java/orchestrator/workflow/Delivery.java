package orchestrator.workflow;

import java.util.Optional;
import java.util.function.Supplier;
import orchestrator.agent.Ending;
import orchestrator.state.Keys;
import orchestrator.state.Park;
import orchestrator.state.PinnedState;
import orchestrator.state.Shapes;
import orchestrator.text.Text;
import orchestrator.workflow.late.SizeGate;
import orchestrator.workflow.reply.OneLiners;
import orchestrator.workflow.reply.ReportReply;

/** Takes a developer's work onto an open pull request: the same road for fixes, edits and replies in every stage. */
public record Delivery(Pass pass, Route route) {
    /** Where a stage goes once the work is there. */
    public interface Route {
        /** What the stage owes the state for a pushed commit. */
        default void count(PinnedState state) {}

        /** What follows, once the commit, if there was one, and its report are on the pull request. */
        Step onward(boolean pushed);

        /** What follows an ACK; empty where the stage takes none, so that it parks as a question. */
        Optional<Step> acknowledged(String reason);

        /** Whether a commit that an earlier run left behind may go out with no report. */
        boolean pushesStranded();

        /** Whether the run's own commit may too. No reviewer runs until it has one. */
        default boolean pushesUnreported() {
            return false;
        }

        /** Whether the label moves without waiting for the report. Validating lets no reviewer run ahead of it. */
        default boolean movesBeforeReport() {
            return false;
        }
    }

    /** Judges a finished run. */
    public Step after(Run run) {
        var state = pass.state();
        var developer = pass.developer();
        var reply = ReportReply.of(run.outcome());
        boolean unpushed = unpushed();
        if (run.committed() && unpushed) {
            pass.reports().oweForNewWork();
        }
        if (!run.ended(Ending.FINISHED)) {
            state.set(Keys.BEFORE_FIX, run.headBefore());
            return run.committed() && !run.ended(Ending.OUT_OF_QUOTA, Ending.TIMED_OUT, Ending.UNFINISHED_STEPS)
                    ? unreported(run.trouble(pass))
                    : developer.parkOn(run);
        }
        if (run.committed() || !(reply instanceof ReportReply.None)) {
            return developer
                    .parkIfUntidy(Park.UNTIDY_RUN)
                    .or(() -> new SizeGate(pass).refuseIfBypassed(run))
                    .or(this::parkIfOvertaken)
                    .or(() -> route.pushesUnreported() && reply instanceof ReportReply.None
                            ? Optional.empty()
                            : pass.reports().save(reply, run).map(this::unreported))
                    .orElseGet(() -> publish(run.builtOn()));
        }
        if (unpushed
                && route.pushesStranded()
                && pass.checkouts().open().changes().isEmpty()) {
            return publish(run.builtOn());
        }
        if (unpushed && pass.reports().saved().isEmpty()) {
            pass.reports().oweForNewWork();
        }
        return OneLiners.ack(run.outcome()).flatMap(route::acknowledged).orElseGet(() -> developer.parkOn(run));
    }

    /** The same for a run that was shown an edit. If it parks, the reply carries on with that edit. */
    public Step afterEdit(Run run) {
        var step = after(run);
        pass.state()
                .put(
                        Keys.DRIFT_OPEN,
                        Optional.of(true).filter(open -> pass.state().parked()));
        return step;
    }

    /** With no reply, a timeout's park lifts by itself once the checkout is clean, and level or only ahead. */
    public Step afterTimeout(Supplier<Step> goOn) {
        var state = pass.state();
        if (!state.parked(Park.AGENT_TIMEOUT)) {
            return Step.none();
        }
        var position = pass.checkouts().position();
        var worktree = pass.checkouts().open();
        boolean earlierRunsWork = position == Checkouts.Position.AHEAD
                && state.is(Keys.DRIFT_OPEN)
                && state.holds(Keys.BEFORE_FIX, worktree.head());
        if (position == Checkouts.Position.BEHIND
                || position == Checkouts.Position.DIVERGED
                || earlierRunsWork
                || !worktree.changes().isEmpty()) {
            return Step.none().retryLater();
        }
        return pass.parks().retry(() -> {
            state.clear(Keys.DRIFT_OPEN);
            if (position == Checkouts.Position.AHEAD) {
                return publishLeftover();
            }
            state.clear(Keys.BEFORE_FIX, Keys.ROUND_ALREADY_RESET);
            return goOn.get();
        });
    }

    /** Pushes what the checkout has and the pull request lacks, posts the saved report, and goes onward. */
    public Step publish(String builtOn) {
        if (!unpushed()) {
            var head = pass.pull().head();
            // A report of an older head says nothing of what someone pushed since.
            return pass.checkouts().position() == Checkouts.Position.LEVEL
                            && pass.reports().describes(head)
                    ? reportAndGoOn(head, false)
                    : route.onward(false);
        }
        var head = pass.checkouts().open().head();
        if (pass.reports().saved().isEmpty()) {
            pass.reports().oweForNewWork();
        }
        pass.state()
                .put(
                        Keys.BUILT_ON,
                        Optional.of(builtOn)
                                .filter(Shapes::isCommit)
                                .filter(remote -> !pass.history().contains(head, remote)));
        var candidate = Candidate.of(head, builtOn).owing(state -> {
            state.clear(Keys.BEFORE_FIX, Keys.BEFORE_IMPLEMENTING, Keys.BUILT_ON);
            route.count(state);
        });
        return pass.publisher().publish(candidate, reportAndGoOn(head, true));
    }

    /** The same for work that an earlier pass could not push. */
    public Step publishLeftover() {
        return publish(pass.state().get(Keys.BUILT_ON).orElse(""));
    }

    public boolean unpushed() {
        var position = pass.checkouts().position();
        return position == Checkouts.Position.AHEAD || position == Checkouts.Position.DIVERGED;
    }

    public Step unreported(String why) {
        return pass.reports()
                .parkUndeliverable(Text.paragraphs(
                        why, "Nothing was pushed; #" + pass.pull().number() + " stays as it was."));
    }

    private Step reportAndGoOn(String head, boolean pushed) {
        var report = pass.reports().publish(head);
        var onward = route.onward(pushed);
        return route.movesBeforeReport() ? onward.then(report) : report.then(onward);
    }

    private Optional<Step> parkIfOvertaken() {
        return pass.checkouts().position() == Checkouts.Position.BEHIND
                ? Optional.of(unreported(
                        "Someone pushed %s while the developer was working, so its report is not about the pull request's head."
                                .formatted(pass.pull().head())))
                : Optional.empty();
    }
}
