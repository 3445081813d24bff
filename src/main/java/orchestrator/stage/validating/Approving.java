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
import orchestrator.workflow.Pass;
import orchestrator.workflow.Seat;
import orchestrator.workflow.Step;
import orchestrator.workflow.Subjects;
import orchestrator.workflow.Superseded;
import orchestrator.workflow.effect.PostComment;
import orchestrator.workflow.effect.PublishEvidence;
import orchestrator.workflow.report.Approval;
import orchestrator.workflow.report.EvidenceFile;

/** From a reviewer's approval to documenting: the evidence, the verify gate, the squash, and a last look. */
record Approving(Pass pass) {
    Step approve(Verdict verdict) {
        var state = pass.state();
        var subject = verdict.subject();
        var claim = verdict.evidence();
        var evidence = pass.evidence()
                .of(subject)
                .filter(current -> claim != null && current.receipt().equals(claim.receipt()));
        if (claim == null || evidence.isEmpty()) {
            state.clear(Keys.VERDICT);
            return Step.none().goOn(pass);
        }
        if (!claim.passed() || !claim.covers()) {
            return unverified(
                    claim.passed()
                            ? "it did not run every one of `VERIFY_COMMANDS` exactly as listed"
                            : "a check that it ran failed");
        }
        // A squash that is being tried again has been through the gate.
        boolean retry = state.holds(Keys.APPROVED, subject) && state.holds(Keys.APPROVED_EVIDENCE, claim);
        var verified = retry ? new Commands.Verified.Passed(List.of()) : new Commands(pass).verify();
        if (!retry && !pass.setting(Setting.VERIFY_COMMANDS).isEmpty()) {
            pass.reread();
            if (!pass.wears(Label.VALIDATING)
                    || pass.held()
                    || !pass.issue().open()
                    || !pass.pull().open()) {
                throw new Superseded("the issue moved during the verify commands");
            }
            if (!new Reviewing(pass).stillIs(subject)
                    || pass.evidence().of(subject).isEmpty()) {
                state.clear(Keys.VERDICT);
                return Step.none().goOn(pass);
            }
        }
        if (verified instanceof Commands.Verified.Failed failed) {
            state.clear(Keys.VERDICT);
            return pass.parks().park(failed.park(), failed.notice());
        }
        return pass.developer()
                .parkIfUntidy(Park.VERIFY_DIRTY)
                .map(park -> park.pin(later -> later.clear(Keys.VERDICT)))
                .orElseGet(() -> record(subject, claim)
                        .then(squash(evidence.get(), ((Commands.Verified.Passed) verified).commands())));
    }

    /** Moves on only if, read afresh, the approval still covers everything. */
    Step handOver() {
        var state = pass.state();
        var head = pass.pull().head();
        boolean covered = state.holds(Keys.APPROVED_HEAD, head)
                && new Approval(pass).stands()
                && !pass.conversation().drifted()
                && state.get(Keys.EVIDENCE)
                        .filter(evidence -> !evidence.sha().equals(head))
                        .isEmpty();
        state.clear(Keys.APPROVED_HEAD, Keys.VERDICT);
        if (!covered) {
            Approval.withdraw(state);
            EvidenceFile.retire(state, EvidenceFile.Retired.INVALIDATED);
            return Step.none().goOn(pass);
        }
        pass.conversation().seedWatermarks();
        return Step.none().moveTo(Label.DOCUMENTING);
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
        var text = ":white_check_mark: %s review approved %s, on the evidence of artifact %d."
                .formatted(Seat.REVIEWER.spec(pass).backend(), subject.sha(), claim.revision());
        return PostComment.once(pass, subject.pr(), text, Markers.receipt("approved " + claim.receipt()));
    }

    private Step squash(Evidence reviewed, List<Evidence.Ran> gateRun) {
        var head = reviewed.sha();
        var base = pass.checkouts().base();
        var commits = pass.history().between(base, head);
        var squashed =
                pass.setting(Setting.SQUASH_ON_APPROVAL) && !commits.isEmpty() ? collapse(head, base, commits) : head;
        if (squashed.equals(head)) {
            return Step.none().pin(state -> state.set(Keys.APPROVED_HEAD, head)).again();
        }
        var file = pass.evidence();
        var carried = Optional.of(gateRun)
                .filter(ran -> !ran.isEmpty())
                .flatMap(ran ->
                        file.mint(reviewed.subject(), squashed, Evidence.Source.ORCHESTRATOR_EXECUTED, ran, null))
                .or(() ->
                        file.mint(reviewed.subject(), squashed, reviewed.source(), reviewed.ran(), reviewed.receipt()));
        var afterwards = commits.size() > 1
                ? Step.none().sayOnPull(":package: squashed %d commits to 1 (%s)".formatted(commits.size(), squashed))
                : Step.none();
        if (carried.isPresent()) {
            var claim = file.claim(carried.get(), Verdict.Claim.Use.PUBLISHED);
            afterwards = afterwards
                    .then(new PublishEvidence(carried.get()))
                    .pin(state -> state.set(Keys.APPROVED_EVIDENCE, claim));
        }
        var candidate = Candidate.of(squashed, head)
                .rewriting(head)
                .refusedAs(Park.SQUASH_FAILED)
                .approved()
                .owing(state -> state.set(Keys.APPROVED_HEAD, squashed));
        return pass.publisher().publish(candidate, afterwards.again());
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
