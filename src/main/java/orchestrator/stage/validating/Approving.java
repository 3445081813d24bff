package orchestrator.stage.validating;

import static java.util.Objects.requireNonNullElse;

import java.util.Optional;
import orchestrator.config.Setting;
import orchestrator.conversation.Conversation;
import orchestrator.engine.Journal;
import orchestrator.engine.MoveLabel;
import orchestrator.engine.PostComment;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.git.GitFailure;
import orchestrator.publish.Candidate;
import orchestrator.publish.Finishing;
import orchestrator.review.Approval;
import orchestrator.review.Evidence;
import orchestrator.review.EvidenceFile;
import orchestrator.review.EvidenceState;
import orchestrator.review.ReviewState;
import orchestrator.review.SamePatch;
import orchestrator.review.Verdict;
import orchestrator.review.WhileApproved;
import orchestrator.run.Developer;
import orchestrator.run.Seat;
import orchestrator.sizegate.SizeGate;
import orchestrator.state.Label;
import orchestrator.state.Markers;
import orchestrator.state.Park;

/** From a reviewer's approval to documenting: the evidence, the squash, and a last look. */
record Approving(View view) {
    Step approve(Verdict verdict, Optional<Evidence> evidence) {
        var declared = verdict.evidence();
        if (declared == null || evidence.isEmpty()) {
            return unverified("it did not say which checks it ran");
        }
        var claim = new EvidenceFile(view).claim(evidence.get(), declared.use());
        if (!claim.passed() || !claim.covers()) {
            return unverified(
                    claim.passed()
                            ? "it did not run every one of `VERIFY_COMMANDS` exactly as listed"
                            : "a check that it ran failed");
        }
        return record(claim, evidence.get());
    }

    /** For an approval whose move was overtaken or never made: it goes on only if it still covers everything. */
    Step handOver() {
        var review = ReviewState.of(view);
        var head = view.git().pullHead();
        boolean laterVerdict = review.verdict()
                .filter(verdict -> !review.approves(verdict.subject()) || !verdict.approves())
                .isPresent();
        boolean covered = review.approvedHead().equals(Optional.of(head))
                && !laterVerdict
                && Approval.stands(view)
                && !new Conversation(view).drifted();
        var ofOldHead = new EvidenceFile(view)
                .intact()
                .filter(evidence -> !evidence.sha().equals(head));
        var tree = view.git().history().commit(head).tree();
        return Optional.of(
                        ofOldHead.map(evidence -> announceLate(evidence, head)).orElse(Step.none()))
                .filter(step -> covered
                        && ofOldHead.stream()
                                .allMatch(evidence -> evidence.tree().equals(tree)))
                .map(step -> step.with(new Conversation(view).watermarksBegun()).then(toDocumenting(head)))
                .orElseGet(() -> Step.of(
                                ReviewState.verdictSpent()
                                        .and(EvidenceState.invalidated())
                                        .onlyIf(!laterVerdict),
                                ReviewState.approvalWithdrawn())
                        .continueSoon());
    }

    Step unverified(String why) {
        return Step.park(
                        Park.REVIEWER_UNVERIFIED,
                        "The reviewer approved %s, but %s, so the approval does not count."
                                .formatted(view.pull().head(), why),
                        "Reply `/orchestrator continue` for a new review.")
                .with(ReviewState.verdictSpent());
    }

    private Step record(Verdict.Claim claim, Evidence evidence) {
        var subject = evidence.subject();
        var conversation = new Conversation(view);
        var text = ":white_check_mark: %s review approved. Head %s, on the checks that are posted above (number %d)."
                .formatted(Seat.REVIEWER.spec(view).backend(), subject.sha(), claim.revision());
        return new Developer(view)
                .parkIfUntidy(Park.VERIFY_DIRTY)
                .map(park -> park.with(ReviewState.verdictDropped()))
                .orElseGet(() -> view.after(
                        Journal.progress(
                                        view,
                                        "The reviewer (%s) approved."
                                                .formatted(
                                                        Seat.REVIEWER.spec(view).backend()),
                                        PostComment.once(
                                                view,
                                                subject.pr(),
                                                text,
                                                Markers.receipt("approved " + claim.receipt())))
                                .with(
                                        conversation.pullWatermarkCarried(),
                                        conversation.watermarksBegun(),
                                        ReviewState.approving(subject, claim)),
                        next -> new Approving(next).squash(evidence)));
    }

    private Step squash(Evidence reviewed) {
        var head = reviewed.sha();
        String squashed;
        try {
            squashed = new Finishing(view).approved(head);
        } catch (GitFailure e) {
            return view.git()
                    .parkOn(e, Park.SQUASH_FAILED, "The reviewer approved, but I could not make the final commit.");
        }
        var approvedHead = ReviewState.goingToDocs(Optional.of(squashed));
        if (squashed.equals(head)) {
            return Step.none().onceLanded(approvedHead).then(toDocumenting(head));
        }

        var candidate = SamePatch.rewrite(Candidate.Kind.SQUASH, head, squashed, head)
                .provided(push -> WhileApproved.of(view, head, push))
                .recording(approvedHead);
        return new SizeGate(view).publish(candidate, announce(head, squashed).then(toDocumenting(squashed)));
    }

    /** The original's notice has no receipt. */
    private Step announceLate(Evidence reviewed, String squashed) {
        boolean announced = view.thread(view.pull().number()).stream()
                .anyMatch(comment -> comment.body().startsWith(":package:")
                        && comment.id() > requireNonNullElse(reviewed.comment(), 0L));
        return announced ? Step.none() : announce(reviewed.sha(), squashed);
    }

    private Step announce(String approved, String squashed) {
        var history = view.git().history();
        int commits = history.has(approved)
                ? history.between(view.git().base(), approved).size()
                : 0;
        return commits > 1 && view.setting(Setting.SQUASH_ON_APPROVAL)
                ? Journal.progress(
                        view,
                        "Squashed %d commits into one.".formatted(commits),
                        PostComment.once(
                                view,
                                view.pull().number(),
                                ":package: squashed %d commits to 1 (%s)".formatted(commits, squashed),
                                Markers.receipt("squashed " + squashed)))
                : Step.none();
    }

    private Step toDocumenting(String head) {
        return Step.of(WhileApproved.of(view, head, MoveLabel.of(view, Label.DOCUMENTING)))
                .onceLanded(ReviewState.goingToDocs(Optional.empty()), ReviewState.verdictSpent());
    }
}
