package orchestrator.daemon;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.net.URI;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import orchestrator.cli.Wiring;
import orchestrator.config.Target;
import orchestrator.daemon.intake.Scope;
import orchestrator.demo.Deployment;
import orchestrator.demo.github.Fault;
import orchestrator.demo.github.LocalGitHub;
import orchestrator.demo.github.LocalIssue;
import orchestrator.demo.github.LocalRepository;
import orchestrator.engine.Resting;
import orchestrator.engine.Turn;
import orchestrator.git.Git;
import orchestrator.github.Comment;
import orchestrator.github.Connector;
import orchestrator.github.GitHubRepository;
import orchestrator.process.Threads;
import orchestrator.process.Unavailable;
import orchestrator.state.Label;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The real watch and scheduler over the local GitHub. A pass here only reads, and writes down what it saw. */
class WatchTest {
    private static final String PERSON = LocalRepository.MAINTAINER;
    private static final int ISSUES = 28;
    private static final int HOG = 1;

    private final AtomicReference<Instant> time = new AtomicReference<>(Instant.parse("2026-01-01T00:00:00Z"));
    private final Clock clock = ((InstantSource) time::get).withZone(ZoneOffset.UTC);

    @AutoClose
    private final Deployment deployment = new Deployment(clock);

    private final LocalRepository repo = deployment.repository("acme/widgets", "main", Map.of("a.txt", "a\n"));
    private final Target target = new Wiring(deployment.settings, Optional.empty(), clock, warning -> {})
            .configuration()
            .targets()
            .get(0);
    private final Map<Integer, LocalIssue> pulls = new ConcurrentHashMap<>();
    private final Map<Integer, List<Object>> seen = new ConcurrentHashMap<>();
    private final List<LocalGitHub.Served> requests = Collections.synchronizedList(new ArrayList<>());
    private volatile CompletableFuture<Boolean> slotFreed = CompletableFuture.completedFuture(true);
    private volatile CompletableFuture<Boolean> slotTaken = new CompletableFuture<>();
    private final Set<LocalIssue> ended = new HashSet<>();
    private int texts;

    @AutoClose
    private Scheduler scheduler;

    private Watch watch;

    /** -DwatchSeed=N plays another story. */
    @Test
    void everyChangeIsSeenWithinTwoWatches() {
        var random = new Random(Long.getLong("watchSeed", 1));
        var head = repo.commit("work", Map.of("b.txt", "b\n"), "feat: work");
        var issues = IntStream.range(0, ISSUES).mapToObj(n -> live()).toList();
        var refs = issues.stream().map(issue -> "create refs/heads/b" + issue.number + " " + head + "\n");
        Git.output(repo.git
                .command("update-ref", "--stdin")
                .withInput(refs.collect(joining()).getBytes(UTF_8)));
        repo.refsMoved();
        issues.forEach(issue -> pulls.put(
                issue.number,
                repo.openPull(LocalRepository.BOT, "Work", "Resolves #" + issue.number, "b" + issue.number)));
        start();

        for (int round = 0; round < 12; round++) {
            boolean busy = round % 3 == 2;
            boolean outage = round % 4 == 1;
            if (busy) {
                occupyTheSlot();
            }
            if (outage) {
                deployment.github.faults =
                        request -> request.hashCode() % 3 == 0 ? Optional.empty() : Optional.of(Fault.REFUSED);
            }
            boolean down = round == 7 || round == 9;
            if (down) {
                stop();
            }
            int burst = round % 5 == 0 ? 150 : 1 + random.nextInt(8);
            for (int change = 0; change < burst; change++) {
                change(random, busy);
                if (!down && random.nextInt(burst) == 0) {
                    // The rest of the burst falls in the same second as this watch, and into the passes that it starts.
                    var unused = catchThrowable(() -> watch.ask(true));
                }
            }
            if (outage) {
                pass(Duration.ofMinutes(random.nextInt(30)));
                deployment.github.faults = request -> Optional.of(Fault.HTML);
                assertThatThrownBy(() -> watch.ask(true)).isInstanceOf(Unavailable.class);
                deployment.github.faults = request -> Optional.empty();
            }
            if (down || round == 10) {
                start();
            }
            watchTwice();
            assertAllSeen("round " + round, busy);
            slotFreed.complete(true);
        }
    }

    @Test
    void aChangeThatNoListShowsIsSeenWithinOneTickForEachLiveIssue() {
        var issues = List.of(live(), live(), live());
        repo.commit("b1", Map.of("b.txt", "b\n"), "feat: work");
        var pull = repo.openPull(LocalRepository.BOT, "Work", "Resolves #1", "b1");
        pulls.put(1, pull);
        var inline = repo.inlineComment(pull, PERSON, text());
        var review = repo.review(pull, PERSON, "COMMENTED", text());
        start();
        watchTwice();
        assertThat(scheduler.awaitIdle(Duration.ofMinutes(2))).isTrue();

        repo.editComment(inline, text());
        repo.editComment(review, text());
        issues.forEach(issue -> repo.deleteComment(issue.comments.get(0)));
        for (int tick = 0; tick < issues.size(); tick++) {
            pass(Duration.ofMinutes(1));
            scheduler.wakeStalest();
            assertThat(scheduler.awaitIdle(Duration.ofMinutes(2))).isTrue();
        }

        assertAllSeen("three ticks", false);
    }

    @Test
    void aQuietRepositoryCostsFourRequestsAWatchAndNoQuota() {
        IntStream.range(0, 60).forEach(n -> live());
        start();
        watchTwice();
        watchTwice();
        assertThat(scheduler.awaitIdle(Duration.ofMinutes(2))).isTrue();

        deployment.github.listener = requests::add;
        watchTwice();

        assertThat(requests).extracting(LocalGitHub.Served::status).hasSize(8).containsOnly(304);
    }

    @Test
    void aStartReadsOnlyWhatAListingCannotRuleOut() {
        var strangers = new ArrayList<Integer>();
        for (int n = 0; n < 130; n++) {
            pass(Duration.ofSeconds(1));
            var issue = repo.openIssue("stranger", "Broken", "");
            strangers.add(issue.number);
            repo.comment(issue, "another", "Me too.");
        }
        repo.openIssue("stranger", "Unanswered", "");
        repo.comment(repo.openIssue(PERSON, "Some day", "", "backlog"), PERSON, "Later.");
        repo.setOpen(repo.openIssue(PERSON, "Finished", "", "done"), false);
        var closedAndPaused = repo.openIssue(PERSON, "Closed", "", "workflow:umbrella", "paused");
        repo.comment(closedAndPaused, PERSON, "Not now.");
        repo.setOpen(closedAndPaused, false);
        repo.setOpen(repo.openIssue(PERSON, "Never commented on", "", "question"), false);
        var fresh = repo.openIssue(PERSON, "New", "");

        start();
        assertThat(scheduler.awaitIdle(Duration.ofMinutes(2))).isTrue();

        assertThat(seen.keySet())
                .hasSize(102)
                .contains(closedAndPaused.number, fresh.number)
                .containsAll(strangers.subList(30, 130));
    }

    @Test
    void aRowThatShowsUpLateOrBehindOneFromTheFutureIsSeen() {
        var late = live();
        var other = live();
        live().updated = time.get().plus(Duration.ofDays(1));
        start();
        pass(Duration.ofMinutes(5));
        repo.edit(other, "Edited", "");
        watchTwice();
        assertAllSeen("the edit", false);

        repo.edit(late, "Edited long before the list showed it", "");
        late.updated = time.get().minus(Duration.ofMinutes(3));
        watchTwice();
        assertAllSeen("the late row", false);
    }

    @Test
    void aBurstThatTheListCannotPageThroughIsCaughtUpWith() {
        var quiet = live();
        var noisy = repo.openIssue("stranger", "Noisy", "", "backlog");
        start();
        watchTwice();
        assertThat(scheduler.awaitIdle(Duration.ofMinutes(2))).isTrue();

        repo.editComment(quiet.comments.get(0), "Buried.");
        pass(Duration.ofSeconds(1));
        IntStream.range(0, 2010).forEach(n -> repo.comment(noisy, "stranger", "+1"));
        watch.ask(true);

        assertAllSeen("the buried edit", false);
    }

    private LocalIssue live() {
        var issue = repo.openIssue(PERSON, text(), "", "in_review");
        repo.comment(issue, PERSON, text());
        return issue;
    }

    private void stop() {
        if (scheduler != null) {
            scheduler.admit(false);
            assertThat(scheduler.awaitIdle(Duration.ofMinutes(2))).isTrue();
            scheduler.close();
        }
    }

    private void start() {
        stop();
        var github = new GitHubRepository(
                new Connector(URI.create(deployment.github.url()), target.token(), clock), target.slug());
        scheduler = new Scheduler(target, (number, turn) -> read(github, number, turn), new Slots(1), clock, false);
        watch = new Watch(
                target,
                github,
                Scope.establish(target.settings(), github, clock.instant()),
                scheduler,
                issue -> true,
                pull -> {});
        watch.start(List.copyOf(repo.labels), 1);
    }

    private void watchTwice() {
        for (int n = 0; n < 2; n++) {
            pass(Duration.ofSeconds(5));
            watch.ask(true);
        }
    }

    private void pass(Duration span) {
        time.updateAndGet(now -> now.plus(span));
    }

    private void occupyTheSlot() {
        assertThat(scheduler.awaitIdle(Duration.ofMinutes(2))).isTrue();
        slotTaken = new CompletableFuture<>();
        slotFreed = new CompletableFuture<>();
        scheduler.wake(HOG);
        slotTaken.join();
    }

    private void change(Random random, boolean busy) {
        var issue = repo.issue(2 + random.nextInt(ISSUES - 1));
        var pull = pulls.get(issue.number);
        List<Runnable> changes = List.of(
                () -> repo.comment(issue, PERSON, text()),
                () -> repo.editComment(issue.comments.get(0), text()),
                () -> repo.edit(issue, text(), issue.body),
                () -> repo.edit(issue, issue.title, text()),
                () -> repo.addLabel(issue, random.nextBoolean() ? "paused" : "bug", PERSON),
                () -> repo.removeLabel(issue, "paused"),
                () -> repo.setOpen(issue, random.nextInt(4) > 0),
                () -> repo.setOpen(pull, random.nextInt(4) > 0 && !ended.contains(pull)),
                () -> repo.comment(pull, PERSON, text()),
                () -> repo.review(pull, PERSON, "CHANGES_REQUESTED", text()),
                () -> repo.inlineComment(pull, PERSON, text()),
                () -> pull.comments.stream().limit(1).forEach(comment -> repo.editComment(comment, text())),
                () -> relabel(issue),
                () -> mergeOrDelete(pull, busy),
                this::live);
        int kind = random.nextInt(3 * changes.size() + 1);
        if (kind < 3 * changes.size()) {
            changes.get(kind / 3).run();
        } else {
            // An issue that is queued for a slot hears of a moved base only when its turn comes.
            var branch = busy || random.nextBoolean() ? pull.branch : "main";
            repo.commit(branch, Map.of(branch + ".txt", text()), "chore: more");
        }
    }

    private void relabel(LocalIssue issue) {
        boolean fixing = issue.labels.contains("workflow:fixing");
        repo.addLabel(issue, fixing ? "in_review" : "workflow:fixing", PERSON);
        repo.removeLabel(issue, fixing ? "workflow:fixing" : "in_review");
    }

    /** Only a few, so that most pull requests stay open. A merge moves the base. */
    private void mergeOrDelete(LocalIssue pull, boolean busy) {
        if (pull.open && pull.number % 4 == 0 && ended.add(pull)) {
            if (busy) {
                repo.deleteBranch(pull.branch);
            } else {
                repo.merge(pull);
            }
        }
    }

    private String text() {
        return "Text " + texts++;
    }

    private Resting read(GitHubRepository github, int number, Turn turn) {
        var issue = github.issue(number).orElseThrow();
        var view = new ArrayList<Object>(List.of(issue.open()));
        var watching =
                Stream.ofNullable(pulls.get(number)).map(pull -> pull.number).collect(Collectors.toSet());
        if (issue.open()) {
            view.addAll(List.of(
                    issue.title(), issue.body(), issue.labels(), bodies(github.comments(number), Comment::body)));
            for (int each : watching) {
                var pull = github.pullsFrom("b" + number).get(0);
                view.addAll(List.of(pull.open(), pull.head(), bodies(github.comments(each), Comment::body)));
                view.addAll(List.of(
                        bodies(github.reviews(each), review -> review.summary().body()),
                        bodies(github.inlineComments(each), Comment::body),
                        github.tip("main")));
            }
        }
        synchronized (seen) {
            seen.put(number, view);
            seen.notifyAll();
        }
        if (number % 2 == 1 && !slotFreed.isDone()) {
            try (var unused = turn.slot(Turn.Urgency.ORDINARY)) {
                slotTaken.complete(true);
                slotFreed.join();
            }
        }
        return new Resting(Optional.of(issue), watching, Optional.empty(), false);
    }

    private List<Object> truth(LocalIssue issue) {
        var view = new ArrayList<Object>(List.of(issue.open));
        if (issue.open) {
            view.addAll(List.of(
                    issue.title,
                    issue.body,
                    List.copyOf(issue.labels),
                    bodies(issue.comments, comment -> comment.body)));
            Stream.ofNullable(pulls.get(issue.number))
                    .forEach(pull -> view.addAll(List.of(
                            pull.open,
                            pull.head,
                            bodies(pull.comments, comment -> comment.body),
                            bodies(pull.reviews, review -> review.body),
                            bodies(pull.inlineComments, comment -> comment.body),
                            repo.tip("main"))));
        }
        return view;
    }

    /** No further watch is made while this waits, so what it finds was caused by those already made. */
    private void assertAllSeen(String after, boolean busy) {
        var truth = repo.issues().stream()
                .filter(issue -> Label.of(issue.labels).isPresent() && !(busy && issue.number == HOG))
                .collect(Collectors.toMap(issue -> issue.number, this::truth));
        synchronized (seen) {
            Threads.await(seen, Duration.ofMinutes(1), () -> seen.entrySet().containsAll(truth.entrySet()));
            assertThat(seen).as(after).containsAllEntriesOf(truth);
        }
    }

    private static <T> List<String> bodies(List<T> comments, Function<T, String> body) {
        return comments.stream().map(body).toList();
    }
}
