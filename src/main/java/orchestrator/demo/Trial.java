package orchestrator.demo;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import orchestrator.analytics.Dollars;
import orchestrator.config.AgentSpec;
import orchestrator.config.BadSettings;
import orchestrator.config.Encoding;
import orchestrator.config.Setting;
import orchestrator.demo.github.LocalIssue;
import orchestrator.demo.github.LocalRepository;
import orchestrator.demo.github.PersonsGit;
import orchestrator.engine.Parking;
import orchestrator.event.Event;
import orchestrator.git.Git;
import orchestrator.git.Names;
import orchestrator.process.Command;
import orchestrator.state.Markers;
import orchestrator.state.PinnedCodec;
import orchestrator.text.Disk;
import orchestrator.text.Text;
import org.jspecify.annotations.Nullable;

/** The user's own agent does a task on a throwaway copy of their repository, of which the original is only read. */
public final class Trial implements Demo {
    private static final String BASE = "main";
    private static final int MAX_TASK = 60_000;
    private static final int MAX_TITLE = 72;

    /** The settings that are taken from the user's environment. The others would lead out of the trial. */
    private static final Pattern HONOURED = Pattern.compile(
            "\\w+_BIN|(AGENT|SANDBOX)_\\w+|PASS_ENV|REVIEW_TIMEOUT|(SETUP|VERIFY)_\\w+|EXTRA_INSTRUCTIONS|MAX_\\w+|PRICES_FILE|ORCHESTRATOR_TOKEN_FILE");

    /** What the user asked for. */
    public record Order(Path repository, AgentSpec agent, String task) {
        /** Throws IllegalArgumentException, saying what to give instead. */
        public static Order of(String path, String agent, String task) {
            if (Text.trim(task).isEmpty() || Text.length(task) > MAX_TASK) {
                throw new IllegalArgumentException("The task must have between 1 and " + MAX_TASK + " characters");
            }
            BadSettings.throwIfAny(Encoding.problems(Map.of("--repo", path, "--agent", agent, "The task", task)));
            var folder = Path.of(path).toAbsolutePath();
            var top = !Files.isDirectory(folder)
                    ? new Command.Result(1, "", "no such folder")
                    : new PersonsGit(folder)
                            .command("rev-parse", "--show-toplevel", "HEAD")
                            .run();
            if (!top.ok()) {
                throw new IllegalArgumentException("--repo must be a git checkout with a commit, but " + path
                        + " is not: " + top.errors().lines().findFirst().orElse(""));
            }
            try {
                return new Order(
                        Path.of(top.output().lines().findFirst().orElseThrow()),
                        AgentSpec.parse(agent),
                        Text.trim(task));
            } catch (IllegalArgumentException e) {
                throw new IllegalArgumentException("--agent must be claude or codex, not '" + agent + "'", e);
            }
        }
    }

    private final Deployment deployment;
    private final Order order;
    private final Consumer<String> out;
    private final Supplier<Optional<String>> answers;
    private final LocalRepository repository;
    private final Narrator narrator;
    private final BlockingQueue<Event.Standing> standings = new LinkedBlockingQueue<>();
    private final AtomicReference<Event.@Nullable AgentActivity> lastActivity = new AtomicReference<>();

    public Trial(
            Deployment deployment,
            Order order,
            Map<String, String> environment,
            Consumer<String> out,
            Supplier<Optional<String>> answers) {
        this.deployment = deployment;
        this.order = order;
        this.out = out;
        this.answers = answers;
        repository = deployment.github.create("demo/trial", BASE);
        // A fetch leaves no link or path back to the original. A partial clone must not fill itself in for it.
        new Git(repository.git.directory(), PersonsGit.ENVIRONMENT)
                .with(Map.of("GIT_NO_LAZY_FETCH", "1"))
                .run(
                        "fetch",
                        "--quiet",
                        "--no-tags",
                        "--update-shallow",
                        "--no-write-fetch-head",
                        order.repository.toString(),
                        "HEAD:refs/heads/" + BASE);
        repository.refsMoved();
        deployment.serve(repository);
        narrator = new Narrator(out, repository);
        deployment.github.listener = narrator::hear;
        configure(environment);
    }

    @Override
    public boolean play() throws InterruptedException {
        """
        orchestrator demo, on a copy of %s at its last commit

        Real:      the daemon, git, and %s, which develops and reviews. Its runs are paid for as usual.
        Simulated: GitHub (a server on this machine). Your repository is only read. Ctrl+C stops.

        """.formatted(order.repository, order.agent.backend()).lines().forEach(out);
        var title = Text.head(order.task.lines().findFirst().orElseThrow(), MAX_TITLE);
        narrator.say("you", "open issue #1 \"" + title + "\"");
        var issue = repository.openIssue(LocalRepository.MAINTAINER, title, order.task);
        while (true) {
            var standing = standings.take();
            var said = lastSaid(issue);
            if (said.isEmpty()) {
                continue;
            }
            out.accept("");
            out.accept("Agent runs: %d. Cost: %s."
                    .formatted(
                            standing.runs(),
                            standing.costUsd() == null ? "unknown" : Dollars.shown(standing.costUsd())));
            if (!Parking.of(issue.state()).is()) {
                return true;
            }
            out.accept("The daemon needs a person:");
            Markers.stripped(said.get()).indent(4).lines().forEach(out);
            var answer = answers.get().filter(text -> !text.isBlank());
            if (answer.isEmpty()) {
                return false;
            }
            standings.clear();
            repository.comment(issue, LocalRepository.MAINTAINER, answer.get());
        }
    }

    @Override
    public LocalRepository repository() {
        return repository;
    }

    @Override
    public void hear(Event event) {
        if (event instanceof Event.Standing standing && standing.needsPerson()) {
            standings.add(standing);
        } else if (event instanceof Event.AgentSpawn spawn) {
            narrator.say(Text.lower(spawn.run().role().name()), "starts");
        } else if (event instanceof Event.AgentActivity activity
                && !activity.equals(lastActivity.getAndSet(activity))) {
            narrator.say("", activity.summary());
        }
    }

    /** The original is out of the agents' sight, unless that would hide their home or the copy too. */
    @Override
    public List<Path> hidden() {
        var home = Path.of(deployment.settings.getOrDefault("HOME", "/"));
        var gitDir = new PersonsGit(order.repository).run("rev-parse", "--path-format=absolute", "--git-common-dir");
        return Stream.of(order.repository, Path.of(gitDir))
                .filter(path -> !home.startsWith(path) && !deployment.folder.startsWith(path))
                .toList();
    }

    /** Whatever was committed is shown and saved, also when the trial was cut short: it has been paid for. */
    @Override
    public void close() {
        var branch = new Names(repository.slug).branch(1);
        var git = repository.git;
        // Taken out of the clone first, since an agent could have set its config to run something.
        var fetch =
                git.command("fetch", "--quiet", deployment.cloneOf(repository).toString(), "+" + branch + ":" + branch);
        out.accept("");
        if (!fetch.run().ok() || git.run("rev-list", "-1", BASE + ".." + branch).isEmpty()) {
            out.accept("Nothing was committed.");
            return;
        }
        var bundle = Disk.unchecked(() -> Files.createTempDirectory("orchestrator-result-"))
                .resolve("branch.bundle");
        git.run("bundle", "create", "--quiet", bundle.toString(), BASE + ".." + branch);
        Git.output(git.command("diff", "--stat", "--patch", BASE + "..." + branch))
                .lines()
                .forEach(out);
        out.accept("");
        out.accept("To have this as a branch, run in your repository:");
        out.accept("    git fetch %s %s:orchestrator-demo-%s"
                .formatted(ScriptedAgents.quoted(bundle.toString()), branch, git.run("rev-parse", "--short", branch)));
    }

    private void configure(Map<String, String> environment) {
        var settings = deployment.settings;
        var names = Setting.all().stream().map(Setting::name).collect(Collectors.toSet());
        environment.forEach((name, value) -> {
            if (!name.equals("GITHUB_TOKEN")
                    && (!names.contains(name) || HONOURED.matcher(name).matches())) {
                settings.put(name, value);
            }
        });
        var direct = environment.getOrDefault("no_proxy", environment.getOrDefault("NO_PROXY", ""));
        settings.putAll(Map.of(
                "no_proxy",
                direct.isEmpty() ? "127.0.0.1" : direct + ",127.0.0.1",
                "DEV_AGENT",
                order.agent.text(),
                "REVIEW_AGENT",
                order.agent.text(),
                "DECOMPOSE_AGENT",
                order.agent.text(),
                "DECOMPOSE",
                "off",
                "WATCH_INTERVAL",
                "1"));
    }

    /** The daemon's comment, unless the user has had the last word and the daemon has yet to read it. */
    private static Optional<String> lastSaid(LocalIssue issue) {
        return issue.comments.stream()
                .filter(comment -> !PinnedCodec.isPinned(comment.body))
                .reduce((older, newer) -> newer)
                .filter(comment -> comment.author.equals(LocalRepository.BOT))
                .map(comment -> comment.body);
    }
}
