package orchestrator.stage.base;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import orchestrator.demo.ScriptedAgents;
import orchestrator.demo.github.Exchange;
import orchestrator.demo.github.LocalIssue;
import orchestrator.demo.github.LocalRepository;
import orchestrator.demo.github.PersonsGit;
import orchestrator.event.Event;
import orchestrator.git.Git;
import orchestrator.git.Names;
import orchestrator.process.Command;
import orchestrator.reply.Ran;
import orchestrator.review.ArtifactComment;
import orchestrator.review.Evidence;
import orchestrator.review.EvidenceFile;
import orchestrator.review.PostedReport;
import orchestrator.review.ReportComment;
import orchestrator.review.SavedReport;
import orchestrator.review.Subject;
import orchestrator.state.Markers;
import orchestrator.text.Digest;
import orchestrator.text.Json;
import orchestrator.world.World;

/** An issue whose pull request changes shared.txt and has its worktree, made without running an agent. */
final class OpenPullRequest implements AutoCloseable {
    static final String RESOLVE = "echo both > shared.txt && git add -A && GIT_EDITOR=true git rebase --continue";

    final World w;
    final LocalIssue issue;
    final LocalIssue pull;
    final String firstHead;

    OpenPullRequest(String label) {
        this(new World(), label);
    }

    OpenPullRequest(World w, String label) {
        this.w = w;
        w.env.put("VERIFY_TIMEOUT", "600");
        w.env.put("BASE_REFRESH", "always");
        issue = w.open("Add the widget", label);
        var branch = new Names(w.repo.slug).branch(issue.number);
        firstHead = w.repo.commit(branch, Map.of("shared.txt", "mine\n"), "feat: mine");
        pull = w.repo.openPull(LocalRepository.BOT, issue.title, "Resolves #" + issue.number, branch);
        long read = w.repo.comment(issue, LocalRepository.BOT, Markers.signed("Picked up.")).id;
        w.pin(
                issue,
                state -> state.put("branch", branch)
                        .put("pr_number", pull.number)
                        .put("dev_agent", "claude --model dev")
                        .put("implementing_published_sha", firstHead)
                        .put("review_round", 1)
                        .put("last_action_comment_id", read)
                        .put("user_content_hash", requirements()));
        new PersonsGit(w.clonePath()).run("fetch", "--quiet");
        new PersonsGit(w.clonePath())
                .run(
                        "worktree",
                        "add",
                        "--quiet",
                        "-b",
                        branch,
                        w.worktree(issue).toString(),
                        firstHead);
    }

    String moveBase() {
        return w.repo.commit(w.repo.base, Map.of(Digest.random(8) + ".txt", "new\n"), "feat: something else");
    }

    String moveBaseIntoConflict() {
        return w.repo.commit(w.repo.base, Map.of("shared.txt", "theirs\n"), "feat: theirs");
    }

    String personPushes() {
        return w.repo.commit(pull.branch, Map.of("human.txt", Digest.random(8)), "fix: by hand");
    }

    void edit(String body) {
        w.repo.edit(issue, issue.title, body);
    }

    /** The developer's replies under the conflict label, in order. */
    void developerSays(ScriptedAgents.Reply... replies) {
        w.script = run ->
                run.stage().equals("resolving_conflict") && run.nth() <= replies.length ? replies[run.nth() - 1] : null;
    }

    String sh(String commands) {
        return Git.output(new Command(
                        List.of("sh", "-ec", commands),
                        w.worktree(issue),
                        PersonsGit.ENVIRONMENT,
                        Duration.ofMinutes(1)))
                .strip();
    }

    boolean onBase() {
        return w.repo.git
                .command("merge-base", "--is-ancestor", w.repo.tip(w.repo.base).orElseThrow(), pull.head)
                .run()
                .ok();
    }

    String requirements() {
        return Digest.sha256(issue.title + "\0" + issue.body);
    }

    void pin(String key, Object value) {
        w.pin(issue, state -> state.set(key, Json.tree(value)));
    }

    /** Gives the commit a posted report, and records a review of it. */
    Subject reviewed(String commit) {
        int revision = pinned("developer_report_current").path("revision").asInt() + 1;
        var receipt = "issue-1-report-" + revision;
        var text = "Report " + revision;
        var body = new ReportComment(receipt, pull.number, revision, commit, requirements(), text).body();
        long id = w.repo.comment(pull, LocalRepository.BOT, body).id;
        var digest = Digest.sha256(text);
        pin(
                "developer_report_current",
                new PostedReport(
                        w.repo.slug,
                        pull.number,
                        pull.branch,
                        commit,
                        requirements(),
                        pull.number,
                        id,
                        digest,
                        revision,
                        SavedReport.Mode.PUBLISH));
        pin("developer_report_handoff", new PostedReport.Handoff(receipt, pull.number, revision, commit, null));
        var subject = new Subject(pull.number, commit, requirements(), revision, digest);
        pin("review_subject", subject);
        pin("review_returned_subject", subject);
        return subject;
    }

    /** A reviewer's account of the subject's commit that answers for this head. It is neither posted nor pinned. */
    Evidence evidence(Subject subject, String head, int revision) {
        return new Evidence(
                w.repo.slug,
                pull.number,
                pull.branch,
                head,
                requirements(),
                "issue-1-verification-" + revision + "-" + Digest.random(32),
                revision,
                subject,
                Evidence.Source.REVIEWER_REPORTED,
                subject.sha(),
                w.repo.git.run("rev-parse", subject.sha() + "^{tree}"),
                EvidenceFile.context(List.of(), Duration.ofMinutes(10)),
                List.of(new Ran("make check", 0, "all good")),
                null,
                null,
                null,
                null);
    }

    /** Posts the evidence and makes it the current one. */
    void settle(Evidence evidence) {
        var artifact = new ArtifactComment(evidence);
        long id = w.repo.comment(pull, LocalRepository.BOT, artifact.body()).id;
        pin("verification_evidence_current", evidence.postedAs(id));
        pin(
                "verification_evidence_handoff",
                new Evidence.Handoff(evidence.receipt(), pull.number, evidence.revision(), evidence.sha(), null));
        pin("verification_evidence_revision", evidence.revision());
    }

    /** Why each record in the evidence history is there. */
    List<String> retired() {
        return pinned("verification_evidence_history").findValuesAsText("retired");
    }

    /** The heads that the report debt names, the replaced one first. */
    List<String> debt() {
        var debt = pinned("developer_report_rewrite_debt");
        return debt.isObject()
                ? List.of(Json.text(debt, "previous_head"), Json.text(debt, "rewritten_head"))
                : List.of();
    }

    /** Each agent's run is cut short, so that a tick ends on the state that the run was launched in. */
    void interruptRuns() {
        w.script = run -> ScriptedAgents.Reply.saying("").after("kill -TERM $$");
    }

    String stage() {
        return w.stage(issue);
    }

    String parkReason() {
        return w.parkReason(issue);
    }

    JsonNode pinned(String key) {
        return w.state(issue).path(key);
    }

    List<String> outcomes() {
        return w.emitted(Event.ConflictRound.class).stream()
                .map(round -> requireNonNullElse(round.outcome(), round.action()))
                .toList();
    }

    static Predicate<Exchange> posting(String text) {
        return request -> request.method().equals("POST") && request.body().contains(text);
    }

    static boolean isPush(Exchange request) {
        return request.path().endsWith("/git-receive-pack");
    }

    @Override
    public void close() {
        w.close();
    }
}
