package orchestrator.demo.bench;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import orchestrator.demo.Replies;
import orchestrator.demo.ScriptedAgents;
import orchestrator.demo.github.LocalIssue;
import orchestrator.demo.github.LocalRepository;
import orchestrator.process.Threads;
import orchestrator.state.Label;
import orchestrator.text.Digest;

/**
 * Four hosts take many issues to done through {@link Mishaps}. Every tenth issue splits in two. Each run signs what it
 * says and commits, so that GitHub shows afterwards whose work was used.
 */
final class FleetSoak {
    private static final int UNDER_WAY = 12;
    private static final int SPLIT_EVERY = 10;
    private static final String TAKEOVER = "CLUSTER_TAKEOVER_SECONDS";
    private static final String TO_SPLIT = "Please add both halves.";
    private static final Pattern SIGNATURE = Pattern.compile("run-\\p{XDigit}{12}");

    /**
     * How the soak ended.
     *
     * @param done children included
     * @param usedTwice stages of which GitHub shows the words of two runs, or the commits of two hosts
     * @param repeatedForNoLoss runs that were made again although the host of the one before had not been lost
     */
    record Ended(
            double seconds,
            long seed,
            long done,
            long children,
            List<String> notDone,
            List<String> duplicates,
            List<String> usedTwice,
            Map<String, Long> runsByHost,
            long repeatedRuns,
            List<String> repeatedForNoLoss,
            int takeovers,
            int keptCommits,
            Map<Mishaps.Kind, Integer> mishaps,
            List<String> errors)
            implements Benchmark.Figures {
        @Override
        public boolean sound() {
            return Stream.of(notDone, duplicates, usedTwice, repeatedForNoLoss, errors)
                    .allMatch(List::isEmpty);
        }
    }

    private record Run(String stage, String host, Instant began, String signature) {}

    private final Rig rig;
    private final Queue<Run> runs = new ConcurrentLinkedQueue<>();
    private final List<Rig.Item> opened = new ArrayList<>();

    FleetSoak(Rig rig) {
        this.rig = rig;
    }

    Ended run() {
        rig.script = (call, usual) -> act(call);
        var takeover = rig.deployment.settings.computeIfAbsent(TAKEOVER, name -> "25");
        try (var hosts = new Hosts(rig)) {
            hosts.startFleet(
                    rig.repositories, Map.of("MAX_PARALLEL_ISSUES_GLOBAL", "2", "MAX_PARALLEL_ISSUES_PER_REPO", "6"));
            Hosts.await(Duration.ofMinutes(2), () -> hosts.logged(": polling").size() >= Hosts.COUNT);
            var mishaps = new Mishaps(hosts, rig.sizes.seed(), Duration.ofSeconds(Long.parseLong(takeover)));
            long began = System.nanoTime();
            Hosts.await(Duration.ofMinutes(4).plusSeconds(6L * rig.sizes.issues()), () -> {
                mishaps.advance();
                return maintain();
            });
            double seconds = Rig.secondsSince(began);
            mishaps.end();
            // Whatever a host that has just come back might still do wrong, it does now.
            Threads.sleep(Duration.ofSeconds(10));
            return judge(seconds, hosts, mishaps);
        }
    }

    /** The maintainer's part: merges what is ready and opens more. True when nothing is left to wait for. */
    private boolean maintain() {
        items().filter(item ->
                        item.issue().labels.contains(Label.IN_REVIEW.wireName()) && item.pinged() && item.pull().open)
                .forEach(item -> item.repository().merge(item.pull()));
        long underWay = opened.stream()
                .filter(item -> !done(item) && !item.needsPerson())
                .count();
        if (underWay < UNDER_WAY && opened.size() < rig.sizes.issues()) {
            int n = opened.size();
            var repository = rig.repository(n);
            opened.add(new Rig.Item(
                    repository,
                    repository.openIssue(
                            LocalRepository.MAINTAINER,
                            "Widget " + n,
                            n % SPLIT_EVERY == 1 ? TO_SPLIT : "Please add it.")));
            return false;
        }
        return underWay == 0;
    }

    private Ended judge(double seconds, Hosts hosts, Mishaps mishaps) {
        var shown = rig.repositories.stream()
                .flatMap(repository -> repository.issues().stream())
                .flatMap(issue -> Stream.concat(
                        Stream.of(issue.body), issue.comments.stream().map(comment -> comment.body)))
                .flatMap(FleetSoak::signatures)
                .collect(Collectors.toSet());
        var committed = rig.repositories.stream()
                .flatMap(repository -> signatures(repository
                        .git
                        .command("grep", "-h", "run-", repository.base)
                        .run()
                        .output()))
                .collect(Collectors.toSet());
        var usedTwice = new ArrayList<String>();
        var forNoLoss = new ArrayList<String>();
        var byStage = runs.stream().collect(Collectors.groupingBy(Run::stage));
        byStage.forEach((stage, tries) -> {
            var said =
                    tries.stream().filter(run -> shown.contains(run.signature)).toList();
            // A run that is carried on where it was cut short builds on its own commits, so those go by host.
            var built =
                    tries.stream().filter(run -> shown.contains(run.signature) || committed.contains(run.signature));
            if (said.size() > 1 || built.map(Run::host).distinct().count() > 1) {
                usedTwice.add(tries.toString());
            }
            IntStream.range(1, tries.size())
                    .filter(n -> !mishaps.lost(tries.get(n - 1).host, tries.get(n - 1).began, tries.get(n).began))
                    .forEach(n -> forNoLoss.add(tries.subList(n - 1, n + 1).toString()));
        });
        var notDone = new ArrayList<>(items().filter(item -> !done(item))
                .map(item -> item.issue().labels + " " + item.lastWords())
                .toList());
        if (opened.size() < rig.sizes.issues()) {
            notDone.add(rig.sizes.issues() - opened.size() + " were not opened in time");
        }
        return new Ended(
                seconds,
                rig.sizes.seed(),
                items().filter(FleetSoak::done).count(),
                items().count() - opened.size(),
                notDone,
                rig.duplicates(),
                usedTwice,
                runs.stream().collect(Collectors.groupingBy(Run::host, TreeMap::new, Collectors.counting())),
                runs.size() - byStage.size(),
                forNoLoss,
                hosts.logged("taking it over").size(),
                hosts.logged("not pushed are kept").size(),
                mishaps.done,
                Stream.concat(
                                hosts.logged("ERROR").stream(),
                                hosts.all.stream()
                                        .filter(host -> !host.process().alive())
                                        .map(host -> host.name + " has exited"))
                        .toList());
    }

    private ScriptedAgents.Reply act(ScriptedAgents.Call call) {
        var item = rig.itemOf(call);
        var issue = item.issue();
        var label = Label.of(issue.labels).orElseThrow();
        var signature = "run-" + Digest.random(12);
        runs.add(new Run(item.name() + " " + label.stage(), Hosts.of(call), Instant.now(), signature));
        var reply = switch (label) {
            case DECOMPOSING ->
                issue.body.equals(TO_SPLIT)
                        ? split(issue, signature)
                        : Replies.single("It is small, says " + signature);
            case IMPLEMENTING ->
                Replies.report("The widget is there, says " + signature)
                        .after(Replies.commit(
                                "widgets/" + issue.number + ".txt", signature + "\n", "feat: add a widget"));
            case VALIDATING -> Replies.verdict(call.directory(), "APPROVED", "It is sound.", "echo " + signature);
            default -> Replies.noDocs("There is nothing to add, says " + signature);
        };
        // After the commit, so that a mishap often finds commits that are not pushed.
        return reply.after(reply.shell() + "; sleep 1");
    }

    private static ScriptedAgents.Reply split(LocalIssue issue, String signature) {
        var children = IntStream.range(0, 2)
                .mapToObj(half -> Map.of(
                        "title", "Half " + half + " of " + issue.title,
                        "body", "Add it, says " + signature,
                        "depends_on", half == 0 ? List.of() : List.of(0)))
                .toList();
        return Replies.manifest(
                "orchestrator-manifest",
                Map.of("decision", "split", "rationale", "It has two halves.", "umbrella", true, "children", children));
    }

    private Stream<Rig.Item> items() {
        return rig.repositories.stream()
                .flatMap(repository -> repository.issues().stream()
                        .filter(issue -> !issue.isPull())
                        .map(issue -> new Rig.Item(repository, issue)));
    }

    private static boolean done(Rig.Item item) {
        return item.issue().labels.equals(List.of(Label.DONE.wireName()));
    }

    private static Stream<String> signatures(String text) {
        return SIGNATURE.matcher(text).results().map(MatchResult::group);
    }
}
