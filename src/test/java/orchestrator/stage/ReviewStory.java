package orchestrator.stage;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import orchestrator.demo.ScriptedAgents;
import orchestrator.demo.github.Exchange;
import orchestrator.demo.github.LocalIssue;
import orchestrator.demo.github.PersonsGit;
import orchestrator.text.Digest;
import orchestrator.text.Disk;
import orchestrator.world.AgentRun;
import orchestrator.world.Needs;
import orchestrator.world.World;
import org.junit.jupiter.api.AutoClose;

/** One issue on its way from implementing to a merge, for the tests of the review loop. */
public abstract class ReviewStory {
    @AutoClose
    protected final World w = new World();

    protected final LocalIssue issue = w.open("Add the widget");

    protected ReviewStory() {
        w.env.put("DECOMPOSE", "off");
    }

    /** The run of this role, stage and place answers so. Runs that no call names behave well. */
    protected void when(String role, String stage, int nth, Function<AgentRun, ScriptedAgents.Reply> reply) {
        var others = w.script;
        w.script = run -> run.is(role, stage, nth) ? reply.apply(run) : others.apply(run);
    }

    /** Something happens while that run is under way. */
    protected void during(String role, String stage, int nth, Runnable action) {
        when(role, stage, nth, run -> {
            action.run();
            return run.behave();
        });
    }

    protected void reviewerAsksForChanges(int nth) {
        when(
                "review",
                "validating",
                nth,
                run -> run.verdict("CHANGES_REQUESTED", "1. Handle the empty list, take " + nth + "."));
    }

    protected static ScriptedAgents.Reply says(String text) {
        return ScriptedAgents.Reply.saying(text);
    }

    /** A run that the provider's overload ends. */
    protected static ScriptedAgents.Reply crashed() {
        return ScriptedAgents.Reply.printing("crash", 1);
    }

    protected static Predicate<Exchange> posting(String text) {
        return request -> request.method().equals("POST")
                && request.body().contains(text)
                && !request.body().contains("orchestrator-state");
    }

    protected void untilStage(String stage) {
        w.until(stage, () -> w.stage(issue).equals(stage));
    }

    protected void untilReady() {
        w.until("ready", () -> w.ready(issue));
    }

    /** The reason is empty for a park that pins none. */
    protected void untilParked(String reason) {
        w.until(
                "parked as " + reason,
                () -> w.parked(issue) && w.parkReason(issue).equals(reason));
    }

    protected LocalIssue pull() {
        return w.pull(issue);
    }

    protected JsonNode pinned(String key) {
        return w.state(issue).path(key);
    }

    protected int round() {
        return pinned("review_round").asInt();
    }

    protected AgentRun last(String role) {
        return w.ran(role).get(w.ran(role).size() - 1);
    }

    protected String personPushes() {
        return w.repo.commit(pull().branch, Map.of("by-hand.txt", Digest.random(8)), "fix: by hand");
    }

    protected void editIssue(String body) {
        w.repo.edit(issue, issue.title, body);
    }

    protected void inCheckout(String... gitArguments) {
        new PersonsGit(w.worktree(issue)).run(gitArguments);
    }

    /** As a protected branch does. */
    protected void refusePushes(boolean refuse) {
        var hook = w.repo.git.directory().resolve("hooks/pre-receive");
        Disk.delete(hook);
        if (refuse) {
            Disk.unchecked(() -> Files.createDirectories(hook.getParent()));
            Disk.unchecked(() -> Files.createSymbolicLink(hook, Needs.program("false")));
        }
    }

    protected void assertTickIsQuiet() {
        int runs = w.runs.size();
        int comments = issue.comments.size() + pull().comments.size();
        var stage = w.stage(issue);
        w.tick();
        assertThat(List.<Object>of(
                        w.runs.size(), issue.comments.size() + pull().comments.size(), w.stage(issue)))
                .as(w::toString)
                .containsExactly(runs, comments, stage);
    }
}
