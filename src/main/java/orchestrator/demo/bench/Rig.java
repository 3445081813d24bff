package orchestrator.demo.bench;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.time.Clock;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import orchestrator.config.BadSettings;
import orchestrator.demo.Deployment;
import orchestrator.demo.Replies;
import orchestrator.demo.ScriptedAgents;
import orchestrator.demo.github.LocalGitHub;
import orchestrator.demo.github.LocalIssue;
import orchestrator.demo.github.LocalRepository;
import orchestrator.engine.Branch;
import orchestrator.engine.Parking;
import orchestrator.git.Names;
import orchestrator.process.Threads;
import orchestrator.review.PingState;
import orchestrator.state.Label;
import orchestrator.state.Park;
import orchestrator.text.Json;
import orchestrator.text.Lists;
import orchestrator.text.Text;
import org.jspecify.annotations.Nullable;

/** What a benchmark runs on: a local GitHub that counts requests, agents that answer at once, and the real daemon. */
public final class Rig implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofMinutes(5);
    private static final Duration QUIET = Duration.ofSeconds(6);
    private static final Pattern ISSUE = Pattern.compile("/repos/([^/]+/[^/]+)/issues/(\\d+)");

    /** One issue of one repository. */
    record Item(LocalRepository repository, LocalIssue issue) {
        boolean pinged() {
            return PingState.of(issue.state()).head().isPresent();
        }

        String name() {
            return repository.slug + "#" + issue.number;
        }

        /** A park that lifts by itself needs none. */
        boolean needsPerson() {
            return Parking.of(issue.state())
                    .park()
                    .filter(park -> park.lift() != Park.Lift.RETRY)
                    .isPresent();
        }

        String lastWords() {
            return name() + " "
                    + Lists.last(issue.comments, 1).stream()
                            .map(comment -> Text.head(comment.body, 300))
                            .collect(joining());
        }

        LocalIssue pull() {
            return repository.issue(Branch.of(issue.state()).pull().orElseThrow());
        }
    }

    /** What the daemon has cost so far. A conditional request that finds no change takes no quota. */
    record Spent(long requests, long quota, long writes, long cpuMs) {
        Spent since(Spent before) {
            return new Spent(
                    requests - before.requests, quota - before.quota, writes - before.writes, cpuMs - before.cpuMs);
        }

        Map<String, Double> per(double units) {
            var shares = new LinkedHashMap<String, Double>();
            Json.tree(this)
                    .properties()
                    .forEach(cost -> shares.put(
                            cost.getKey(), Math.round(10 * cost.getValue().asLong() / units) / 10.0));
            return shares;
        }
    }

    final Sizes sizes;
    final Deployment deployment = new Deployment(Clock.systemUTC());
    final List<LocalRepository> repositories;

    /** How many agents have been started for each issue. */
    final Map<Item, Integer> runs = new ConcurrentHashMap<>();

    final Class<?> main;

    /** Given what an agent would do, says what it does. */
    volatile BiFunction<ScriptedAgents.Call, ScriptedAgents.Reply, ScriptedAgents.Reply> script =
            (call, usual) -> usual;

    private final ScriptedAgents agents =
            new ScriptedAgents(deployment.folder.resolve("bin"), call -> script.apply(call, act(call)));
    private final AtomicLong requests = new AtomicLong();
    private final AtomicLong quota = new AtomicLong();
    private final AtomicLong writes = new AtomicLong();
    private final Set<String> read = ConcurrentHashMap.newKeySet();
    private volatile long lastQuotaAt;
    private volatile @Nullable DaemonProcess daemon;

    /** The settings are added to the rig's own, and cannot replace those. */
    public Rig(Class<?> main, Sizes sizes, Map<String, String> settings) {
        this.main = main;
        this.sizes = sizes;
        repositories = IntStream.range(0, sizes.repositories())
                .mapToObj(n -> deployment.repository("bench/repo" + n, "main", Map.of("README.md", "# bench\n")))
                .toList();
        deployment.settings.putAll(agents.settings());
        var taken = settings.keySet().stream()
                .map(name -> name.toUpperCase(Locale.ROOT))
                .filter(deployment.settings::containsKey)
                .toList();
        if (!taken.isEmpty()) {
            close();
            throw new BadSettings(List.of("The benchmark sets these itself: " + String.join(", ", taken)));
        }
        deployment.settings.put("AGENT_SANDBOX", "off");
        deployment.settings.putAll(settings);
        deployment.github.latency = sizes.latency();
        deployment.github.listener = this::count;
        IntStream.range(0, sizes.strangers())
                .mapToObj(this::repository)
                .forEach(repository -> repository.comment(
                        repository.openIssue("stranger", "It is broken", "Please mend it."), "another", "For me too."));
    }

    /** The repository of the nth issue. */
    LocalRepository repository(int n) {
        return repositories.get(n % repositories.size());
    }

    Item open(int n) {
        return new Item(
                repository(n), repository(n).openIssue(LocalRepository.MAINTAINER, "Widget " + n, "Please add it."));
    }

    void start() {
        daemon = new DaemonProcess(main, deployment.folder, deployment.settings);
    }

    DaemonProcess daemon() {
        return requireNonNull(daemon);
    }

    /** Starts the daemon and gives the seconds that it takes to read these issues. Returns once it has gone quiet. */
    double startAndSettle(List<Item> items) {
        start();
        long began = System.nanoTime();
        items.forEach(item -> await("every issue is read", () -> read.contains(item.name())));
        double seconds = secondsSince(began);
        await("the daemon goes quiet", () -> System.nanoTime() - lastQuotaAt > QUIET.toNanos());
        return seconds;
    }

    Spent spent() {
        return new Spent(requests.get(), quota.get(), writes.get(), daemon().cpuMillis());
    }

    /** The seconds until the condition holds. */
    double await(String what, BooleanSupplier holds) {
        long began = System.nanoTime();
        while (!holds.getAsBoolean()) {
            if (!daemon().alive() || System.nanoTime() - began > PATIENCE.toNanos()) {
                throw new IllegalStateException("The benchmark waited in vain until " + what
                        + ". The daemon's log ends:\n" + Text.tail(daemon().log(), 4000));
            }
            Threads.sleep(Duration.ofMillis(100));
        }
        return secondsSince(began);
    }

    static double secondsSince(long nanos) {
        return Math.round((System.nanoTime() - nanos) / 1e8) / 10.0;
    }

    @Override
    public synchronized void close() {
        Optional.ofNullable(daemon).ifPresent(DaemonProcess::close);
        agents.close();
        deployment.close();
    }

    private void count(LocalGitHub.Served served) {
        if (!served.request().git()) {
            requests.incrementAndGet();
            writes.addAndGet(served.request().write() ? 1 : 0);
            if (served.status() != 304) {
                quota.incrementAndGet();
                lastQuotaAt = System.nanoTime();
            }
            var issue = ISSUE.matcher(served.request().path());
            if (issue.matches()) {
                read.add(issue.group(1) + "#" + issue.group(2));
            }
        }
    }

    List<String> duplicates() {
        return repositories.stream()
                .flatMap(repository -> repository.duplicates().stream())
                .toList();
    }

    Item itemOf(ScriptedAgents.Call call) {
        var place = call.directory().toString();
        var repository = repositories.stream()
                .filter(each -> place.contains("/" + new Names(each.slug).directory() + "/"))
                .findFirst()
                .orElseThrow();
        return new Item(repository, repository.issue(Integer.parseInt(place.replaceFirst(".*-", ""))));
    }

    private ScriptedAgents.Reply act(ScriptedAgents.Call call) {
        var item = itemOf(call);
        var issue = item.issue;
        runs.merge(item, 1, Integer::sum);
        return switch (Label.of(issue.labels).orElseThrow()) {
            case DECOMPOSING -> Replies.single("It is small.");
            case IMPLEMENTING ->
                Replies.report("The widget is there.")
                        .after(Replies.commit("widgets/" + issue.number + ".txt", "widget\n", "feat: add a widget"));
            case VALIDATING -> Replies.verdict(call.directory(), "APPROVED", "It is sound.", "true");
            case DOCUMENTING -> Replies.noDocs("There is nothing to add.");
            default -> ScriptedAgents.Reply.saying("ACK: nothing to change");
        };
    }
}
