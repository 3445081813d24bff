package orchestrator.stage.oversized;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import orchestrator.demo.Replies;
import orchestrator.demo.ScriptedAgents.Reply;
import orchestrator.demo.github.LocalComment;
import orchestrator.demo.github.LocalIssue;
import orchestrator.demo.github.PersonsGit;
import orchestrator.world.AgentRun;
import orchestrator.world.World;

/** An issue in a world whose ceiling is 50 lines, with a queue of replies for its adjudicator and its developer. */
final class LateStory implements AutoCloseable {
    static final Reply SINGLE =
            ruling(Map.of("decision", "single", "split_blocker", "One generator wrote it.", "rationale", "One table."));
    static final Reply QUESTION = ruling(Map.of("decision", "question", "question", "Is big.txt meant to be here?"));
    static final Reply SPLIT = ruling(Map.of("decision", "split", "children", List.of(half(1, 20), half(2, 20))));

    final World w;
    final LocalIssue issue;
    final Queue<Reply> rulings = new ConcurrentLinkedQueue<>();
    final Queue<Reply> revisions = new ConcurrentLinkedQueue<>();

    /** Answers the issue's other runs, or returns null to have them behave well. */
    volatile Function<AgentRun, Reply> script = run -> null;

    LateStory(World world) {
        w = world;
        w.env.put("MAX_ADDED_LINES", "50");
        w.env.put("WORKFLOW_TRANSITION_GUARD", "enforce");
        issue = w.open("Add the table", "workflow:implementing");
        w.script = run -> {
            if (run.issue() == issue.number && run.stage().equals("decomposing")) {
                return (run.role().equals("plan") ? rulings : revisions).poll();
            }
            return run.issue() == issue.number ? script.apply(run) : null;
        };
    }

    /** The developer's first commit is too large. */
    static LateStory beforePullRequest(World world, Reply... rulings) {
        var story = new LateStory(world).ruled(rulings);
        story.script = run -> run.is("dev", "implementing", 1) ? big() : null;
        return story;
    }

    /** The fix for the reviewer's first findings is too large. */
    static LateStory overPullRequest(World world, Reply... rulings) {
        var story = new LateStory(world).ruled(rulings);
        story.script = run -> run.is("review", "validating", 1)
                ? run.verdict("CHANGES_REQUESTED", "Add the table.")
                : run.is("dev", "fixing", 1) ? big() : null;
        return story;
    }

    static Reply big() {
        return Replies.report("Added the table.").after(AgentRun.commit("big.txt", 60));
    }

    static Reply ruling(Map<String, ?> fields) {
        return Replies.manifest("orchestrator-late-manifest", fields);
    }

    static Map<String, ?> half(int number, int estimate) {
        return Map.of(
                "title", "Half " + number,
                "body", "Build half " + number + ".",
                "estimated_added_lines", estimate);
    }

    LateStory ruled(Reply... replies) {
        rulings.addAll(List.of(replies));
        return this;
    }

    void untilStage(String stage) {
        w.until(stage, () -> w.stage(issue).equals(stage) && settled());
    }

    void untilParked(String reason) {
        w.until(reason, () -> w.parkReason(issue).equals(reason) && settled());
    }

    void untilReady() {
        w.until("ready", () -> w.ready(issue));
    }

    /** Waits for the ruling that it is one piece, and authorizes the held commit. */
    String authorize() {
        untilParked("late_single_decision");
        var commit = text("late_candidate_sha");
        reply("/orchestrator authorize-oversized " + commit);
        return commit;
    }

    void reply(String text) {
        w.reply(issue, text);
    }

    @Override
    public void close() {
        w.close();
    }

    void setOpen(boolean open) {
        w.repo.setOpen(issue, open);
    }

    String text(String key) {
        return w.state(issue).path(key).asText("");
    }

    LocalIssue pull() {
        return w.pull(issue);
    }

    List<LocalComment> said(String text) {
        return w.said(issue, text);
    }

    void saidOnce(String text) {
        assertThat(said(text)).as("%s in\n%s", text, w).hasSize(1);
    }

    PersonsGit checkout() {
        return new PersonsGit(w.worktree(issue));
    }

    List<LocalIssue> children() {
        return w.repo.issues().stream()
                .filter(each -> each.body.contains("late-child:issue=" + issue.number + ":"))
                .toList();
    }

    List<String> snapshots() {
        return w.repo.refs().keySet().stream()
                .filter(ref -> ref.startsWith("refs/orchestrator/"))
                .toList();
    }

    /** Keeps the children from running, so that a test pays only for their parent. */
    void endChildren(String label) {
        for (var child : children()) {
            w.relabel(child, label);
            w.repo.setOpen(child, false);
        }
    }

    private boolean settled() {
        return !w.state(issue).has("outbox");
    }
}
