package orchestrator.workflow.report;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import orchestrator.config.Setting;
import orchestrator.state.Evidence;
import orchestrator.state.Keys;
import orchestrator.state.PinnedState;
import orchestrator.state.Subject;
import orchestrator.state.Verdict;
import orchestrator.text.CanonicalJson;
import orchestrator.text.Digest;
import orchestrator.text.Json;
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
        int revision = pass.state().count(Keys.EVIDENCE_REVISION) + 1;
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
                subject.sha(),
                pass.history().commit(subject.sha()).tree(),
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

    /** The current evidence with its commands, if it is the latest and its artifact reads back as it was posted. */
    public Optional<Evidence> intact() {
        var state = pass.state();
        return state.get(Keys.EVIDENCE)
                .filter(evidence -> state.holds(Keys.PULL, evidence.pr())
                        && state.count(Keys.EVIDENCE_REVISION) <= evidence.revision())
                .flatMap(evidence -> pass.said(evidence.pr(), ArtifactComment.searchPrefix(evidence.receipt()))
                        .flatMap(comment -> ArtifactComment.read(evidence, comment.body())));
    }

    /** The same, if it is for exactly this subject and today's verify settings. */
    public Optional<Evidence> of(Subject subject) {
        return intact().filter(evidence ->
                evidence.subject().equals(subject) && evidence.context().equals(context()));
    }

    public void settle(Evidence evidence, long comment) {
        var state = pass.state();
        retire(state, Retired.SUPERSEDED);
        state.set(Keys.EVIDENCE, evidence.settled(new ArtifactComment(evidence).digest(), comment));
        state.set(
                Keys.EVIDENCE_HANDOFF,
                new Evidence.Handoff(
                        evidence.receipt(),
                        evidence.pr(),
                        evidence.revision(),
                        evidence.sha(),
                        pass.label().orElse(null)));
        state.set(Keys.EVIDENCE_REVISION, Math.max(evidence.revision(), state.count(Keys.EVIDENCE_REVISION)));
        state.clear(Keys.EVIDENCE_PENDING);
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
        state.set(Keys.EVIDENCE_HISTORY, history.subList(Math.max(0, history.size() - KEPT_HISTORY), history.size()));
    }
}
