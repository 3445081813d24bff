package orchestrator.review;

import java.util.Optional;
import orchestrator.config.Setting;
import orchestrator.engine.Checkouts;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.run.Developer;
import orchestrator.run.Verification;
import orchestrator.state.Change;
import orchestrator.state.Label;
import orchestrator.state.Park;
import orchestrator.text.Text;

/**
 * No reviewer is paid for a head, and nobody is told that it is ready, until VERIFY_COMMANDS have passed on its files.
 * A failure goes to the developer, and to people once the developer can do no more.
 */
public record VerifyGate(View view) {
    /** For failed checks too, which have the same limit. */
    public static final String NO_TRIES_LEFT =
            "The developer has no tries left to fix that (the setting `MAX_CHECK_FIX_ROUNDS` gives their number).";

    /**
     * The step that the head still needs, if any.
     *
     * @param fixRound how the stage begins a round in fixing
     */
    public Optional<Step> pending(Change fixRound) {
        if (view.setting(Setting.VERIFY_COMMANDS).isEmpty()) {
            return Optional.empty();
        }
        var head = view.git().pullHead();
        var run = new VerifyState.Passed(
                head, view.git().history().commit(head).tree(), new EvidenceFile(view).context());
        if (known(run)) {
            return Optional.empty();
        }
        return Optional.of(unfitCheckout(head)
                .map(park -> park.with(PingState.withdrawn()))
                .orElseGet(() -> Verification.of(result -> result instanceof Verification.Result.Failed failed
                        ? failed(head, failed, fixRound)
                        : Step.of(VerifyState.passedAs(run))
                                .then(ShowVerifyResult.passed(view, head))
                                .continueNow())));
    }

    /** New settings call for a new run, except on a head that has already been announced. */
    private boolean known(VerifyState.Passed wanted) {
        var inEvidence = EvidenceState.of(view)
                .current()
                .filter(evidence -> evidence.source() == Evidence.Source.ORCHESTRATOR_EXECUTED
                        && Boolean.TRUE.equals(evidence.passed()))
                .map(evidence -> new VerifyState.Passed(evidence.tested(), evidence.tree(), evidence.context()));
        return VerifyState.of(view)
                .passed()
                .or(() -> inEvidence)
                .filter(run -> run.tree().equals(wanted.tree())
                        && (run.context().equals(wanted.context())
                                || PingState.of(view).standsFor(wanted.commit())))
                .isPresent();
    }

    private Optional<Step> unfitCheckout(String head) {
        var position = view.git().catchUp();
        return new Developer(view)
                .parkIfUntidy(Park.VERIFY_DIRTY)
                .or(() -> position == Checkouts.Position.LEVEL
                        ? Optional.empty()
                        : Optional.of(Step.park(
                                Park.VERIFY_HEAD_CHANGED,
                                "I can't run `VERIFY_COMMANDS` on %s, since the checkout is on %s."
                                        .formatted(head, view.git().open().head()),
                                "Put the checkout back, and reply `/orchestrator continue`.")));
    }

    private Step failed(String head, Verification.Result.Failed failure, Change fixRound) {
        var state = VerifyState.of(view);
        var shown = Step.of(VerifyState.failed(), PingState.withdrawn(), PingState.parkLifted())
                .then(ShowVerifyResult.failed(view, head, failure.notice()));
        if (failure.park() != Park.VERIFY_FAILED && failure.park() != Park.VERIFY_TIMEOUT) {
            // The commands or the host are at fault, and not the change.
            return shown.then(park(head, failure, ""));
        }
        if (state.developerSaw(head)) {
            return shown.then(park(head, failure, "The developer has seen this failure and changed nothing."));
        }
        if (state.rounds() >= view.setting(Setting.MAX_CHECK_FIX_ROUNDS)) {
            return shown.then(park(head, failure, NO_TRIES_LEFT));
        }
        return shown.with(fixRound, FixRound.fixingVerifyCommands())
                .note("A verify command failed, and went to the developer.")
                .moveTo(Label.FIXING)
                .continueNow();
    }

    private Step park(String head, Verification.Result.Failed failure, String why) {
        return Step.park(
                failure.park(),
                Text.paragraphs(
                        ":x: #%d is not verified at %s. %s"
                                .formatted(view.pull().number(), head, why)
                                .strip(),
                        failure.notice()),
                "Reply `/orchestrator continue` to run the commands again, or tell the developer what to do.");
    }
}
