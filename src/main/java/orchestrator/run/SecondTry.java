package orchestrator.run;

import java.util.Map;
import java.util.Optional;
import orchestrator.agent.Ending;
import orchestrator.engine.Pass;
import orchestrator.engine.Spool;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.git.GitFailure;
import orchestrator.text.Questions;
import orchestrator.text.Text;

/**
 * The one more turn that a run may get before anyone is told of it. {@link CarryOn} starts it, so it outlasts a crash, and
 * the stage judges the two as one run.
 */
record SecondTry(Run run, Pass pass, View view) {
    /** For a run that no stage needs to look at. */
    Optional<Step> unjudged() {
        if (!allowed()) {
            return Optional.empty();
        }
        if (run.ended(Ending.SESSION_LOST) && run.resumed() != null) {
            return Optional.of(ask(run.launch().again(run, null)).with(Session.dropped(seat())));
        }
        boolean leftACommandRunning =
                run.ended(Ending.UNFINISHED_STEPS) && seat() == Seat.DEVELOPER && !run.committed() && hasSession();
        return leftACommandRunning && run.checkout(view).changes().isEmpty()
                ? Optional.of(ask(run.launch().again(run, new Prompts(view).render("unfinished-steps"))))
                : Optional.empty();
    }

    /** What takes the place of the stage's step, if that is about a slip. */
    Optional<Step> insteadOf(Step judged) {
        // Whoever asks a question has not forgotten to finish.
        boolean asks = seat() != Seat.REVIEWER
                && !run.reported()
                && Questions.endsOnOne(run.outcome().reply());
        if (!run.spoke() || asks || !allowed() || !hasSession()) {
            return Optional.empty();
        }
        var wrong = Text.paragraphs(judged.job(Slip.class).map(Slip::wrong).orElse(""), judged.parks() ? untidy() : "");
        return wrong.isEmpty()
                ? Optional.empty()
                : Optional.of(ask(run.launch()
                        .again(run, new Prompts(view).render("slip", Map.of("wrong", wrong)))
                        .offDailyBudget()));
    }

    /** Uncommitted files stop every stage that builds, each under a park of its own. */
    private String untidy() {
        if (seat() != Seat.DEVELOPER && seat() != Seat.REVIEWER) {
            return "";
        }
        try {
            var changes = run.checkout(view).changes();
            return changes.isEmpty()
                    ? ""
                    : new Prompts(view)
                            .render(
                                    seat() == Seat.DEVELOPER ? "parts/uncommitted" : "parts/left-by-reviewer",
                                    Map.of("files", view.quoting().paths(changes)));
        } catch (GitFailure unreadable) {
            return "";
        }
    }

    private boolean allowed() {
        return !run.launch().secondTry()
                && view.issue().open()
                && (!run.label().published() || view.openPull().isPresent());
    }

    private boolean hasSession() {
        return seat().session(view)
                .filter(id -> id.equals(run.outcome().session()) || id.equals(run.resumed()))
                .isPresent();
    }

    private Seat seat() {
        return run.task().seat();
    }

    private Step ask(Launch again) {
        pass.project().spool().put(pass.number(), Spool.Item.CUT_SHORT, run.followedBy(again));
        return Step.of(CutShort.by(CutShort.Cause.SECOND_TRY, run, view).noted())
                .continueNow();
    }
}
