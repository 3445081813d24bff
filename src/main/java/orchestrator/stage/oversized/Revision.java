package orchestrator.stage.oversized;

import java.util.Map;
import java.util.Optional;
import orchestrator.config.Setting;
import orchestrator.conversation.Conversation;
import orchestrator.conversation.Input;
import orchestrator.conversation.ReadState;
import orchestrator.engine.Journal;
import orchestrator.engine.Parking;
import orchestrator.engine.PostComment;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.event.LateEvent;
import orchestrator.git.GitFailure;
import orchestrator.reply.OneLiners;
import orchestrator.review.ConflictState;
import orchestrator.review.DocsState;
import orchestrator.review.FixRound;
import orchestrator.review.ReportState;
import orchestrator.review.Reports;
import orchestrator.review.ReviewState;
import orchestrator.run.Developer;
import orchestrator.run.Run;
import orchestrator.run.Task;
import orchestrator.sizegate.Cycle;
import orchestrator.sizegate.CyclePhase;
import orchestrator.sizegate.GateEvents;
import orchestrator.sizegate.GateState;
import orchestrator.sizegate.HoldPull;
import orchestrator.sizegate.Measurement;
import orchestrator.sizegate.Publication;
import orchestrator.sizegate.SizeGate;
import orchestrator.state.Change;
import orchestrator.state.Label;
import orchestrator.state.Markers;
import orchestrator.state.Park;
import orchestrator.text.Text;

/** A person's guidance sends a held candidate back to its developer, and whatever comes of it is measured again. */
record Revision(View view) {
    Step start(Input input) {
        view.git().restoreOn(candidate());
        var moved = GateState.of(view)
                .publication()
                .filter(over -> view.pull(over.publishedPrNumber()).open()
                        && !view.pull(over.publishedPrNumber()).head().equals(over.publishedSha()))
                .map(over ->
                        "Someone has pushed %s to the pull request meanwhile. Your branch must end up containing that commit."
                                .formatted(view.git().pullHead()));
        return Journal.progress(
                        view,
                        "The developer was asked to rework the oversized change.",
                        PostComment.once(
                                view,
                                view.number(),
                                ":pencil2: Asking the developer to revise %s on your guidance.".formatted(candidate()),
                                Markers.receipt("revise " + input.quoted().upTo())))
                .then(new Developer(view)
                        .resume(
                                Task.REVISE,
                                "revise",
                                Map.of(
                                        "guidance",
                                        Text.blockquote(input.text()),
                                        "moved",
                                        moved.orElse(""),
                                        "ceiling",
                                        view.setting(Setting.MAX_ADDED_LINES)),
                                input.quoted().commentsOnly()));
    }

    Step after(Run run) {
        boolean acknowledged = OneLiners.ack(run.outcome()).isPresent();
        var reported = run.reported() && new Reports(view).save(run.report(), run) instanceof Reports.Saving.Saved saved
                ? saved.change().and(ReadState.seen(run.requirements()))
                : ReportState.draftAnswers(run.requirements()).onlyIf(acknowledged);
        return Step.of(
                        new SizeGate(view)
                                .baselineRenewed()
                                .onlyIf(!new Conversation(view).requirements().editedSince(run.requirements())),
                        ReportState.newWork().onlyIf(run.committed()),
                        reported)
                .then(new Developer(view)
                        .parkIfUntidy(Park.LATE_REVISION_DIRTY)
                        .orElseGet(() -> run.headAfter().equals(candidate()) && !acknowledged
                                ? Step.park(
                                        Park.LATE_REVISION_UNANSWERED,
                                        "The developer left the oversized commit as it was:\n\n" + run.words(view),
                                        "Reply with more guidance, or reply `/orchestrator continue` to have the planner look at that commit as it is.")
                                : measure()));
    }

    /** A bare continue vouches for whatever the checkout now has. */
    Step acceptCheckout(Input input) {
        view.git().restoreOn(candidate());
        return Guidance.heard(view, input)
                .with(ReportState.draftAnswers(input.requirements()))
                .then(new Developer(view).parkIfUntidy(Park.LATE_REVISION_DIRTY).orElseGet(this::measure));
    }

    /** A candidate that no longer is oversized, or was never counted, goes to implementing to be published. */
    Optional<Step> handBackIfSmall() {
        return Cycle.in(Cycle.Status.IDLE, view)
                .flatMap(Cycle::measurement)
                .map(small -> Step.of(Parking.lifted(), Authorizing.endedPullForgotten(view))
                        .then(new HoldPull(false))
                        .onceLanded(GateState.cycleRetired(), FixRound.forgotten())
                        .moveTo(Label.IMPLEMENTING)
                        .continueNow());
    }

    /** Forgets what the held commit's stage had recorded, since that commit will never be pushed. */
    static Change commitForgotten() {
        return Change.all(
                ReviewState.goingToDocs(Optional.empty()),
                DocsState.pushedAs(Optional.empty()),
                ConflictState.forgetPush(),
                ReportState.rewrittenAs(Optional.empty()));
    }

    private Step measure() {
        var head = view.git().open().head();
        Measurement measured;
        try {
            measured = new SizeGate(view).measure(head);
        } catch (GitFailure e) {
            return GateEvents.failed(
                    view,
                    "measurement_failed",
                    Step.park(
                            Park.LATE_REVISION_UNMEASURED,
                            "I could not measure the revision, %s.\n\n%s"
                                    .formatted(head, view.quoting().output(String.valueOf(e.getMessage())))));
        }
        var id = GateState.of(view).id().orElseThrow().nextGeneration();
        var revised = Change.all(
                takingInOthersPush(head),
                commitForgotten().onlyIf(!head.equals(candidate())),
                GateState.inCycle(id),
                GateState.measured(measured),
                GateState.at(CyclePhase.MEASURING),
                GateState.undecided());
        return Step.of(revised)
                .then(Journal.progress(
                        view,
                        "The reworked change adds %d lines, and the limit is %d."
                                .formatted(measured.additions(), measured.threshold()),
                        Step.none()
                                .say(
                                        ":straight_ruler: Revision %d, %s, adds %d lines against a ceiling of %d, so it is %s."
                                                .formatted(
                                                        id.generation(),
                                                        head,
                                                        measured.additions(),
                                                        measured.threshold(),
                                                        measured.oversized() ? "adjudicated again" : "published"))))
                .emit(new LateEvent.LateMeasurement(GateEvents.facts(view.with(revised))))
                .continueSoon();
    }

    /** A revision that contains what someone pushed may replace that head. */
    private Change takingInOthersPush(String head) {
        return GateState.of(view)
                .publication()
                .map(over -> new Publication(
                        true,
                        over.sourceStage(),
                        over.publishedPrNumber(),
                        view.pull(over.publishedPrNumber()).head()))
                .filter(now -> view.git().history().contains(head, now.publishedSha()))
                .map(GateState::over)
                .orElse(Change.NONE);
    }

    private String candidate() {
        return GateState.of(view).measurement().orElseThrow().candidateSha();
    }
}
