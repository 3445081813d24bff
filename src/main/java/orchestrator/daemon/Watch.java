package orchestrator.daemon;

import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import orchestrator.github.Feed;
import orchestrator.github.Issue;
import orchestrator.github.Refused;
import orchestrator.process.Threads;
import orchestrator.process.Unavailable;
import orchestrator.state.Label;
import orchestrator.state.LabelLook;
import orchestrator.workflow.Community;
import orchestrator.workflow.Project;
import orchestrator.workflow.Resting;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Three conditional questions that find what has changed in a repository, and cost no quota when nothing has. */
final class Watch {
    private static final Logger LOG = LoggerFactory.getLogger(Watch.class);

    private final Project project;
    private final Scheduler scheduler;
    private final Feed<Issue> issues;
    private final Feed<Integer> comments;
    private final Map<Integer, Issue> contributions = new TreeMap<>();

    /** A review or a push in the same second as a pull request's last change leaves its row as it was. */
    private Set<Integer> pullsToSeeAgain = Set.of();

    private Optional<String> baseTip = Optional.empty();

    Watch(Project project, Scheduler scheduler) {
        this.project = project;
        this.scheduler = scheduler;
        issues = project.github().issueFeed();
        comments = project.github().commentFeed();
    }

    /** Whether an issue is worth keeping in mind after its pass. */
    static boolean stillLive(Issue issue, Resting resting) {
        var label = Label.of(issue.labels());
        return issue.open()
                ? label.filter(stage -> !stage.ended()).isPresent()
                : label.equals(Optional.of(Label.DISCUSSION)) || resting.retry();
    }

    /**
     * Reads everything once.
     *
     * @param labels those that the repository has, since only they can be on a closed issue
     */
    void start(List<String> labels, boolean polling) {
        var github = project.github();
        if (polling) {
            // Asked before the listings, so that nothing falls between them and the first watch.
            comments.ask();
            baseTip = github.tip(project.target().baseBranch());
        }
        var newest = issues.ask();
        var rows = new TreeMap<Integer, Issue>();
        newest.changed().forEach(row -> rows.put(row.number(), row));
        if (!newest.whole()) {
            var closed = labels.stream()
                    .filter(name -> Label.of(List.of(name))
                            .filter(label -> !label.ended())
                            .isPresent())
                    .map(name -> Threads.IO.submit(() -> github.closedIssues(name)))
                    .toList();
            github.openIssues().forEach(row -> rows.put(row.number(), row));
            closed.forEach(listing -> Threads.await(listing).forEach(row -> rows.put(row.number(), row)));
        }
        rows.values().forEach(row -> listed(row, false));
        pullsToSeeAgain = recent(newest.changed());
    }

    /** Each answer is acted on before the next question, so a failure loses nothing. */
    void ask() {
        var commented = Threads.IO.submit(() -> {
            comments.ask().changed().stream().distinct().forEach(number -> scheduler.touched(number, true));
            return true;
        });
        try {
            var changed = issues.ask().changed();
            pullsToSeeAgain.forEach(number -> scheduler.touched(number, false));
            pullsToSeeAgain = recent(changed);
            for (var row : changed) {
                listed(row, true);
                scheduler.touched(row.number(), !row.pullRequest() && !pollable(row));
            }
        } finally {
            Threads.await(commented);
        }
        var tip = project.github().tip(project.target().baseBranch());
        if (!tip.equals(baseTip)) {
            baseTip = tip;
            scheduler.wakeAll(issue -> project.git().hasWorktree(issue.number()));
        }
    }

    /** A failure on one pull request stops neither the others nor the tick. */
    void announceContributions() {
        for (var pull : List.copyOf(contributions.values())) {
            try {
                new Community(project).announce(pull);
                contributions.remove(pull.number());
            } catch (Unavailable | Refused e) {
                LOG.warn("{}#{} could not be announced: {}", project.target().slug(), pull.number(), e.getMessage());
            }
        }
    }

    private void listed(Issue row, boolean urgent) {
        if (new Community(project).concerns(row)) {
            contributions.put(row.number(), row);
        } else if (row.pullRequest()) {
            contributions.remove(row.number());
        } else if (pollable(row)) {
            scheduler.listed(row, urgent);
        }
    }

    /** What a listing alone can rule out gets no pass. */
    private boolean pollable(Issue row) {
        var label = Label.of(row.labels());
        if (!row.open()) {
            return Label.leaving(row.labels()).stream()
                    .anyMatch(name -> Label.of(List.of(name))
                            .filter(stage -> !stage.ended())
                            .isPresent());
        }
        boolean ours = label.isPresent()
                || project.target().settings().trusts(row.author().login())
                || row.comments() > 0;
        if (!ours) {
            LOG.info(
                    "{}#{}: skipped, since its author is not in ALLOWED_ISSUE_AUTHORS",
                    project.target().slug(),
                    row.number());
        }
        return ours && (!LabelLook.held(row.labels()) || row.comments() > 0);
    }

    private static Set<Integer> recent(List<Issue> rows) {
        var newest = rows.stream()
                .map(Issue::updatedAt)
                .max(Comparator.naturalOrder())
                .orElse(Instant.EPOCH);
        return rows.stream()
                .filter(row -> row.pullRequest() && row.updatedAt().isAfter(newest.minusSeconds(2)))
                .map(Issue::number)
                .collect(Collectors.toSet());
    }
}
