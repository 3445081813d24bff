package orchestrator.stage.validating;

import java.util.List;
import java.util.Optional;
import orchestrator.config.Setting;
import orchestrator.git.History;
import orchestrator.git.Rewrites;
import orchestrator.state.Evidence;
import orchestrator.state.Keys;
import orchestrator.state.Label;
import orchestrator.state.Markers;
import orchestrator.state.Park;
import orchestrator.state.Subject;
import orchestrator.state.Verdict;
import orchestrator.workflow.Candidate;
import orchestrator.workflow.Commands;
import orchestrator.workflow.ForkPoint;
import orchestrator.workflow.Pass;
import orchestrator.workflow.Seat;
import orchestrator.workflow.Step;
import orchestrator.workflow.Subjects;
import orchestrator.workflow.effect.MoveLabel;
import orchestrator.workflow.effect.PostComment;
import orchestrator.workflow.effect.Provided;
import orchestrator.workflow.effect.PublishEvidence;
import orchestrator.workflow.report.Approval;
import orchestrator.workflow.report.EvidenceFile;

/** From a reviewer's approval to documenting: the evidence, the verify gate, the squash, and a last look. */
record Approving(Pass pass) {
    Step approve(Verdict verdict, Optional<Evidence> evidence) {
        var state = pass.state();
        var subject = verdict.subject();
        var declared = verdict.evidence();
        if (declared == null || evidence.isEmpty()) {
            return unverified("it declared no verification that counts");
        }
        var claim = pass.evidence().claim(evidence.get(), declared.use());
        if (!claim.passed() || !claim.covers()) {
            return unverified(
                    claim.passed()
                            ? "it did not run every one of `VERIFY_COMMANDS` exactly as listed"
                            : "a check that it ran failed");
        }
        // A squash that is being tried again has been through the gate.
        boolean retry = state.holds(Keys.APPROVED, subject) && state.holds(Keys.APPROVED_EVIDENCE, claim);
        var verified = retry ? new Commands.Verified.Passed(List.of()) : new Commands(pass).verify();
        if (!retry
                && !pass.setting(Setting.VERIFY_COMMANDS).isEmpty()
                && !pass.evidence().stands(verdict)) {
            Reviewing.drop(state);
            return Step.none().goOn(pass);
        }
        if (verified instanceof Commands.Verified.Failed failed) {
            state.clear(Keys.VERDICT);
            return pass.parks()
                    .park(failed.park(), "The reviewer approved, but the approval does not count. " + failed.notice());
        }
        var untidy = pass.developer().parkIfUntidy(Park.VERIFY_DIRTY);
        if (untidy.isPresent()) {
            Reviewing.drop(state);
            return untidy.get();
        }
        pass.conversation().carryPullWatermark();
        pass.conversation().seedWatermarks();
        return record(subject, claim).then(squash(evidence.get(), ((Commands.Verified.Passed) verified).commands()));
    }

    /** For an approval whose move was overtaken or never made: it goes on only if it still covers everything. */
    Step handOver() {
        var state = pass.state();
        var head = pass.checkouts().pullHead();
        boolean laterVerdict = state.get(Keys.VERDICT)
                .filter(verdict ->
                        !state.holds(Keys.APPROVED, verdict.subject()) || verdict.verdict() != Verdict.Kind.APPROVED)
                .isPresent();
        boolean covered = state.holds(Keys.APPROVED_HEAD, head)
                && !laterVerdict
                && new Approval(pass).stands()
                && !pass.conversation().drifted();
        var uncarried =
                pass.evidence().intact().filter(evidence -> !evidence.sha().equals(head));
        if (covered) {
            var carry = uncarried.flatMap(evidence -> carry(evidence, head, List.of()));
            if (uncarried.isEmpty() || carry.isPresent()) {
                pass.conversation().seedWatermarks();
                // The original daemon's notice has no receipt.
                boolean announced = pass.thread(pass.pull().number()).stream()
                        .anyMatch(comment -> comment.body().startsWith(":package:")
                                && comment.id()
                                        > uncarried.map(Evidence::comment).orElse(0L));
                var notice = uncarried.filter(evidence -> !announced).map(evidence -> announce(evidence.sha(), head));
                return notice.orElse(Step.none())
                        .then(carry.orElse(Step.none()))
                        .then(toDocumenting(head));
            }
        }
        if (!laterVerdict) {
            state.clear(Keys.VERDICT);
            EvidenceFile.retire(state, EvidenceFile.Retired.INVALIDATED);
        }
        Approval.withdraw(state);
        return Step.none().goOn(pass);
    }

    Step unverified(String why) {
        pass.state().clear(Keys.VERDICT);
        return pass.parks()
                .park(
                        Park.REVIEWER_UNVERIFIED,
                        "The reviewer approved %s, but %s, so the approval does not count."
                                .formatted(pass.pull().head(), why),
                        "Reply `/orchestrator continue` for a new review.");
    }

    private Step record(Subject subject, Verdict.Claim claim) {
        var state = pass.state();
        state.set(Keys.APPROVED, subject);
        state.set(Keys.APPROVED_EVIDENCE, claim);
        state.clear(Keys.DOCS_VERDICT, Keys.PINGED);
        var text = ":white_check_mark: %s review approved. Head %s, on the evidence of artifact %d."
                .formatted(Seat.REVIEWER.spec(pass).backend(), subject.sha(), claim.revision());
        return PostComment.once(pass, subject.pr(), text, Markers.receipt("approved " + claim.receipt()));
    }

    private Step squash(Evidence reviewed, List<Evidence.Ran> gateRun) {
        var head = reviewed.sha();
        var base = new ForkPoint(pass).upstream(head);
        var commits = pass.history().between(base, head);
        var squashed =
                pass.setting(Setting.SQUASH_ON_APPROVAL) && !commits.isEmpty() ? collapse(head, base, commits) : head;
        if (squashed.equals(head)) {
            return Step.none().pin(state -> state.set(Keys.APPROVED_HEAD, head)).then(toDocumenting(head));
        }

        var onward = carry(reviewed, squashed, gateRun)
                .map(carried -> carried.then(toDocumenting(squashed)))
                .orElse(Step.none().again());
        var candidate = Candidate.of(squashed, head)
                .rewriting(head)
                .refusedAs(Park.SQUASH_FAILED)
                .approved()
                .owing(state -> state.set(Keys.APPROVED_HEAD, squashed));
        return pass.publisher().publish(candidate, announce(head, squashed).then(onward));
    }

    private Step announce(String approved, String squashed) {
        int commits = approved.equals(squashed) || !pass.history().has(approved)
                ? 0
                : pass.history().between(pass.checkouts().base(), approved).size();
        return commits > 1
                ? PostComment.once(
                        pass,
                        pass.pull().number(),
                        ":package: squashed %d commits to 1 (%s)".formatted(commits, squashed),
                        Markers.receipt("squashed " + squashed))
                : Step.none();
    }

    private Optional<Step> carry(Evidence reviewed, String head, List<Evidence.Ran> gateRun) {
        var file = pass.evidence();
        return file.carry(reviewed, head, gateRun).map(carried -> {
            var claim = file.claim(carried, Verdict.Claim.Use.PUBLISHED);
            return Step.none()
                    .then(new PublishEvidence(carried))
                    .pin(state -> state.set(Keys.APPROVED_EVIDENCE, claim));
        });
    }

    private Step toDocumenting(String head) {
        var requirements = pass.conversation().requirements().hash();
        return Step.none()
                .then(new Provided(head, requirements, MoveLabel.of(pass, Label.DOCUMENTING)))
                .pin(state -> state.clear(Keys.APPROVED_HEAD, Keys.VERDICT));
    }

    /** A single commit is only reworded, and keeps its id if its subject is already right. */
    private String collapse(String head, String base, List<History.Commit> commits) {
        var subjects = new Subjects(pass);
        var rewrites = new Rewrites(pass.project().git());
        return commits.size() == 1
                ? rewrites.reword(head, subjects::referenced)
                : rewrites.squash(
                        head,
                        pass.history().mergeBase(base, head).orElse(base),
                        subjects.referenced(subjects.ofBranch(head)));
    }
}
