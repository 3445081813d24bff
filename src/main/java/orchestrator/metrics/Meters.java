package orchestrator.metrics;

import static java.util.Objects.requireNonNullElse;

import io.prometheus.metrics.core.metrics.Counter;
import io.prometheus.metrics.core.metrics.Gauge;
import io.prometheus.metrics.core.metrics.GaugeWithCallback;
import io.prometheus.metrics.core.metrics.Histogram;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import orchestrator.analytics.DailySpend;
import orchestrator.analytics.Overview;
import orchestrator.config.Configuration;
import orchestrator.config.Setting;
import orchestrator.config.Target;
import orchestrator.event.Event;
import orchestrator.event.Events;
import orchestrator.event.IssueKey;
import orchestrator.event.LiveEvent;
import orchestrator.state.Label;
import orchestrator.text.Text;

/** Turns this daemon's events, and the board, into Prometheus's metrics. docs/operations.md lists them. */
final class Meters implements Events {
    private static final String REPO = "repo";

    private final PrometheusRegistry registry = new PrometheusRegistry();
    private final Counter runs = counter("runs", "Agent runs that have ended", REPO, "role", "backend", "result");
    private final Counter spend = counter("spend_usd", "What those runs cost, where that is known", REPO);
    private final Counter parks = counter("parks", "Times that an issue was parked", REPO, "reason");
    private final Counter failures = counter("pass_failures", "Passes that failed and were tried again", REPO);
    private final Gauge quota = gauge("github_quota_remaining", "Requests left of the hourly quota", REPO);
    private final Gauge quotaLimit = gauge("github_quota_limit", "The hourly quota", REPO);
    private final Gauge issues = gauge("issues", "Live issues", REPO, "stage");
    private final Gauge needingPerson = gauge("issues_needing_person", "Live issues that wait for a person", REPO);
    private final Gauge hosts = gauge("hosts", "The hosts that share the database", "state");
    private final Gauge spentToday = gauge("spend_today_usd", "What counts toward the daily cap");
    private final Histogram queueWait = Histogram.builder()
            .name("orchestrator_queue_wait_seconds")
            .help("How long a run or a command waited for a slot")
            .labelNames(REPO)
            .classicOnly()
            .classicUpperBounds(1, 10, 60, 300, 900, 1800, 3600, 4 * 3600)
            .withoutExemplars()
            .register(registry);

    private final Map<IssueKey, Instant> queued = new ConcurrentHashMap<>();
    private final List<String> slugs;
    private final Clock clock;
    private final Polls polls;

    Meters(Configuration configuration, Clock clock, Polls polls) {
        this.clock = clock;
        this.polls = polls;
        slugs = configuration.targets().stream().map(Target::slug).toList();
        perRepository(
                "last_good_poll_age_seconds",
                "Since GitHub last answered a poll, or since the start",
                slug -> seconds(polls.lastGood(slug)));
        perRepository(
                "repository_served", "1 while this host can serve the repository", slug -> polls.served(slug) ? 1 : 0);
        perRepository(
                "queued_issues",
                "Issues that wait for a slot on this host",
                slug -> waiting(slug).count());
        perRepository(
                "oldest_queue_wait_seconds",
                "How long the first of them has waited",
                slug -> waiting(slug).mapToDouble(this::seconds).max().orElse(0));
        configuration
                .settings()
                .get(Setting.MAX_COST_PER_DAY_USD)
                .ifPresent(cap -> gauge("spend_cap_usd", "MAX_COST_PER_DAY_USD").set(cap.doubleValue()));
        slugs.forEach(slug -> Stream.of(spend, failures).forEach(counter -> counter.initLabelValues(slug)));
    }

    @Override
    public void emit(Origin origin, Event event) {
        var repo = origin.repo();
        var key = new IssueKey(repo, origin.issue());
        if (event instanceof LiveEvent.Polled polled) {
            polls.note(repo, polled.trouble().isEmpty());
        } else if (event instanceof LiveEvent.Queued queue && queue.waiting()) {
            queued.putIfAbsent(key, clock.instant());
        } else if (event instanceof LiveEvent.Queued || event instanceof LiveEvent.Gone) {
            queued.remove(key);
        } else if (event instanceof Event.AgentSpawn || event instanceof Event.CommandStarted) {
            queueWait
                    .labelValues(repo)
                    .observe(Optional.ofNullable(queued.remove(key))
                            .map(this::seconds)
                            .orElse(0.0));
        } else if (event instanceof Event.AgentExit exit) {
            var result = exit.timedOut() ? "timed_out" : exit.exitCode() == 0 ? "ok" : "failed";
            runs.labelValues(
                            repo,
                            Text.lower(exit.run().role().name()),
                            exit.run().backend(),
                            result)
                    .inc();
            spend.labelValues(repo)
                    .inc(Math.max(0, requireNonNullElse(exit.cost().usd(), 0.0)));
        } else if (event instanceof Event.ParkAwaitingHuman park) {
            parks.labelValues(repo, park.reason()).inc();
        } else if (event instanceof LiveEvent.PassFailed) {
            failures.labelValues(repo).inc();
        } else if (event instanceof Event.Quota left) {
            quota.labelValues(repo).set((double) left.remaining());
            quotaLimit.labelValues(repo).set((double) left.limit());
        }
    }

    synchronized MetricSnapshots read(Overview overview, DailySpend.Today today) {
        Stream.of(issues, needingPerson, hosts).forEach(Gauge::clear);
        for (var slug : slugs) {
            needingPerson.initLabelValues(slug);
            Arrays.stream(Label.values())
                    .filter(label -> !label.ended())
                    .forEach(label -> issues.initLabelValues(slug, label.stage()));
        }
        for (var card : overview.cards().values().stream()
                .filter(card -> !card.finished())
                .toList()) {
            issues.labelValues(card.repo(), card.stage()).inc();
            needingPerson.labelValues(card.repo()).inc(card.needsPerson() ? 1 : 0);
        }
        overview.roster()
                .members()
                .forEach(host ->
                        hosts.labelValues(Text.lower(host.state().name())).inc());
        spentToday.set(today.usd());
        return registry.scrape();
    }

    private Stream<Instant> waiting(String slug) {
        return queued.entrySet().stream()
                .filter(entry -> entry.getKey().repo().equals(slug))
                .map(Map.Entry::getValue);
    }

    private double seconds(Instant since) {
        return Math.max(0, Duration.between(since, clock.instant()).toMillis()) / 1e3;
    }

    private Counter counter(String name, String help, String... labels) {
        return Counter.builder()
                .name("orchestrator_" + name)
                .help(help)
                .labelNames(labels)
                .withoutExemplars()
                .register(registry);
    }

    private Gauge gauge(String name, String help, String... labels) {
        return Gauge.builder()
                .name("orchestrator_" + name)
                .help(help)
                .labelNames(labels)
                .withoutExemplars()
                .register(registry);
    }

    private void perRepository(String name, String help, ToDoubleFunction<String> value) {
        GaugeWithCallback.builder()
                .name("orchestrator_" + name)
                .help(help)
                .labelNames(REPO)
                .callback(each -> slugs.forEach(slug -> each.call(value.applyAsDouble(slug), slug)))
                .register(registry);
    }
}
