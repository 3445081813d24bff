package orchestrator.world;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import orchestrator.cli.Wiring;
import orchestrator.daemon.Daemon;
import orchestrator.demo.Deployment;
import orchestrator.demo.ScriptedAgents;
import orchestrator.demo.github.Exchange;
import orchestrator.demo.github.Fault;
import orchestrator.demo.github.LocalComment;
import orchestrator.demo.github.LocalGitHub;
import orchestrator.demo.github.LocalIssue;
import orchestrator.demo.github.LocalRepository;
import orchestrator.event.Event;
import orchestrator.event.Events;
import orchestrator.git.Names;
import orchestrator.process.Threads;
import orchestrator.state.Label;
import orchestrator.state.LabelLook;
import orchestrator.state.Markers;
import orchestrator.state.PinnedCodec;
import orchestrator.text.CanonicalJson;
import orchestrator.text.Json;
import orchestrator.text.Text;

/**
 * One test's installation: a local GitHub, a clone, scripted agents and the real daemon. Each tick is a new daemon
 * running --once, so nothing but GitHub and the disk carries over.
 */
public final class World implements AutoCloseable {
    public static final String MAINTAINER = LocalRepository.MAINTAINER;

    private static final int MAX_TICKS = 24;
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    /** Something that the daemon emitted. */
    public record Emitted(Events.Origin origin, Event event) {}

    public final MovableClock clock = new MovableClock();
    public final Deployment deployment = new Deployment(clock);
    public final LocalGitHub github = deployment.github;
    public final Map<String, String> env = deployment.settings;
    public final LocalRepository repo;
    public final List<AgentRun> runs = new CopyOnWriteArrayList<>();
    public final List<LocalGitHub.Served> requests = Collections.synchronizedList(new ArrayList<>());
    public final List<Emitted> events = Collections.synchronizedList(new ArrayList<>());

    /** Answers a run, or returns null to have it behave well. */
    public volatile Function<AgentRun, ScriptedAgents.Reply> script = run -> null;

    /** An agent that is told of a slip only says the same again, and that turn is not among the runs. */
    public volatile boolean slipsAreRepeated;

    private final Map<Integer, ScriptedAgents.Reply> lastReplies = new ConcurrentHashMap<>();
    private final ScriptedAgents agents;
    private final Semaphore changes = new Semaphore(0);
    private volatile Daemon daemon;

    public World() {
        this("acme/widgets", "main");
    }

    public World(String slug, String base) {
        repo = deployment.repository(slug, base, Map.of("README.md", "# widgets\n", "shared.txt", "one\n"));
        agents = new ScriptedAgents(deployment.folder.resolve("bin"), this::answer);
        env.putAll(agents.settings());
        env.putAll(Map.of(
                "AGENT_SANDBOX",
                "off",
                "DECOMPOSE_AGENT",
                "claude --model plan",
                "DEV_AGENT",
                "claude --model dev",
                "REVIEW_AGENT",
                "codex -m review"));
        env.put("WORKFLOW_TRANSITION_GUARD", "enforce");
        // Most tests follow an issue by its comments. StatusTest has the default.
        env.put("PROGRESS_COMMENTS", "on");
        // Labels exist from the start, so that a test's first write is about its issue.
        LabelLook.all().forEach(look -> repo.labels.add(look.name()));
        github.listener = served -> {
            requests.add(served);
            changes.release();
        };
    }

    // The daemon

    public Wiring wiring() {
        return new Wiring(Map.copyOf(env), Optional.empty(), clock, warning -> {});
    }

    public void tick() {
        newDaemon().once();
        // One that died returns early, while the request that it died at may still be landing.
        stop();
    }

    public void tick(int times) {
        IntStream.range(0, times).forEach(time -> tick());
    }

    /** Ticks until the condition holds. */
    public void until(String what, BooleanSupplier holds) {
        for (int ticks = 0; ticks < MAX_TICKS && !holds.getAsBoolean(); ticks++) {
            tick();
        }
        assertThat(holds.getAsBoolean())
                .withFailMessage(() -> "still not: " + what + "\n" + this)
                .isTrue();
    }

    /** Starts a daemon that polls until the world is closed. */
    public void poll() {
        Threads.IO.execute(newDaemon()::poll);
    }

    /** While polling: waits for the condition, looking again after each request and each event. */
    public void await(String what, BooleanSupplier holds) throws InterruptedException {
        var deadline = Instant.now().plus(PATIENCE);
        while (!holds.getAsBoolean()) {
            assertThat(changes.tryAcquire(
                                    Duration.between(Instant.now(), deadline).toMillis(), TimeUnit.MILLISECONDS)
                            && Instant.now().isBefore(deadline))
                    .withFailMessage(() -> "still not: " + what + "\n" + this)
                    .isTrue();
            changes.drainPermits();
        }
    }

    /** The shutdown that a signal causes. */
    public void stop() {
        if (daemon != null) {
            daemon.stop();
        }
    }

    /** Runs the action just before the first request that matches is served. */
    public void before(Predicate<Exchange> request, Runnable action) {
        var done = new AtomicBoolean();
        var earlier = github.faults;
        github.faults = exchange -> {
            if (request.test(exchange) && !done.getAndSet(true)) {
                action.run();
            }
            return earlier.apply(exchange);
        };
    }

    /** Answers the requests that match with a fault, until {@link #heal}. */
    public void fail(Predicate<Exchange> request, Fault fault) {
        github.faults = exchange -> request.test(exchange) ? Optional.of(fault) : Optional.empty();
    }

    /** The first request that matches lands, and the daemon dies before it hears so. The next tick is a new one. */
    public void dieAt(Predicate<Exchange> request) {
        var dead = new AtomicReference<Daemon>();
        github.faults = exchange -> {
            var current = daemon;
            if (dead.get() == current) {
                return Optional.of(Fault.REFUSED);
            }
            if (dead.get() != null || !request.test(exchange)) {
                return Optional.empty();
            }
            dead.set(current);
            Threads.IO.execute(current::stop);
            return Optional.of(Fault.HUNG_UP);
        };
    }

    public void heal() {
        github.faults = exchange -> Optional.empty();
    }

    // What people do

    public LocalIssue open(String title, String... labels) {
        return repo.openIssue(MAINTAINER, title, "Please do it.", labels);
    }

    /** A new issue, taken as far as its ready ping. */
    public LocalIssue deliver() {
        var issue = open("Add the widget " + repo.issues().size());
        until("ready to merge", () -> ready(issue));
        return issue;
    }

    public LocalComment reply(LocalIssue on, String text) {
        return repo.comment(on, MAINTAINER, text);
    }

    public void relabel(LocalIssue issue, String... labels) {
        List.copyOf(issue.labels).forEach(label -> repo.removeLabel(issue, label));
        Arrays.stream(labels).forEach(label -> repo.addLabel(issue, label, MAINTAINER));
    }

    /** Leaves only so many characters free in the pinned comment, under the key "filler". */
    public void fillPinned(LocalIssue issue, int free) {
        pin(issue, state -> state.put("filler", "").remove(List.of("status_steps", "status_plan")));
        int room = PinnedCodec.LIMIT - pinned(issue).get(0).body.length();
        pin(issue, state -> state.put("filler", "x".repeat(room - free)));
    }

    /** Changes the pinned state behind the daemon's back, creating the comment if there is none. */
    public void pin(LocalIssue issue, Consumer<ObjectNode> change) {
        var state = state(issue);
        change.accept(state);
        var body = PinnedCodec.OPENING + " " + CanonicalJson.spaced(state) + "-->";
        pinned(issue).stream()
                .findFirst()
                .ifPresentOrElse(
                        comment -> repo.editComment(comment, body),
                        () -> repo.comment(issue, LocalRepository.BOT, body));
    }

    // What people see

    /** The issue's workflow labels without their prefix, joined by + if there are several. */
    public String stage(LocalIssue issue) {
        return issue.labels.stream()
                .flatMap(name -> Label.of(List.of(name)).stream())
                .map(Label::stage)
                .collect(joining("+"));
    }

    public List<String> labelHistory(LocalIssue issue) {
        return issue.labelHistory.stream()
                .map(labelled -> labelled.label().replace("workflow:", ""))
                .toList();
    }

    public List<LocalComment> pinned(LocalIssue issue) {
        return issue.comments.stream()
                .filter(comment -> comment.author.equals(LocalRepository.BOT) && PinnedCodec.isPinned(comment.body))
                .toList();
    }

    public ObjectNode state(LocalIssue issue) {
        var json = pinned(issue).stream()
                .findFirst()
                .map(comment -> comment.body.split("\n" + Markers.STATUS, 2)[0])
                .map(hidden -> Json.parse(hidden.substring(PinnedCodec.OPENING.length(), hidden.length() - 3)));
        return json.filter(JsonNode::isObject).map(ObjectNode.class::cast).orElseGet(Json::object);
    }

    /** What people see of the pinned comment. */
    public String status(LocalIssue issue) {
        return PinnedCodec.status(pinned(issue).get(0).body);
    }

    public boolean parked(LocalIssue issue) {
        return state(issue).path("awaiting_human").asBoolean();
    }

    /** The pinned reason; empty when it is null. */
    public String parkReason(LocalIssue issue) {
        return Json.text(state(issue), "park_reason");
    }

    /** The daemon's comments there that hold the text. */
    public List<LocalComment> said(LocalIssue on, String text) {
        return on.comments.stream()
                .filter(comment -> comment.author.equals(LocalRepository.BOT)
                        && comment.body.contains(text)
                        && !PinnedCodec.isPinned(comment.body))
                .toList();
    }

    /** The issue's newest pull request, or null. */
    public LocalIssue pull(LocalIssue issue) {
        return repo.pulls().stream()
                .filter(pull -> pull.branch.endsWith("/issue-" + issue.number))
                .reduce((older, newer) -> newer)
                .orElse(null);
    }

    /** Whether the ready ping stands for the pull request's present head. */
    public boolean ready(LocalIssue issue) {
        return pull(issue) != null
                && stage(issue).equals("in_review")
                && Json.text(state(issue), "ready_ping_sha").equals(pull(issue).head);
    }

    public List<String> files(String ref) {
        return repo.git.run("ls-tree", "-r", "--name-only", ref).lines().toList();
    }

    public Path clonePath() {
        return deployment.cloneOf(repo);
    }

    public Path worktree(LocalIssue issue) {
        return deployment
                .folder
                .resolve("worktrees")
                .resolve(new Names(repo.slug).directory())
                .resolve("issue-" + issue.number);
    }

    /** The runs of a role: plan, dev or review. */
    public List<AgentRun> ran(String role) {
        return runs.stream().filter(run -> run.role().equals(role)).toList();
    }

    public List<AgentRun> ran(String role, String stage) {
        return ran(role).stream().filter(run -> run.stage().equals(stage)).toList();
    }

    public <T extends Event> List<T> emitted(Class<T> kind) {
        return List.copyOf(events).stream()
                .map(Emitted::event)
                .filter(kind::isInstance)
                .map(kind::cast)
                .toList();
    }

    /** Whatever was posted or created twice. */
    public List<String> duplicates() {
        return repo.duplicates();
    }

    @Override
    public String toString() {
        return repo.issues().stream()
                        .map(issue -> "#" + issue.number + " " + labelHistory(issue) + " " + state(issue)
                                + said(issue, "").stream()
                                        .map(comment -> "\n  "
                                                + Text.head(Markers.stripped(comment.body), 300)
                                                        .replace('\n', ' '))
                                        .collect(joining()))
                        .collect(joining("\n"))
                + "\nruns: " + runs;
    }

    @Override
    public void close() {
        stop();
        agents.close();
        deployment.close();
    }

    private Daemon newDaemon() {
        stop();
        daemon = wiring().daemon((origin, event) -> {
            events.add(new Emitted(origin, event));
            changes.release();
        });
        return daemon;
    }

    private ScriptedAgents.Reply answer(ScriptedAgents.Call call) {
        int number = Integer.parseInt(call.directory().toString().replaceFirst(".*-", ""));
        if (slipsAreRepeated && call.prompt().contains(AgentRun.AFTER_A_SLIP)) {
            return lastReplies.get(number).after("true");
        }
        var role = call.option("--model", "-m").orElse("");
        var stage = stage(repo.issue(number));
        AgentRun run;
        synchronized (runs) {
            run = new AgentRun(
                    call,
                    role,
                    number,
                    stage,
                    1
                            + (int) ran(role, stage).stream()
                                    .filter(earlier -> earlier.issue() == number)
                                    .count());
            runs.add(run);
        }
        changes.release();
        var reply = Objects.requireNonNullElseGet(script.apply(run), run::behave);
        lastReplies.put(number, reply);
        return reply;
    }
}
