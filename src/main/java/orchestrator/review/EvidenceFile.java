package orchestrator.review;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import orchestrator.config.Setting;
import orchestrator.engine.Branch;
import orchestrator.engine.View;
import orchestrator.github.Comment;
import orchestrator.reply.Ran;
import orchestrator.state.Change;
import orchestrator.text.CanonicalJson;
import orchestrator.text.Digest;
import orchestrator.text.Json;

/** Makes verification evidence, and reads it back from the pull request. */
public record EvidenceFile(View view) {
    /** Binds evidence to the verify settings, so that changing them voids it. */
    public static String context(List<String> commands, Duration timeout) {
        return Digest.sha256(CanonicalJson.compact(Json.tree(
                Map.of("commands", commands, "scheme", "verify-context-v1", "timeout", timeout.toSeconds()))));
    }

    public String context() {
        return context(view.setting(Setting.VERIFY_COMMANDS), view.setting(Setting.VERIFY_TIMEOUT));
    }

    /** Evidence of the commands that a reviewer says it ran. Empty if it can't be posted. */
    public Optional<Evidence> reported(Subject subject, List<Ran> commands) {
        int revision = EvidenceState.of(view).revision().orElse(0) + 1;
        var receipt = "issue-%d-verification-%d-%s".formatted(view.number(), revision, Digest.random(32));

        var evidence = new Evidence(
                view.target().slug(),
                subject.pr(),
                view.git().branch(),
                subject.sha(),
                subject.requirements(),
                receipt,
                revision,
                subject,
                Evidence.Source.REVIEWER_REPORTED,
                subject.sha(),
                view.git().history().commit(subject.sha()).tree(),
                context(),
                commands,
                null,
                null,
                null,
                null);
        return Optional.of(evidence).filter(made -> new ArtifactComment(made).publishable());
    }

    /** What a verdict may say of evidence that has its commands. */
    public Verdict.Claim claim(Evidence evidence, Verdict.Claim.Use use) {
        var passed = evidence.ran().stream()
                .filter(ran -> ran.exit() == 0)
                .map(Ran::command)
                .toList();
        boolean covers = view.setting(Setting.VERIFY_COMMANDS).stream()
                .map(view.quoting().secrets()::redact)
                .allMatch(passed::contains);
        return new Verdict.Claim(
                use,
                evidence.receipt(),
                evidence.revision(),
                new ArtifactComment(evidence).digest(),
                Ran.allPassed(evidence.ran()),
                covers);
    }

    /** The current evidence with its commands, if no later revision is used and its artifact reads back as it was posted. */
    public Optional<Evidence> intact() {
        var state = EvidenceState.of(view);
        return state.current()
                .filter(evidence -> Branch.of(view).hasPull(evidence.pr())
                        && state.revision().orElse(0) <= evidence.revision()
                        && state.lastReceipt().equals(Optional.of(evidence.receipt())))
                .flatMap(this::readBack);
    }

    /** The same, if it is for exactly this subject and today's verify settings. */
    public Optional<Evidence> of(Subject subject) {
        return intact().filter(evidence ->
                evidence.subject().equals(subject) && evidence.context().equals(context()));
    }

    /** Whether a verdict's subject, and the evidence that it claims, are as they were. */
    public boolean stands(Verdict verdict) {
        return verdict.subject().unmoved(view)
                && (verdict.evidence() == null || claimedBy(verdict).isPresent());
    }

    /** The evidence that a verdict rests on, if it is still the current one. */
    public Optional<Evidence> claimedBy(Verdict verdict) {
        return Optional.ofNullable(verdict.evidence())
                .flatMap(claim -> of(verdict.subject()).filter(claim::names));
    }

    /** A reviewer's account that was copied for another head is only as good as the artifact that it was copied from. */
    boolean sourceIntact(Evidence carried) {
        var digest = new ArtifactComment(carried).digest();
        return carried.source() == Evidence.Source.ORCHESTRATOR_EXECUTED
                || EvidenceState.of(view)
                        .filed()
                        .filter(source -> source.revision() < carried.revision()
                                && source.tested().equals(carried.tested())
                                && digest.equals(source.content()))
                        .anyMatch(source -> readBack(source).isPresent());
    }

    /** A commit that was rewritten on another host is not here to be read, and then our record of it has to do. */
    boolean hasItsTree(Evidence evidence) {
        var history = view.git().history();
        return Stream.of(evidence.tested(), evidence.sha())
                .filter(history::has)
                .allMatch(commit -> history.commit(commit).tree().equals(evidence.tree()));
    }

    /** Evidence outlasts a rewrite only if that has the very files that were tested, under the same settings. */
    public Change voidedBy(String head) {
        return EvidenceState.invalidated()
                .onlyIf(EvidenceState.of(view)
                        .current()
                        .filter(evidence -> !evidence.context().equals(context())
                                || !evidence.tree()
                                        .equals(view.git()
                                                .history()
                                                .commit(head)
                                                .tree()))
                        .isPresent());
    }

    /** Our comment under the evidence's receipt. */
    Optional<Comment> artifact(Evidence evidence) {
        return view.said(evidence.pr(), ArtifactComment.searchPrefix(evidence.receipt()));
    }

    Optional<Evidence> readBack(Evidence recorded) {
        return artifact(recorded)
                .flatMap(comment -> ArtifactComment.read(recorded, comment.body()))
                .filter(read -> Objects.equals(recorded.passed(), Ran.allPassed(read.ran())));
    }
}
