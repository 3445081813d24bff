package orchestrator.stage.base;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import orchestrator.demo.ScriptedAgents;
import orchestrator.demo.github.Exchange;
import orchestrator.demo.github.LocalIssue;
import orchestrator.demo.github.LocalRepository;
import orchestrator.demo.github.PersonsGit;
import orchestrator.event.Event;
import orchestrator.git.Git;
import orchestrator.git.Names;
import orchestrator.process.Command;
import orchestrator.state.Markers;
import orchestrator.text.Digest;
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
                        .put("user_content_hash", Digest.sha256(issue.title + "\0" + issue.body)));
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

    static boolean isPush(Exchange request) {
        return request.path().endsWith("/git-receive-pack");
    }

    @Override
    public void close() {
        w.close();
    }
}
