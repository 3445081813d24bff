package orchestrator.daemon;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import orchestrator.config.Target;
import orchestrator.daemon.PassQueue.Lane;
import orchestrator.daemon.intake.Scope;
import orchestrator.github.Feed;
import orchestrator.github.GitHubRepository;
import orchestrator.github.Issue;
import orchestrator.github.Refused;
import orchestrator.process.Threads;
import orchestrator.process.Unavailable;
import orchestrator.state.Label;
import orchestrator.state.LabelLook;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Four conditional questions that find what has changed in a repository, and cost no quota when nothing has. */
final class Watch {
    private static final Logger LOG = LoggerFactory.getLogger(Watch.class);

    private static final Pattern REFERENCE = Pattern.compile("#(\\d{1,9})\\b");

    /** The oldest issue goes first, unless finding it takes longer than this. */
    private static final Duration PATIENCE_FOR_LISTING = Duration.ofSeconds(2);

    private final Target target;
    private final GitHubRepository github;
    private final Scope scope;
    private final Scheduler scheduler;
    private final Predicate<Issue> hasWorktree;
    private final Consumer<Issue> pulls;
    private final Feed<Issue> issues;
    private final Feed<Integer> comments;
    private final Feed<Integer> inlineComments;
    private List<String> swept = List.of();

    /**
     * A second change in the same second can leave a row as it was: a review, a push, or a label that comes and goes
     * while a pass is reading.
     */
    private List<Issue> toSeeAgain = List.of();

    private volatile Optional<String> baseTip = Optional.empty();

    /** 0 under --once, where every issue takes its step in order of age. */
    private int repositories;

    private boolean lostTrack;
    private boolean failing;

    /**
     * Watches one repository.
     *
     * @param hasWorktree picks the issues that a move of the base concerns
     * @param pulls hears of each pull request that is listed
     */
    Watch(
            Target target,
            GitHubRepository github,
            Scope scope,
            Scheduler scheduler,
            Predicate<Issue> hasWorktree,
            Consumer<Issue> pulls) {
        this.target = target;
        this.github = github;
        this.scope = scope;
        this.scheduler = scheduler;
        this.hasWorktree = hasWorktree;
        this.pulls = pulls;
        issues = github.issueFeed();
        comments = github.commentFeed();
        inlineComments = github.inlineCommentFeed();
    }

    /**
     * Reads everything once. After a failure it takes a new watch to start again.
     *
     * @param labels those that the repository has, since only they can be on a closed issue
     * @param polled how many repositories this daemon polls; 0 under --once
     */
    void start(List<String> labels, int polled) {
        repositories = polled;
        swept = labels.stream().filter(Watch::isSwept).toList();
        if (polled > 0) {
            // Asked before the listings, so that nothing falls between them and the first watch.
            baseTip = github.tip(target.baseBranch());
            try {
                comments.ask();
                inlineComments.ask();
            } catch (Unavailable | Refused e) {
                LOG.warn("{}: comments cannot be watched yet: {}", target.slug(), e.getMessage());
            }
        }
        var newest = issues.ask();
        toSeeAgain = recent(newest.changed());
        newest.changed().forEach(this::explainSkip);
        var listing = Threads.IO.submit(() -> newest.whole() ? newest.changed() : everything(newest.changed()));
        try {
            listAtStart(polled > 0 ? Threads.await(listing, PATIENCE_FOR_LISTING) : Threads.await(listing));
        } catch (TimeoutException slow) {
            listAtStart(newest.changed());
            listAtStart(Threads.await(listing));
        }
    }

    /** Lists everything again, which finds an issue that slipped between two pages, or that was wrongly "gone". */
    void listAgain() {
        listAll(everything(List.of()));
    }

    /** The base branch's tip when it was last asked for. */
    Optional<String> baseTip() {
        return baseTip;
    }

    /**
     * Each question is asked whatever came of the others, and the first failure is thrown. A failure loses nothing.
     *
     * @param thorough whether to go on when the list of issues shows nothing
     */
    void ask(boolean thorough) {
        var failures = new ArrayList<RuntimeException>();
        var stirred = new AtomicBoolean(thorough);
        attempt(() -> stirred.compareAndSet(false, askIssues()), failures);
        if (stirred.get()) {
            attempt(() -> askComments(comments), failures);
            attempt(() -> askComments(inlineComments), failures);
            attempt(this::askBase, failures);
        }
        attempt(this::catchUp, failures);
        if (failing && failures.isEmpty()) {
            scheduler.retryNow();
        }
        failing = !failures.isEmpty();
        if (failing) {
            throw failures.get(0);
        }
    }

    private static void attempt(Runnable question, List<RuntimeException> failures) {
        try {
            question.run();
        } catch (Unavailable | Refused e) {
            failures.add(e);
        }
    }

    /** True when anything has changed. */
    private boolean askIssues() {
        var news = issues.ask();
        lostTrack |= !news.whole();
        var changed = news.changed().stream().map(Issue::number).collect(Collectors.toSet());
        for (var row : toSeeAgain.stream()
                .filter(row -> !changed.contains(row.number()))
                .toList()) {
            if (row.pullRequest()) {
                touch(row);
            } else {
                list(row, Lane.BACKLOG);
            }
        }
        toSeeAgain = recent(news.changed());
        for (var row : oldestFirst(news.changed())) {
            explainSkip(row);
            list(row, Lane.NEWS);
            touch(row);
        }
        return !changed.isEmpty();
    }

    /** An issue that has only ever queued for a slot has not said what it watches, but its pull request names it. */
    private void touch(Issue row) {
        scheduler.touched(row.number(), issueOf(row).map(Set::of).orElse(Set.of()));
    }

    /** The issue that a pull request of ours was made for. */
    private Optional<Integer> issueOf(Issue row) {
        var named = REFERENCE.matcher(row.pullRequest() && github.wrote(row.author()) ? row.body() : "");
        return named.find() ? Optional.of(Integer.valueOf(named.group(1))) : Optional.empty();
    }

    private void askComments(Feed<Integer> feed) {
        var news = feed.ask();
        lostTrack |= !news.whole();
        news.changed().stream().distinct().forEach(scheduler::commentedOn);
    }

    private void askBase() {
        var tip = github.tip(target.baseBranch());
        if (!tip.equals(baseTip)) {
            baseTip = tip;
            scheduler.wakeAll(hasWorktree);
        }
    }

    /** More has changed than the lists will page back through. */
    private void catchUp() {
        if (lostTrack) {
            listAgain();
            scheduler.wakeAll(issue -> true);
            lostTrack = false;
        }
    }

    private Collection<Issue> everything(List<Issue> known) {
        var closed = swept.stream()
                .map(name -> Threads.IO.submit(() -> github.closedIssues(name)))
                .toList();
        var rows = new HashMap<Integer, Issue>();
        Stream.concat(Stream.of(known, github.openIssues()), closed.stream().map(Threads::await))
                .flatMap(List::stream)
                .forEach(row -> rows.put(row.number(), row));
        return rows.values();
    }

    private void listAtStart(Collection<Issue> rows) {
        if (repositories > 0) {
            spareWaitingPulls(rows);
        }
        listAll(rows);
    }

    private void spareWaitingPulls(Collection<Issue> rows) {
        var waiting =
                rows.stream().filter(StartOrder::awaitsMerge).map(Issue::number).collect(Collectors.toSet());
        rows.stream()
                .filter(row ->
                        row.open() && issueOf(row).filter(waiting::contains).isPresent())
                .forEach(pull -> github.listedAtStart(pull, target.baseBranch()));
    }

    private void listAll(Collection<Issue> rows) {
        var passedOver = scope.passedOver(rows);
        var worthALook = oldestFirst(rows).stream()
                .filter(row -> !passedOver.contains(row.number()))
                .toList();
        if (repositories == 0) {
            worthALook.forEach(row -> list(row, Lane.BACKLOG));
            return;
        }
        var pullChanged = new HashMap<Integer, Instant>();
        for (var row : worthALook) {
            if (row.pullRequest()) {
                issueOf(row).ifPresent(issue -> pullChanged.put(issue, row.updatedAt()));
                list(row, Lane.BACKLOG);
            }
        }
        var order = StartOrder.of(
                worthALook.stream().filter(this::concernsUs).toList(),
                row -> Collections.max(List.of(row.updatedAt(), pullChanged.getOrDefault(row.number(), Instant.MIN))),
                repositories);
        order.first().forEach(row -> list(row, Lane.BACKLOG));
        order.later().forEach(row -> list(row, Lane.ROUNDS));
    }

    private void list(Issue row, Lane lane) {
        if (row.pullRequest()) {
            if (!scope.old(row)) {
                pulls.accept(row);
            }
        } else if (concernsUs(row)) {
            scheduler.listed(row, lane);
        }
    }

    private boolean concernsUs(Issue row) {
        return pollable(row) || scheduler.knows(row.number());
    }

    /** What a listing alone can rule out gets no pass. With no comment there is no pinned state. */
    private boolean pollable(Issue row) {
        if (row.pullRequest() || scope.dormant(row)) {
            return false;
        }
        if (!row.open()) {
            return row.comments() > 0 && Label.leaving(row.labels()).stream().anyMatch(Watch::isSwept);
        }
        return LabelLook.paused(row.labels())
                ? row.comments() > 0 && Label.of(row.labels()).isPresent()
                : row.comments() > 0 || !scope.needsCommand(row);
    }

    private void explainSkip(Issue row) {
        if (scope.needsCommand(row) && !scope.dormant(row) && !pollable(row)) {
            LOG.info("{}#{}: skipped, since {}", target.slug(), row.number(), scope.whyNot(row));
        }
    }

    private static boolean isSwept(String label) {
        return Label.of(List.of(label)).filter(stage -> !stage.ended()).isPresent();
    }

    private static List<Issue> oldestFirst(Collection<Issue> rows) {
        return rows.stream().sorted(Comparator.comparing(Issue::number)).toList();
    }

    private static List<Issue> recent(List<Issue> rows) {
        var newest = rows.stream()
                .map(Issue::updatedAt)
                .max(Comparator.naturalOrder())
                .orElse(Instant.EPOCH);
        return rows.stream()
                .filter(row -> row.updatedAt().isAfter(newest.minusSeconds(2)))
                .toList();
    }
}
