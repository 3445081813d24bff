package orchestrator.stage.base;

import java.util.Optional;
import java.util.stream.Stream;
import orchestrator.config.Setting;
import orchestrator.state.Evidence;
import orchestrator.state.Key;
import orchestrator.state.Keys;
import orchestrator.state.Subject;
import orchestrator.text.Text;
import orchestrator.workflow.Commands;
import orchestrator.workflow.Pass;
import orchestrator.workflow.Step;
import orchestrator.workflow.effect.PublishEvidence;
import orchestrator.workflow.report.EvidenceFile;
import orchestrator.workflow.report.PendingEvidence;

/** The evidence for a head that an automatic rebase pushed: carried over, run anew, or left to its reviewer. */
record RebaseEvidence(Pass pass, LandedRebase.Landing rebase) {
    /** The revision that was recorded for the head, or 0 when a run came to nothing. Neither is ever made again. */
    static final Key<Integer> DECIDED =
            Key.of("base_rebase_evidence", Integer.class).removable();

    /** The step that must come before the rebase is announced, if there is one. */
    Optional<Step> next() {
        var state = pass.state();
        if (state.get(Keys.EVIDENCE).filter(this::movedPast).isPresent()) {
            EvidenceFile.retire(state, EvidenceFile.Retired.INVALIDATED);
        }
        if (state.has(DECIDED)) {
            return Optional.of(Step.none().waitingFor("its evidence records to agree"))
                    .filter(hold -> disputed());
        }
        if (state.has(Keys.EVIDENCE)) {
            return pass.evidence()
                    .intact()
                    .filter(current -> !current.sha().equals(rebase.head()))
                    .flatMap(current -> review(current.reviewKey())
                            .flatMap(subject -> pass.evidence().copy(current, subject, rebase.head())))
                    .map(carried -> record(Optional.of(carried)));
        }
        return review(Keys.REVIEW_SUBJECT)
                .filter(subject -> !pass.setting(Setting.VERIFY_COMMANDS).isEmpty())
                .map(this::run);
    }

    private boolean movedPast(Evidence current) {
        var history = pass.history();
        var heads = current.sha().equals(rebase.head())
                ? Stream.of(rebase.head())
                : Stream.of(rebase.from(), rebase.head());
        return !current.context().equals(pass.evidence().context())
                || heads.anyMatch(head ->
                        !history.has(head) || !history.commit(head).tree().equals(current.tree()));
    }

    /** Whether someone else has recorded evidence since ours, so that ours is not the last word on this head. */
    private boolean disputed() {
        var state = pass.state();
        int ours = state.count(DECIDED);
        return ours > 0
                && (state.get(Keys.EVIDENCE_PENDING)
                                .filter(other -> other.revision() > ours)
                                .isPresent()
                        || (state.get(Keys.EVIDENCE)
                                        .filter(current -> current.sha().equals(rebase.head()))
                                        .isPresent()
                                && pass.evidence().latest().isEmpty()));
    }

    /** Evidence answers for a review, so there is none to make unless this very head has one, with its report. */
    private Optional<Subject> review(Key<Subject> key) {
        var state = pass.state();
        return state.get(key)
                .filter(subject -> subject.sha().equals(rebase.head())
                        && state.get(Keys.REPORT)
                                .filter(report -> report.sha().equals(rebase.head()))
                                .isPresent()
                        && !pass.reports().owed()
                        && pass.reports().stillIs(subject)
                        && pass.baseTip().equals(rebase.base())
                        && pass.checkouts().open().head().equals(rebase.head()));
    }

    private Step run(Subject subject) {
        var verified = new Commands(pass).verify();
        if (review(Keys.REVIEW_SUBJECT).isEmpty()) {
            return record(Optional.empty());
        }
        if (verified instanceof Commands.Verified.Failed failed) {
            return record(Optional.empty())
                    .sayOnPull(Text.paragraphs(
                            ":x: The rebased head %s did not pass verification, so its reviewer gets no evidence."
                                    .formatted(rebase.head()),
                            failed.notice()));
        }
        var ran = ((Commands.Verified.Passed) verified).commands();
        return record(pass.evidence().mint(subject, rebase.head(), Evidence.Source.ORCHESTRATOR_EXECUTED, ran, null));
    }

    private Step record(Optional<Evidence> made) {
        var stored = made.filter(evidence -> new PendingEvidence(pass, evidence).fits());
        pass.state().set(DECIDED, stored.map(Evidence::revision).orElse(0));
        return stored.map(evidence -> Step.none().then(new PublishEvidence(evidence, rebase.base())))
                .orElse(Step.none())
                .again();
    }
}
