package orchestrator.review;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import orchestrator.reply.Ran;
import orchestrator.state.Markers;
import orchestrator.state.PinnedCodec;
import orchestrator.text.CanonicalJson;
import orchestrator.text.Digest;
import orchestrator.text.Json;
import orchestrator.text.Text;

/** Verification evidence as a comment. Its wordings are formats: a reader rebuilds the body and compares it. */
public record ArtifactComment(Evidence evidence) {
    private static final String PAYLOAD = Markers.RESERVED + "verification-evidence ";
    private static final int ROOM_AROUND = 2000;
    private static final Pattern LEGACY_ENTRY = Pattern.compile(
            "`([^`\\n]+)` -- exit (-?\\d{1,9})(?:\\n\\n```text\\n(.*?)\\n```)?(?:\\n\\n|\\z)", Pattern.DOTALL);
    private static final Pattern FENCE_LINE =
            Pattern.compile("(?:^|[\\n\\r\\x0b\\f\\x1c-\\x1e\\x85\\u2028\\u2029])[\\h\\x1f]*+```");

    public static String searchPrefix(String receipt) {
        return Markers.RESERVED + "verification-artifact:receipt=" + receipt + ":";
    }

    /** The evidence with its commands, if the body is exactly its artifact, in today's layout or an earlier one. */
    public static Optional<Evidence> read(Evidence recorded, String body) {
        var artifact = new ArtifactComment(
                recorded.with(body.contains(PAYLOAD) ? payloadCommands(body) : legacyCommands(body)));
        boolean intact = artifact.digest().equals(recorded.content())
                && (body.equals(artifact.body())
                        || body.equals(artifact.releasedBody())
                        || body.equals(artifact.legacyBody()));
        return intact ? Optional.of(artifact.evidence) : Optional.empty();
    }

    /** Whether the format can carry the commands without confusing one with another. */
    public boolean publishable() {
        return Text.length(body()) <= PinnedCodec.LIMIT
                && evidence.ran().stream()
                        .noneMatch(ran -> ran.command().isBlank()
                                || ran.command().matches("(?s).*[`\\r\\n].*")
                                || FENCE_LINE.matcher(ran.output()).find()
                                || (ran.command() + ran.output()).contains(Markers.RESERVED));
    }

    public String digest() {
        return Digest.sha256(text());
    }

    public String text() {
        return evidence.ran().isEmpty()
                ? "No verification command was configured, so none ran. This artifact records that absence and is not evidence that anything passed."
                : evidence.ran().stream()
                        .map(ran -> "`" + ran.command() + "` -- exit " + ran.exit()
                                + (ran.output().isEmpty() ? "" : "\n\n```text\n" + ran.output() + "\n```"))
                        .collect(joining("\n\n"));
    }

    public String body() {
        var hidden = PAYLOAD + payload() + "-->";
        return withHeader(new EvidenceWords(evidence).text(PinnedCodec.LIMIT - ROOM_AROUND - Text.length(hidden))
                + "\n\n" + hidden);
    }

    /** As the first release wrote it. */
    String releasedBody() {
        var source = executed()
                ? ":robot: orchestrator-executed. This orchestrator ran the checks itself and observed the status each exited with."
                : ":eyes: reviewer-reported. A reviewer run reported the checks; this orchestrator did not observe them run.";
        var head = evidence.carried()
                ? "an equivalent-tree carry: a different commit proved to carry the same tree. The checks ran on the tested commit, not on this head."
                : "the tested commit itself.";
        return framed("""
                %s

                - **Source:** %s
                - **Evidence revision:** `sha256:%s`
                - **Tested commit:** `%s` (tree `%s`)
                - **Target head:** `%s`, %s

                Every recorded command, its exit status, and its complete output are kept in this comment's hidden evidence \
                payload. This artifact supersedes every lower-numbered verification artifact on this pull request.

                %s%s-->""".formatted(
                        status(),
                        source,
                        digest(),
                        evidence.tested(),
                        evidence.tree(),
                        evidence.sha(),
                        head,
                        PAYLOAD,
                        payload()));
    }

    String legacyBody() {
        var witness = executed()
                ? ":robot: **Orchestrator-executed evidence.** This orchestrator ran the commands below itself and observed the status each exited with."
                : ":eyes: **Reviewer-reported evidence.** A reviewer run reported the commands below; this orchestrator did not observe them run.";
        var ending = evidence.carried()
                ? (": an equivalent-tree target, a different commit proved to carry the same tree `%s`. The commands below ran on `%s`, not on `%s`; "
                                + "this evidence is carried onto it, not run there again.")
                        .formatted(evidence.tree(), evidence.tested(), evidence.sha())
                : ".";
        return framed("""
                %s

                Repository `%s`, pull request #%d. Evidence about commit `%s` (tree `%s`), gathered under verification context \
                revision `%s`, for review subject `%s` against requirements revision `%s`. This pull request's head was `%s` when \
                this artifact was written%s

                It supersedes every lower-numbered verification artifact on this pull request, which remain here only as history. \
                It summarizes no developer run and replaces none: the developer report on this pull request keeps its own source \
                identity, and the description is untouched.

                ---

                %s""".formatted(
                        witness,
                        evidence.repo(),
                        evidence.pr(),
                        evidence.tested(),
                        evidence.tree(),
                        evidence.context(),
                        evidence.subject().sha(),
                        evidence.requirements(),
                        evidence.sha(),
                        ending,
                        text()));
    }

    private String framed(String middle) {
        return withHeader(
                "### :microscope: Workflow verification artifact, revision " + evidence.revision() + "\n\n" + middle);
    }

    private String withHeader(String shown) {
        var header =
                "%spr=%d:revision=%d:source=%s:repository=%s:tested=%s:tree=%s:head=%s:subject=%s:requirements=%s:context=%s:content=%s-->"
                        .formatted(
                                searchPrefix(evidence.receipt()),
                                evidence.pr(),
                                evidence.revision(),
                                evidence.source().wireName(),
                                evidence.repo(),
                                evidence.tested(),
                                evidence.tree(),
                                evidence.sha(),
                                evidence.subject().sha(),
                                evidence.requirements(),
                                evidence.context(),
                                digest());
        return Markers.signed(shown + "\n\n" + header);
    }

    private String status() {
        int total = evidence.ran().size();
        long failed = evidence.ran().stream().filter(ran -> ran.exit() != 0).count();
        if (total == 0) {
            return ":warning: **Not verified:** no check ran, so this artifact records that absence and is not evidence that anything passed.";
        }
        return failed == 0
                ? ":heavy_check_mark: **Passed:** %d of %d recorded checks exited 0.".formatted(total, total)
                : ":x: **Failed:** %d of %d recorded checks did not exit 0.".formatted(failed, total);
    }

    private String payload() {
        var commands = evidence.ran().stream()
                .map(ran -> "{\"command\":%s,\"exit_status\":%d,\"output\":%s}"
                        .formatted(CanonicalJson.quoted(ran.command()), ran.exit(), CanonicalJson.quoted(ran.output())))
                .collect(joining(","));
        return "{\"version\":1,\"content\":\"%s\",\"commands\":[%s]}"
                .formatted(digest(), commands)
                .replace("<", "\\u003c")
                .replace(">", "\\u003e");
    }

    private boolean executed() {
        return evidence.source() == Evidence.Source.ORCHESTRATOR_EXECUTED;
    }

    private static List<Ran> payloadCommands(String body) {
        int start = body.indexOf(PAYLOAD) + PAYLOAD.length();
        return Json.items(Json.parse(body.substring(start, Math.max(start, body.indexOf("-->", start))))
                        .path("commands"))
                .map(ran -> new Ran(
                        Json.text(ran, "command"), ran.path("exit_status").asInt(), Json.text(ran, "output")))
                .toList();
    }

    private static List<Ran> legacyCommands(String body) {
        return LEGACY_ENTRY
                .matcher(body)
                .results()
                .map(entry -> new Ran(
                        entry.group(1), Integer.parseInt(entry.group(2)), requireNonNullElse(entry.group(3), "")))
                .toList();
    }
}
