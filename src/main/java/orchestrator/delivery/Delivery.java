package orchestrator.delivery;

import java.util.Optional;
import java.util.function.Function;
import orchestrator.agent.Ending;
import orchestrator.conversation.Parks;
import orchestrator.conversation.ReadState;
import orchestrator.engine.Checkouts;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.publish.Candidate;
import orchestrator.publish.WorkState;
import orchestrator.reply.OneLiners;
import orchestrator.review.ReportState;
import orchestrator.review.Reports;
import orchestrator.review.ReviewState;
import orchestrator.run.Developer;
import orchestrator.run.Run;
import orchestrator.run.Slip;
import orchestrator.sizegate.SizeGate;
import orchestrator.state.Change;
import orchestrator.state.Park;
import orchestrator.state.Shapes;
import orchestrator.text.Text;

/** Takes a developer's work onto an open pull request: the same road for fixes, edits and replies in every stage. */
public record Delivery(View view, Route route) {
    /** Where a stage goes once the work is there. */
    public interface Route {
        /** What the stage records for a pushed commit. */
        default Change counted() {
            return Change.NONE;
        }

        /** What follows, once the commit, if there was one, and its report are on the pull request. */
        Step onward(View view, boolean pushed);

        /** What follows an ACK; empty where the stage takes none, so that it parks as a question. */
        Optional<Step> acknowledged(View view, String text);

        /** Whether a commit that an earlier run left behind may go out with no report. */
        default boolean pushesLeftovers() {
            return false;
        }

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
        return after(run, run.builtOn());
    }

    /** The same for a run whose work may replace this head. */
    public Step after(Run run, String builtOn) {
        return view.after(
                ReportState.newWork().onlyIf(run.committed() && unpushed()), next -> on(next).judge(run, builtOn));
    }

    /** The same for a run that was shown an edit. If it parks, the reply carries on with that edit. */
    public Step afterEdit(Run run) {
        return view.after(after(run), next -> Step.of(ReadState.awaitingAnswerToEdit(next.parked())));
    }

    /** With no reply, a timeout's park lifts by itself once the checkout is clean, and level or only ahead. */
    public Step afterTimeout(Function<View, Step> nothingToPush) {
        if (!view.parked(Park.AGENT_TIMEOUT)) {
            return Step.none();
        }
        var position = view.git().position();
        var checkout = view.git().open();
        boolean ahead = position == Checkouts.Position.AHEAD;
        boolean earlierRunsWork = ahead
                && ReadState.of(view).editUnanswered()
                && WorkState.of(view).beforeFix().equals(Optional.of(checkout.head()));
        if ((!ahead && position != Checkouts.Position.LEVEL)
                || earlierRunsWork
                || !checkout.changes().isEmpty()) {
            return Step.none().retryLater();
        }
        var over = ReadState.awaitingAnswerToEdit(false)
                .and(WorkState.fixCutShort(Optional.empty())
                        .and(ReviewState.editAnswered())
                        .onlyIf(!ahead));
        return new Parks(view)
                .retry(lifted ->
                        lifted.after(over, next -> ahead ? on(next).publishLeftovers() : nothingToPush.apply(next)));
    }

    /** Pushes what the checkout has and the pull request lacks, posts the saved report, and goes onward. */
    public Step publish(String builtOn) {
        if (!unpushed()) {
            var head = view.pull().head();
            // A report of an older head says nothing of what someone pushed since.
            return view.git().position() == Checkouts.Position.LEVEL && new Reports(view).describes(head)
                    ? reportAndGoOn(head, false)
                    : route.onward(view, false);
        }
        var head = view.git().open().head();
        var rewriting = WorkState.rewriting(Optional.of(builtOn)
                .filter(Shapes::isCommit)
                .filter(remote -> !view.git().history().contains(head, remote)));
        var candidate = Candidate.of(Candidate.Kind.WORK, head, builtOn).recording(WorkState.pushed(), route.counted());
        return view.after(
                unreportedWork().and(rewriting),
                next -> new SizeGate(next).publish(candidate, on(next).reportAndGoOn(head, true)));
    }

    /** The same for work that an earlier pass could not push. */
    public Step publishLeftovers() {
        return publish(WorkState.of(view).rewrittenFrom().orElse(""));
    }

    public boolean unpushed() {
        return view.git().position().unpushed();
    }

    public Step unreported(String why) {
        return Reports.parkUndeliverable(
                Text.paragraphs(why, "Nothing was pushed; #" + view.pull().number() + " stays as it was."));
    }

    private Step judge(Run run, String builtOn) {
        var developer = new Developer(view);
        if (!run.ended(Ending.FINISHED)) {
            boolean leftWork = run.committed() && !run.ended(Ending.TIMED_OUT, Ending.UNFINISHED_STEPS);
            return (leftWork ? unreported(run.trouble(view)) : developer.parkOn(run))
                    .with(WorkState.fixCutShort(Optional.of(run.headBefore())));
        }
        if (run.committed() || run.reported()) {
            return developer
                    .parkIfUntidy(Park.UNTIDY_RUN)
                    .or(() -> new SizeGate(view).refuseIfBypassed(run, builtOn))
                    .or(this::parkIfOvertaken)
                    .orElseGet(() -> route.pushesUnreported() && !run.reported()
                            ? publish(builtOn).then(Slip.of(Reports.NO_REPORT))
                            : new Reports(view)
                                    .save(run.report(), run)
                                    .then(view, next -> on(next).publish(builtOn), this::unreported));
        }
        if (unpushed() && route.pushesLeftovers() && view.git().open().changes().isEmpty()) {
            return publish(builtOn);
        }
        return view.after(
                unreportedWork().onlyIf(unpushed()),
                next -> OneLiners.ack(run.outcome())
                        .flatMap(reason -> route.acknowledged(next, developer.acknowledgement(run)))
                        .orElseGet(() -> developer.parkOn(run)));
    }

    private Change unreportedWork() {
        return ReportState.newWork().onlyIf(ReportState.of(view).saved().isEmpty());
    }

    private Step reportAndGoOn(String head, boolean pushed) {
        var report = new Reports(view).publish(head);
        var onward = route.onward(view, pushed);
        return route.movesBeforeReport() ? onward.then(report) : report.then(onward);
    }

    private Optional<Step> parkIfOvertaken() {
        return view.git().position() == Checkouts.Position.BEHIND
                ? Optional.of(unreported(
                        "Someone pushed %s while the developer was working, so its report is not about the pull request's head."
                                .formatted(view.pull().head())))
                : Optional.empty();
    }

    private Delivery on(View next) {
        return new Delivery(next, route);
    }
}
