package orchestrator.dashboard;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import orchestrator.analytics.Board;
import orchestrator.analytics.Sinks;
import orchestrator.cli.InProcess;
import orchestrator.daemon.Daemon;
import orchestrator.dashboard.data.Sources;
import orchestrator.demo.Replies;
import orchestrator.demo.ScriptedAgents;
import orchestrator.demo.github.Fault;
import orchestrator.demo.github.LocalIssue;
import orchestrator.process.Threads;
import orchestrator.text.Disk;
import orchestrator.text.Json;
import orchestrator.world.AgentRun;
import orchestrator.world.World;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The board, status and logs beside a real daemon. */
class BoardInBrowserTest extends InBrowser {
    private final World world = new World();
    private Sinks sinks;
    private Daemon daemon;
    private URI url;

    @AfterEach
    void stop() {
        stopDaemon();
        world.close();
    }

    @Test
    void aBadTokenAndAnOutageAreNamedUntilTheyEnd() {
        world.env.put("GITHUB_TOKEN", "not-the-right-token");
        start();
        assertThat(browser.text("//main[contains(., 'Bad credentials')]"))
                .contains("acme/widgets is not being served")
                .doesNotContain("Nothing is in progress");
        assertThat(status())
                .contains("Warning: acme/widgets is not being served.", "Bad credentials")
                .doesNotContain("No live issues");

        world.env.put("GITHUB_TOKEN", world.github.token);
        start();
        browser.text("//h2[.='Nothing is in progress']");
        world.fail(request -> true, Fault.REFUSED);
        browser.text("//*[@id='warnings'][contains(., '502')]");
        world.heal();
        browser.text("//h2[.='Nothing is in progress']");

        daemon.stop();
        world.clock.skip(Duration.ofHours(1));
        assertThat(status()).contains("has stopped reporting");
    }

    @Test
    void eachCardHasItsStageItsTrueReasonAndItsWayOut() {
        world.env.put("MAX_PARALLEL_ISSUES_GLOBAL", "4");
        var failed = world.open("Planner fails");
        var untidy = world.open("Leaves files", "workflow:implementing");
        var reviewed = world.open("Reviewer fails", "workflow:implementing");
        var question = world.open("How does it work?", "question");
        var parent = world.open("Parent", "workflow:umbrella");
        var child = world.open("Child", "rejected");
        world.pin(parent, state -> state.putArray("children").add(child.number));
        var blocked = world.open("Blocked child", "workflow:blocked");
        world.pin(blocked, state -> state.put("parent_number", parent.number));
        world.script = run -> {
            if (run.issue() == failed.number || run.role().equals("review")) {
                return ScriptedAgents.Reply.saying("")
                        .after("echo the cause >&2")
                        .exiting(1);
            }
            return run.issue() == untidy.number
                    ? Replies.report("Done.").after(AgentRun.commit("a.txt", 1) + "; echo x > stray-$RANDOM.txt")
                    : null;
        };
        start();

        assertThat(card("Needs you", failed, "The planner's run failed.")).contains("Reply /orchestrator continue");
        assertThat(browser.text("//a[@href='%s/acme/widgets/issues/1'][.='Reply on the issue']/ancestor::article//h3"
                        .formatted(world.github.url())))
                .isEqualTo(failed.title);
        card("Needs you", untidy, "Files were left uncommitted.");
        card("Needs you", parent, "One of its sub-issues was rejected.");
        card("Waiting", reviewed, "The reviewer's run failed.");
        card("Needs you", question, "The question has an answer.");
        assertThat(card("Waiting", blocked, "Waits for")).contains("blocked");
        assertThat(status())
                .containsSubsequence(
                        "Needs a person",
                        "The planner's run failed.",
                        "/issues/1",
                        "In progress",
                        "The reviewer's run failed.");
        assertFitsAPhone();

        var board = Board.read(world.wiring().configuration().stateDir()).get(0);
        var other = ProcessHandle.current().parent().orElseThrow();
        Disk.write(
                world.wiring().configuration().stateDir().resolve("boards/" + other.pid() + ".json"),
                Json.tree(new Board.Snapshot(
                                other.pid(),
                                other.info().startInstant().orElseThrow(),
                                board.writtenAt(),
                                board.cards(),
                                Map.of()))
                        .toString());
        open(url, "/");
        assertThat(strings("return [...document.querySelectorAll('article')].map(it => it.id)"))
                .hasSize(6)
                .doesNotHaveDuplicates();
        Disk.delete(world.wiring().configuration().stateDir().resolve("boards/" + other.pid() + ".json"));

        world.relabel(question, "workflow:blocked");
        browser.text("//article[contains(., 'How does it work?')]//*[@data-stage='blocked']");
        for (var issue : List.of(question, blocked)) {
            open(url, "/issue?repo=acme/widgets&issue=" + issue.number);
            assertThat(figures()).contains("Stage=blocked");
        }
        open(url, "/issue?repo=acme/widgets&issue=1");
        assertThat(card("Where it stands")).contains("The planner's run failed.");
        assertThat(card("Failed runs")).contains("Exit status 1.", "the cause");
    }

    @Test
    void aRunIsWatchedFromItsSetupToItsMerge() throws Exception {
        world.env.putAll(Map.of(
                "SETUP_COMMANDS",
                until("set-up"),
                "VERIFY_COMMANDS",
                until("verified"),
                "SOME_TOKEN",
                "hunter2hunter2"));
        var steps = """
    {"type":"assistant","message":{"content":[{"type":"tool_use","id":"a","name":"Bash","input":{"command":"echo hunter2hunter2"}}]}}""";
        var more = """
    {"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"a","content":"hunter2\\u001b[1mhunter2 was printed"}]}}""";
        var printing = "; { printf '%%s\\n' '%s'; %s; printf '%%s\\n' '%s'; %s; } >/proc/$$/fd/1"
                .formatted(steps, until("step"), more, until("end"));
        world.script = run -> {
            if (run.role().equals("review")) {
                return Replies.verdict(
                        run.call().directory(), "APPROVED", "Looks right.", world.env.get("VERIFY_COMMANDS"));
            }
            return run.is("dev", "implementing", 1) ? run.behave().after(AgentRun.commit("a.txt", 1) + printing) : null;
        };
        var issue = world.open("Add it", "workflow:implementing");
        start();
        var logs = CompletableFuture.supplyAsync(
                () -> InProcess.run(world, "logs", "-f", "#1").out(), Threads.IO);

        card("Running", issue, "setup command, for");
        allow("set-up");
        card("Running", issue, "echo ***");
        browser.click("//a[.='Watch it live']");
        browser.text("//*[@id='steps']//pre[.='command: echo ***']");
        allow("step");
        browser.text("//*[@id='steps']//pre[.='*** was printed']");
        assertThat(card("Where it stands")).doesNotContain("Silent");
        world.clock.skip(Duration.ofMinutes(5));
        browser.text("//*[contains(@class, 'standing bad')][contains(., 'Silent for')]");
        assertThat(status()).contains("SILENT for");
        assertFitsAPhone();
        allow("end");

        open(url, "/");
        card("Running", issue, "verify command, for");
        allow("verified");
        assertThat(card("Needs you", issue, "Waits for a merge.")).contains("Open pull request #2");

        world.repo.commit(world.pull(issue).branch, Map.of("own.txt", "mine\n"), "feat: my own");
        browser.text("//*[@aria-label='Needs you']/article[not(contains(., '3 runs'))]");
        world.repo.review(world.pull(issue), World.MAINTAINER, "CHANGES_REQUESTED", "");
        assertThat(card("Needs you", issue, "approval")).contains("Approve the pull request");
        world.repo.merge(world.pull(issue));
        assertThat(card("Finished in the last day", issue, "Done")).contains("Add it", "PR #2");
        assertThat(logs.get(2, TimeUnit.MINUTES))
                .containsSubsequence(
                        "A setup command started",
                        "The developer started on claude",
                        "command: echo ***",
                        "*** was printed",
                        "ended with exit status 0",
                        "Entered done")
                .containsOnlyOnce("was printed")
                .doesNotContain("hunter2");

        start();
        card("Finished in the last day", issue, "Done");
        world.clock.skip(Duration.ofHours(25));
        assertThat(status()).doesNotContain("Add it");
    }

    @Test
    void aDeletedIssuesCardGoesWhileSomeTextIsSelected() {
        world.env.put("POLL_INTERVAL", "1");
        var issues = Stream.of("Deleted", "Kept")
                .map(title -> world.open(title, "workflow:implementing"))
                .toList();
        issues.forEach(issue ->
                world.pin(issue, state -> state.put("awaiting_human", true).put("park_reason", "agent_timeout")));
        start();
        issues.forEach(issue -> card("Needs you", issue, "ran out of time"));
        browser.script("getSelection().selectAllChildren(document.querySelector(`[id$='#2'] h3`))");
        issues.get(0).deleted = true;
        browser.text("//*[@id='lanes'][not(contains(., 'Deleted'))]");
        assertThat(browser.script("return getSelection().toString()").asText().strip())
                .isEqualTo("Kept");
    }

    @Test
    void aRunThatARestartCutShortIsListedWithThatCause() {
        world.script = run -> run.behave().after(until("never"));
        var issue = world.open("Add it", "workflow:implementing");
        start();
        card("Running", issue, "developer (claude)");
        start();
        card("Running", issue, "2 runs");
        open(url, "/issue?repo=acme/widgets&issue=1");
        assertThat(rows("Runs")).singleElement().asString().contains("developer", "failed");
        assertThat(card("Failed runs")).contains("The daemon was stopped.");
    }

    private void start() {
        stopDaemon();
        world.env.put("WATCH_INTERVAL", "1");
        var wiring = world.wiring();
        sinks = new Sinks(wiring.configuration(), world.clock);
        daemon = wiring.daemon(sinks);
        Threads.IO.execute(daemon::poll);
        url = serve(Sources.of(wiring.configuration(), Optional.empty(), world.clock));
        open(url, "/");
        browser.hurry();
    }

    private void stopDaemon() {
        Optional.ofNullable(daemon).ifPresent(Daemon::stop);
        Optional.ofNullable(sinks).ifPresent(Sinks::close);
    }

    private String status() {
        return InProcess.run(world, "status").out();
    }

    /** Waits, without loading the page again, until the issue's card is in that lane and says that. */
    private static String card(String lane, LocalIssue issue, String words) {
        return browser.text("//section[@aria-label='%s']/article[@id='acme/widgets#%d'][contains(., \"%s\")]"
                .formatted(lane, issue.number, words));
    }

    /** A command that lasts until the test allows it to end. */
    private String until(String gate) {
        var script = folder.resolve(gate + ".sh");
        Disk.write(script, "until test -e " + folder.resolve(gate) + "; do sleep 0.1; done");
        return "sh " + script;
    }

    private void allow(String gate) {
        Disk.write(folder.resolve(gate), "");
    }
}
