package orchestrator.stage.late;

import java.util.Map;
import java.util.Optional;
import orchestrator.config.Setting;
import orchestrator.event.LateEvent;
import orchestrator.git.GitFailure;
import orchestrator.state.Keys;
import orchestrator.state.Label;
import orchestrator.state.Markers;
import orchestrator.state.Park;
import orchestrator.state.late.Late;
import orchestrator.state.late.LateCycle;
import orchestrator.text.Text;
import orchestrator.workflow.FixRound;
import orchestrator.workflow.Pass;
import orchestrator.workflow.Run;
import orchestrator.workflow.Step;
import orchestrator.workflow.Task;
import orchestrator.workflow.conversation.Input;
import orchestrator.workflow.effect.HoldPull;
import orchestrator.workflow.effect.PostComment;
import orchestrator.workflow.late.LateEvents;
import orchestrator.workflow.late.SizeGate;
import orchestrator.workflow.reply.OneLiners;
import orchestrator.workflow.reply.ReportReply;

/** A person's guidance sends a held candidate back to its developer, and whatever comes of it is measured again. */
record Revision(Pass pass) {
    Step start(Input input) {
        new LostWorktree(pass, candidate()).restore();
        var notice = ":pencil2: Asking the developer to revise %s on your guidance.".formatted(candidate());
        var moved = LateCycle.of(pass.state())
                .flatMap(LateCycle::publication)
                .filter(over -> pass.pull(over.publishedPrNumber()).open()
                        && !pass.pull(over.publishedPrNumber()).head().equals(over.publishedSha()))
                .map(over ->
                        "Someone has pushed %s to the pull request meanwhile. Your branch must end up containing that commit."
                                .formatted(pass.checkouts().pullHead()));
        return PostComment.once(
                        pass,
                        pass.number(),
                        notice,
                        Markers.receipt("revise " + input.quoted().upTo()))
                .then(pass.developer()
                        .resume(
                                Task.REVISE,
                                "revise",
                                Map.of(
                                        "guidance",
                                        Text.blockquote(input.text()),
                                        "moved",
                                        moved.orElse(""),
                                        "ceiling",
                                        pass.setting(Setting.MAX_ADDED_LINES)),
                                Guidance.quoted(input)));
    }

    Step after(Run run) {
        var reply = ReportReply.of(run.outcome());
        if (!pass.conversation().requirements().editedSince(run.requirements())) {
            Guidance.renew(pass);
        }
        if (run.committed()) {
            pass.reports().oweForNewWork();
        }
        if (!(reply instanceof ReportReply.None)
                && pass.reports().save(reply, run).isEmpty()) {
            pass.state().set(Keys.REQUIREMENTS, run.requirements());
        } else if (OneLiners.ack(run.outcome()).isPresent()) {
            Guidance.workStands(pass, run.requirements());
        }
        return pass.developer()
                .parkIfUntidy(Park.LATE_REVISION_DIRTY)
                .orElseGet(() -> run.headAfter().equals(candidate())
                                && OneLiners.ack(run.outcome()).isEmpty()
                        ? pass.parks()
                                .park(
                                        Park.LATE_REVISION_UNANSWERED,
                                        "The developer left the held commit as it was:\n\n"
                                                + (run.spoke()
                                                        ? pass.quoting()
                                                                .words(run.outcome()
                                                                        .reply())
                                                        : run.trouble(pass)),
                                        "Reply with more guidance, or reply `/orchestrator continue` to have that commit adjudicated as it is.")
                        : measure());
    }

    /** A bare continue vouches for whatever the checkout now has. */
    Step acceptCheckout(Input input) {
        new LostWorktree(pass, candidate()).restore();
        Guidance.quoted(input).markRead(pass.state());
        Guidance.renew(pass);
        Guidance.workStands(pass, input.requirements());
        pass.state().unpark();
        return pass.developer().parkIfUntidy(Park.LATE_REVISION_DIRTY).orElseGet(this::measure);
    }

    /** A candidate that no longer is oversized, or was never counted, goes to implementing to be published. */
    Optional<Step> handBackIfSmall() {
        return LateCycle.in(LateCycle.Status.IDLE, pass.state())
                .filter(cycle -> cycle.frozen().isPresent())
                .map(cycle -> {
                    pass.state().unpark();
                    Authorizing.forgetEndedPull(pass);
                    return Step.none()
                            .then(new HoldPull(false))
                            .pin(LateCycle::retire)
                            .pin(FixRound::forget)
                            .moveTo(Label.IMPLEMENTING)
                            .again();
                });
    }

    private Step measure() {
        var state = pass.state();
        var head = pass.checkouts().open().head();
        Late.Frozen measured;
        try {
            measured = new SizeGate(pass).measure(pass.checkouts().base(), head);
        } catch (GitFailure e) {
            LateEvents.failure(pass, "measurement_failed");
            return pass.parks()
                    .park(
                            Park.LATE_REVISION_UNMEASURED,
                            "I could not measure the revision, %s.\n\n%s"
                                    .formatted(head, pass.quoting().output(String.valueOf(e.getMessage()))));
        }
        // A revision that takes in what someone pushed may replace that head.
        state.get(Late.PUBLICATION).ifPresent(over -> {
            var now = pass.pull(over.publishedPrNumber()).head();
            if (pass.history().has(now) && pass.history().contains(head, now)) {
                state.set(
                        Late.PUBLICATION,
                        new Late.Publication(true, over.sourceStage(), over.publishedPrNumber(), now));
            }
        });
        if (!measured.candidateSha().equals(candidate())) {
            // What the first candidate's stage had pinned is about a commit that will never be pushed.
            state.clear(Keys.APPROVED_HEAD, Keys.DOCS_SETTLED, Keys.CONFLICT_SETTLED, Keys.REWRITE_DEBT);
        }
        var identity = state.get(Late.IDENTITY).orElseThrow().nextGeneration();
        state.set(Late.IDENTITY, identity);
        state.set(Late.FROZEN, measured);
        state.set(Late.PHASE, Late.Phase.MEASURING);
        state.clear(Late.RULING, Late.AUTHORIZATION);
        return Step.none()
                .say(":straight_ruler: Revision %d, %s, adds %d lines against a ceiling of %d, so it is %s."
                        .formatted(
                                identity.generation(),
                                measured.candidateSha(),
                                measured.additions(),
                                measured.threshold(),
                                measured.oversized() ? "adjudicated again" : "published"))
                .emit(new LateEvent.LateMeasurement(LateEvents.of(state)))
                .goOn(pass);
    }

    private String candidate() {
        return pass.state().get(Late.FROZEN).orElseThrow().candidateSha();
    }
}
