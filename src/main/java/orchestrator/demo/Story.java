package orchestrator.demo;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import orchestrator.demo.github.LocalCheck;
import orchestrator.demo.github.LocalGitHub;
import orchestrator.demo.github.LocalIssue;
import orchestrator.demo.github.LocalRepository;
import orchestrator.process.Unavailable;
import orchestrator.state.Label;
import orchestrator.text.Disk;

/** The demo: one issue goes to a merged pull request, past a red check, with the real daemon and scripted agents. */
public final class Story implements Demo {
    private static final Duration PATIENCE = Duration.ofMinutes(2);
    private static final String TEST = "sh test.sh";

    private final Consumer<String> out;
    private final LocalRepository repository;
    private final Narrator narrator;
    private final ScriptedAgents agents;
    private final CompletableFuture<LocalIssue> pinged = new CompletableFuture<>();
    private final CompletableFuture<Boolean> done = new CompletableFuture<>();
    private final Set<String> checked = ConcurrentHashMap.newKeySet();

    public Story(Deployment deployment, Consumer<String> out) {
        this.out = out;
        repository = deployment.repository(
                "acme/greeter",
                "main",
                Map.of(
                        ".github/pull_request_template.md",
                        "## What and why\n\n## How it was tested\n",
                        "README.md",
                        "# greeter\n\nRun `sh greet.sh`.\n",
                        "greet.sh",
                        "echo \"Hello, ${name:-world}!\"\n",
                        "test.sh",
                        "test \"$(sh greet.sh)\" = 'Hello, world!'\n"));
        narrator = new Narrator(out, repository);
        agents = new ScriptedAgents(deployment.folder.resolve("bin"), this::act);
        deployment.settings.putAll(agents.settings());
        deployment.settings.putAll(Map.of(
                "AGENT_SANDBOX",
                "off",
                "WATCH_INTERVAL",
                "1",
                "VERIFY_COMMANDS",
                TEST,
                "REVIEW_AGENT",
                "codex -m gpt-5.4"));
        deployment.github.listener = this::follow;
    }

    @Override
    public boolean play() throws InterruptedException {
        """
                orchestrator demo

                Real:      the daemon, git, the worktree, and the verify command.
                Simulated: GitHub (a server on this machine), its CI, the agents (scripts, so costs are made up),
                           and the maintainer. Nothing leaves this machine.

                """.lines().forEach(out);
        narrator.say("maintainer", "opens issue #1 \"Greet people by name\"");
        repository.openIssue(
                LocalRepository.MAINTAINER, "Greet people by name", "`sh greet.sh NAME` should greet NAME.");
        var pull = await(pinged);
        narrator.say("maintainer", "merges #" + pull.number);
        repository.merge(pull);
        await(done);
        var landed = repository.git.run("show", "--format=%s", "main").indent(4);
        """

                What landed on main:

                %s
                Try your own agent on a copy of your repository: demo --repo PATH --agent claude "a task"
                To serve a real repository, see README.md.
                """.formatted(landed).lines().forEach(out);
        return true;
    }

    @Override
    public LocalRepository repository() {
        return repository;
    }

    @Override
    public void close() {
        agents.close();
    }

    private static <T> T await(Future<T> moment) throws InterruptedException {
        try {
            return moment.get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
        } catch (ExecutionException | TimeoutException e) {
            throw new Unavailable("the issue is stuck; run it with --log-level DEBUG to see why", e);
        }
    }

    private void follow(LocalGitHub.Served served) {
        var request = served.request();
        narrator.hear(served);
        if (request.write()) {
            repository.pulls().stream().filter(pull -> checked.add(pull.head)).forEach(this::runChecks);
        }
        if (request.path().endsWith("/1/comments") && request.body().contains(":bell:")) {
            pinged.complete(repository.pulls().get(0));
        } else if (request.write() && repository.issue(1).labels.equals(List.of("done"))) {
            done.complete(true);
        }
    }

    /** The simulated CI wants a change log entry, which the developer does not know at first. */
    private void runChecks(LocalIssue pull) {
        boolean passes = repository.git.run("ls-tree", "--name-only", pull.head).contains("CHANGELOG.md");
        repository.report(
                pull.head,
                LocalCheck.run(
                        "changelog",
                        passes ? "success" : "failure",
                        passes ? "" : "CHANGELOG.md has no entry for this change"));
        narrator.say("CI", "check \"changelog\" " + (passes ? "passes" : "fails") + " on " + pull.head);
    }

    private ScriptedAgents.Reply act(ScriptedAgents.Call call) {
        var stage = Label.of(repository.issue(1).labels).orElseThrow();
        return switch (stage) {
            case DECOMPOSING ->
                told("planner", "reads the issue and the code", Replies.single("One script and its test."));
            case IMPLEMENTING ->
                told(
                        "developer",
                        "changes greet.sh, adds a test, and commits",
                        Replies.report("`greet.sh` greets its first argument. `sh test.sh` passes.")
                                .after("echo 'echo \"Hello, ${1:-world}!\"' > greet.sh && "
                                        + Replies.commit(
                                                "test.sh",
                                                "test \"$(sh greet.sh you)\" = 'Hello, you!'\n",
                                                "feat: greet people by name")));
            case VALIDATING ->
                told(
                        "reviewer",
                        "reads the diff and the report, and approves",
                        Replies.verdict(call.directory(), "APPROVED", "It does what the issue asks.", TEST));
            case FIXING ->
                told(
                        "developer",
                        "reads the failed check, and adds the change log entry",
                        Replies.report("""
## What and why

`sh greet.sh NAME` now greets NAME. With no name it still greets the world. The change log has an entry.

## How it was tested

`sh test.sh` passes, with a new case for a name.""")
                                .after(Replies.commit(
                                        "CHANGELOG.md", "- Greets people by name.\n", "docs: add a change log entry")));
            default ->
                Disk.read(call.directory().resolve("README.md")).orElse("").contains("NAME")
                        ? told("developer", "finds the docs up to date", Replies.noDocs("The README covers it."))
                        : told(
                                "developer",
                                "updates the README",
                                ScriptedAgents.Reply.saying("Documented.")
                                        .after(Replies.commit(
                                                "README.md",
                                                "To greet someone, run `sh greet.sh NAME`.\n",
                                                "docs: describe the name")));
        };
    }

    private ScriptedAgents.Reply told(String who, String what, ScriptedAgents.Reply reply) {
        narrator.say(who, what);
        return reply;
    }
}
