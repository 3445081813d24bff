package orchestrator.stage.fixing;

import java.util.Optional;
import orchestrator.agent.Ending;
import orchestrator.conversation.Conversation;
import orchestrator.conversation.Input;
import orchestrator.delivery.Conflicts;
import orchestrator.delivery.Delivery;
import orchestrator.engine.Branch;
import orchestrator.engine.Checkouts;
import orchestrator.engine.Parking;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.publish.WorkState;
import orchestrator.review.FixRound;
import orchestrator.review.ReportState;
import orchestrator.review.Reports;
import orchestrator.review.ReviewState;
import orchestrator.run.Run;
import orchestrator.run.Task;
import orchestrator.state.Change;
import orchestrator.state.Label;
import orchestrator.state.Park;

/** What becomes of a fix: it is pushed with its report, or it turns out that nothing had to change. */
record FixResult(View view) {
    Step of(Run run) {
        if (run.task() == Task.CHECKS && run.spoke() && !run.committed() && allPublished(view)) {
            // The stage that sent it finds the same failure on the same head, and hands it to a person.
            var notice =
                    Step.none().sayOnPull("The developer changed nothing for the failed checks:\n\n" + run.words(view));
            return FixRound.of(view).fromReview() ? backToReview(notice) : backToPeople(notice);
        }
        var delivery = delivery(run.task() == Task.FINDINGS);
        // Loose work beside a commit for the reviewer parks as any untidy run does.
        boolean reportAtStake =
                run.committed() ? run.task() != Task.FINDINGS && run.ended(Ending.FINISHED) : run.reported();
        return whyUnreported(run)
                .map(delivery::unreported)
                .or(() -> reportAtStake ? new Reports(view).parkIfUntidy() : Optional.empty())
                .map(park -> park.with(ReportState.newWork().onlyIf(run.committed() && delivery.unpushed())))
                .orElseGet(() -> delivery.after(run).with(new Reports(view).keptByAck(run)));
    }

    /** A report that is saved goes out before anything new is read, unless people have answered its refused push. */
    Optional<Step> publishSavedReport(Input input) {
        var reports = new Reports(view);
        if (ReportState.of(view).draft() instanceof ReportState.Draft.Unreadable) {
            return Optional.of(Reports.parkUndeliverable("The record of the developer's report cannot be read."));
        }
        if (!reports.publishable()) {
            return Optional.empty();
        }
        var refusal = view.git().checkout().exists()
                ? reports.parkIfUntidy()
                : Optional.of(Reports.parkUndeliverable("The checkout that the developer's report describes is gone."));
        return refusal.map(park -> park.with(ReportState.draftDropped()))
                .or(() -> input.hasWords() && view.git().position().unpushed()
                        ? Optional.empty()
                        : Optional.of(publishLeftovers()));
    }

    Step afterTimeout() {
        return delivery(false).afterTimeout(lifted -> new FixResult(lifted).closeRound());
    }

    /** Nothing is left to ask of the developer. */
    Step closeRound() {
        var git = view.git();
        var unreadable = git.parkIfItFails(
                () -> {
                    git.pullHead();
                    git.open().changes();
                },
                Park.STRANDED_UNPROVED,
                "I could not tell whether the checkout has work that the pull request lacks.");
        return Step.of(ReviewState.verdictSpent())
                .then(unreadable.or(this::parkIfStranded).orElseGet(this::handBack));
    }

    private Step handBack() {
        if (view.git().position().unpushed()) {
            return publishLeftovers();
        }
        if (ReportState.of(view).gap() != ReportState.Gap.NONE) {
            return Reports.parkUndeliverable("No report covers the newest commits on the pull request.");
        }
        // Checks that were run again before the developer began leave the approval as it was.
        return FixRound.of(view).checks().isPresent() && allPublished(view)
                ? backToPeople(Step.none())
                : backToReview(Step.none());
    }

    private Optional<Step> parkIfStranded() {
        var changes = view.git().open().changes();
        if (changes.isEmpty()
                && (view.git().position() != Checkouts.Position.DIVERGED
                        || WorkState.of(view).rewrittenFrom().isPresent())) {
            return Optional.empty();
        }
        return Optional.of(Step.park(
                Park.STRANDED_UNPROVED,
                changes.isEmpty()
                        ? "The checkout and the pull request each have commits that the other lacks."
                        : "The checkout has uncommitted changes that no finished run accounts for:\n\n"
                                + view.quoting().paths(changes),
                "Tidy the checkout and I will carry on, or reply here to have the developer do it."));
    }

    private Optional<String> whyUnreported(Run run) {
        if (run.committed()
                && run.ended(Ending.TIMED_OUT, Ending.UNFINISHED_STEPS)
                && ReportState.of(view).saved().isPresent()) {
            return Optional.of(run.trouble(view) + "\n\nIt had committed, so its earlier report no longer holds.");
        }
        boolean ofAnothersHead = run.task() == Task.FINDINGS
                && run.reported()
                && !run.committed()
                && !view.git().position().unpushed()
                && !Branch.of(view).wePushed(view.pull().head());
        return Optional.of(
                        "The developer answered with a report alone, but the pull request's head is not a commit that I pushed.")
                .filter(why -> ofAnothersHead);
    }

    /** A fix for the reviewer whose push is refused a second time may need a rebase, which is the conflict stage's job. */
    private Step publishLeftovers() {
        var round = FixRound.of(view);
        boolean retry =
                view.retrying() && round.fromReview() && view.git().position().unpushed();
        if (retry && round.pushRetried()) {
            // The park stands until the move, so that nobody is told of a recovery.
            return Step.of(Parking.parked(Park.PUSH_FAILED), FixRound.pushRetried(false))
                    .onceLanded(Parking.lifted())
                    .then(new Conflicts(view)
                            .enter(
                                    "The fix for %s still cannot be pushed, so I will bring the branch in line with `%s` and try from there."
                                            .formatted(
                                                    view.pull().head(),
                                                    view.target().baseBranch())));
        }
        var step = delivery(false).publishLeftovers();
        return step.with(FixRound.pushRetried(true).onlyIf(retry && !step.parks()));
    }

    /** Whether the pull request has all the work, and a report for it. */
    private static boolean allPublished(View view) {
        return !ReportState.of(view).lacking()
                && view.git().position() == Checkouts.Position.LEVEL
                && view.git().open().changes().isEmpty();
    }

    private static Step backToReview(Step notice) {
        return notice.onceLanded(FixRound.forgotten()).moveTo(Label.VALIDATING);
    }

    private static Step backToPeople(Step notice) {
        return notice.onceLanded(FixRound.forgotten()).moveTo(Label.IN_REVIEW);
    }

    private Delivery delivery(boolean ofFindings) {
        return new Delivery(view, new Delivery.Route() {
            @Override
            public Change counted() {
                return FixRound.counted();
            }

            @Override
            public Step onward(View next, boolean pushed) {
                // A comment that came during the run makes its report stale, and is answered in the same round.
                boolean moreToAnswer = !ofFindings
                        && ReportState.of(next).saved().isPresent()
                        && !new Reports(next).publishable()
                        && new Conversation(next).unread().hasWords();
                return moreToAnswer
                        ? Step.none().continueSoon()
                        : Step.none()
                                .onceLanded(FixRound.counted(), FixRound.forgotten())
                                .moveTo(Label.VALIDATING);
            }

            @Override
            public Optional<Step> acknowledged(View next, String text) {
                // Its words have been posted where people asked.
                return !FixRound.of(next).fromReview() && allPublished(next)
                        ? Optional.of(backToPeople(Step.none()))
                        : Optional.empty();
            }

            @Override
            public boolean pushesLeftovers() {
                return true;
            }

            @Override
            public boolean movesBeforeReport() {
                return ofFindings;
            }
        });
    }
}
