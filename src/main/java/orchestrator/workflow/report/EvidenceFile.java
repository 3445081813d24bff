package orchestrator.workflow.report;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import orchestrator.config.Setting;
import orchestrator.github.Comment;
import orchestrator.state.Evidence;
import orchestrator.state.Keys;
import orchestrator.state.PinnedState;
import orchestrator.state.Subject;
import orchestrator.state.Verdict;
import orchestrator.text.CanonicalJson;
import orchestrator.text.Digest;
import orchestrator.text.Json;
import orchestrator.text.Lists;
import orchestrator.text.Text;
import orchestrator.workflow.Pass;
import org.jspecify.annotations.Nullable;

/** The verification evidence on a pull request: the current record, and the few before it. */
public record EvidenceFile(Pass pass) {
    private static final int KEPT_HISTORY = 5;

    /** Why evidence stopped being current. */
    public enum Retired {
        SUPERSEDED,
        INVALIDATED,
        ABANDONED
    }

    private record Tested(String commit, String tree) {}

    /** Binds evidence to the verify settings, so that changing them voids it. */
    public static String context(List<String> commands, Duration timeout) {
        return Digest.sha256(CanonicalJson.compact(Json.tree(
                Map.of("commands", commands, "scheme", "verify-context-v1", "timeout", timeout.toSeconds()))));
    }

    public String context() {
        return context(pass.setting(Setting.VERIFY_COMMANDS), pass.setting(Setting.VERIFY_TIMEOUT));
    }

    /** New evidence of commands that ran on the subject's commit, answering for this head. Empty if it can't be posted. */
    public Optional<Evidence> mint(
            Subject subject,
            String head,
            Evidence.Source source,
            List<Evidence.Ran> commands,
            @Nullable String copiedFrom) {
        return mint(subject, tested(subject), head, source, commands, copiedFrom, 0);
    }

    /** The evidence, answering for a rewritten head: the verify gate's run if there is one, else its own commands. */
    public Optional<Evidence> carry(Evidence from, String head, List<Evidence.Ran> gateRun) {
        var subject = from.subject();
        return Optional.of(gateRun)
                .filter(ran -> !ran.isEmpty())
                .flatMap(ran -> mint(
                        subject,
                        tested(subject),
                        head,
                        Evidence.Source.ORCHESTRATOR_EXECUTED,
                        ran,
                        null,
                        from.revision()))
                .or(() -> copy(from, subject, head))
                .filter(this::hasItsTree);
    }

    /** The evidence's own commands, answering for a review of a head with the same tree. */
    public Optional<Evidence> copy(Evidence from, Subject subject, String head) {
        return mint(
                subject,
                new Tested(from.tested(), from.tree()),
                head,
                from.source(),
                from.ran(),
                from.receipt(),
                from.revision());
    }

    private Tested tested(Subject subject) {
        return new Tested(subject.sha(), pass.history().commit(subject.sha()).tree());
    }

    private Optional<Evidence> mint(
            Subject subject,
            Tested tested,
            String head,
            Evidence.Source source,
            List<Evidence.Ran> commands,
            @Nullable String copiedFrom,
            int above) {
        int revision = Math.max(above, pass.state().count(Keys.EVIDENCE_REVISION)) + 1;
        var receipt = "issue-%d-verification-%d-%s".formatted(pass.number(), revision, Digest.random(32));
        var evidence = new Evidence(
                pass.project().target().slug(),
                subject.pr(),
                pass.branch(),
                head,
                subject.requirements(),
                receipt,
                revision,
                subject,
                source,
                tested.commit,
                tested.tree,
                context(),
                commands,
                copiedFrom,
                null,
                null,
                null);
        return Optional.of(evidence).filter(minted -> new ArtifactComment(minted).publishable());
    }

    /** What a verdict may say of evidence that has its commands. */
    public Verdict.Claim claim(Evidence evidence, Verdict.Claim.Use use) {
        var passed = evidence.ran().stream()
                .filter(ran -> ran.exit() == 0)
                .map(Evidence.Ran::command)
                .toList();
        boolean covers = pass.setting(Setting.VERIFY_COMMANDS).stream()
                .map(pass.quoting().secrets()::redact)
                .allMatch(passed::contains);
        return new Verdict.Claim(
                use,
                evidence.receipt(),
                evidence.revision(),
                new ArtifactComment(evidence).digest(),
                Evidence.Ran.allPassed(evidence.ran()),
                covers);
    }

    /** The current evidence, if no later revision is spent and the handoff names it. */
    public Optional<Evidence> latest() {
        var state = pass.state();
        return state.get(Keys.EVIDENCE)
                .filter(evidence -> state.holds(Keys.PULL, evidence.pr())
                        && state.count(Keys.EVIDENCE_REVISION) <= evidence.revision())
                .filter(evidence -> state.get(Keys.EVIDENCE_HANDOFF)
                        .filter(handoff -> handoff.receipt().equals(evidence.receipt()))
                        .isPresent());
    }

    /** The same with its commands, if its artifact reads back as it was posted. */
    public Optional<Evidence> intact() {
        return latest().flatMap(this::readBack);
    }

    /** Whether a verdict's subject, and the evidence that it claims, are as they were. */
    public boolean stands(Verdict verdict) {
        return pass.reports().stillIs(verdict.subject())
                && (verdict.evidence() == null || claimedBy(verdict).isPresent());
    }

    /** The evidence that a verdict rests on, if it is still the current one. */
    public Optional<Evidence> claimedBy(Verdict verdict) {
        return Optional.ofNullable(verdict.evidence())
                .flatMap(claim -> of(verdict.subject()).filter(claim::names));
    }

    /** A reviewer's account that was carried to another head is only as good as the artifact that it was copied from. */
    public boolean sourceIntact(Evidence evidence) {
        var digest = new ArtifactComment(evidence).digest();
        return !evidence.carried()
                || evidence.source() == Evidence.Source.ORCHESTRATOR_EXECUTED
                || records()
                        .filter(source -> source.revision() < evidence.revision()
                                && source.tested().equals(evidence.tested())
                                && digest.equals(source.content()))
                        .anyMatch(source -> readBack(source).isPresent());
    }

    /** Whether the records show that our squash turned the commit of the present report into this one. */
    public boolean squashed(String approved, String head) {
        var report = pass.state().get(Keys.REPORT).filter(posted -> posted.sha().equals(approved));
        return Stream.concat(pass.state().get(Keys.EVIDENCE_PENDING).stream(), records())
                .filter(carry ->
                        carry.subject().sha().equals(approved) && carry.sha().equals(head))
                .filter(carry -> report.filter(posted -> posted.pr() == carry.pr()
                                && posted.branch().equals(carry.branch())
                                && posted.requirements().equals(carry.requirements()))
                        .isPresent())
                .anyMatch(carry -> carry.subject().covers(report) && hasItsTree(carry));
    }

    /** A commit that was rewritten on another host is not here to be read, and then our record of it has to do. */
    boolean hasItsTree(Evidence evidence) {
        var history = pass.history();
        return Stream.of(evidence.tested(), evidence.sha())
                .filter(history::has)
                .allMatch(commit -> history.commit(commit).tree().equals(evidence.tree()));
    }

    /** The current evidence and its history. */
    Stream<Evidence> records() {
        var state = pass.state();
        return Stream.concat(
                state.get(Keys.EVIDENCE).stream(),
                state.list(Keys.EVIDENCE_HISTORY).stream().flatMap(old -> Json.read(old, Evidence.class).stream()));
    }

    /** Our comment under the evidence's receipt. */
    public Optional<Comment> artifact(Evidence evidence) {
        return pass.said(evidence.pr(), ArtifactComment.searchPrefix(evidence.receipt()));
    }

    Optional<Evidence> readBack(Evidence recorded) {
        return artifact(recorded)
                .flatMap(comment -> ArtifactComment.read(recorded, comment.body()))
                .filter(read -> Objects.equals(recorded.passed(), Evidence.Ran.allPassed(read.ran())));
    }

    /** The same, if it is for exactly this subject and today's verify settings. */
    public Optional<Evidence> of(Subject subject) {
        return intact().filter(evidence ->
                evidence.subject().equals(subject) && evidence.context().equals(context()));
    }

    /** Moves the current evidence, if there is any, into the history. */
    public static void retire(PinnedState state, Retired why) {
        state.get(Keys.EVIDENCE).ifPresent(evidence -> file(state, evidence, why));
        state.clear(Keys.EVIDENCE);
    }

    public static void file(PinnedState state, Evidence settled, Retired why) {
        var entry = ((ObjectNode) Json.tree(settled))
                .put("retired", Text.lower(why.name()))
                .put("comment", settled.comment());
        var history = Stream.concat(state.list(Keys.EVIDENCE_HISTORY).stream(), Stream.<JsonNode>of(entry))
                .sorted(Comparator.comparing(old -> old.path("revision").asInt()))
                .toList();
        state.set(Keys.EVIDENCE_HISTORY, Lists.last(history, KEPT_HISTORY));
    }
}
