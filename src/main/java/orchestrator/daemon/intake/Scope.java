package orchestrator.daemon.intake;

import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import orchestrator.config.Setting;
import orchestrator.config.Settings;
import orchestrator.conversation.OperatorCommand;
import orchestrator.github.Author;
import orchestrator.github.Comment;
import orchestrator.github.GitHubRepository;
import orchestrator.github.Issue;
import orchestrator.github.LabelOrders;
import orchestrator.state.Label;
import orchestrator.state.LabelLook;
import orchestrator.workflow.Intake;

/** Which of a repository's issues and labels are meant for us, by PICKUP, the allowlist and the first start. */
public final class Scope implements Intake, LabelOrders.Rule {
    /** People open the issue that they want to try it on, and then set the daemon up. */
    private static final Duration GRACE = Duration.ofHours(1);

    /** How many of the unlabeled issues that are not picked up a full listing looks into, newest change first. */
    private static final int MAX_UNASKED = 100;

    private final Settings settings;
    private final GitHubRepository github;
    private final Tracker tracker;
    private final Instant historyEnds;

    /** When each issue that nobody had asked for was last updated. */
    private final Map<Integer, Instant> declined = new ConcurrentHashMap<>();

    private Scope(Settings settings, GitHubRepository github, Tracker tracker) {
        this.settings = settings;
        this.github = github;
        this.tracker = tracker;
        historyEnds = tracker.firstServed()
                .filter(moment -> settings.get(Setting.PICKUP) != Setting.Pickups.ALL)
                .map(moment -> moment.minus(GRACE))
                .orElse(Instant.MIN);
    }

    /** Reads the repository's past, and from then on has its issues show only the labels that are orders. */
    public static Scope establish(Settings settings, GitHubRepository github, Instant now) {
        var scope = new Scope(settings, github, Tracker.read(github, now));
        github.labelOrders().follow(scope);
        return scope;
    }

    public Tracker tracker() {
        return tracker;
    }

    /** The issue's labels must have been vetted. */
    @Override
    public boolean askedFor(Issue issue, List<Comment> thread) {
        boolean asked = issue.open()
                && (Label.of(issue.labels()).isPresent()
                        || picksUp(issue)
                        || thread.stream()
                                .anyMatch(comment ->
                                        settings.trusts(comment.author().login())
                                                && OperatorCommand.START
                                                        .in(comment.body())
                                                        .isPresent()));
        declined.compute(issue.number(), (number, before) -> asked ? null : issue.updatedAt());
        return asked;
    }

    /** Whether only a comment could have started it. */
    public boolean needsCommand(Issue row) {
        return !row.pullRequest() && row.open() && Label.of(row.labels()).isEmpty() && !picksUp(row);
    }

    /** The rows of a full listing that are not worth a request. A command, or taking our label off, is a recent change. */
    public Set<Integer> passedOver(Collection<Issue> rows) {
        var longQuiet = rows.stream()
                .filter(row -> needsCommand(row) && row.comments() > 0)
                .sorted(Comparator.comparing(Issue::updatedAt).reversed())
                .skip(MAX_UNASKED);
        var unchanged = rows.stream().filter(row -> row.updatedAt().equals(declined.get(row.number())));
        return Stream.concat(longQuiet, unchanged).map(Issue::number).collect(Collectors.toSet());
    }

    /** Whether it is started with no command and no label. */
    private boolean picksUp(Issue issue) {
        return settings.get(Setting.PICKUP) != Setting.Pickups.ASKED
                && !old(issue)
                && settings.trusts(issue.author().login());
    }

    public boolean old(Issue issue) {
        return issue.createdAt().isBefore(historyEnds);
    }

    /** A label or a comment moves the time of update, so one that is this old has no order and no state of ours. */
    public boolean dormant(Issue issue) {
        return old(issue) && issue.updatedAt().isBefore(historyEnds);
    }

    /** For an issue that is not picked up. */
    public String whyNot(Issue issue) {
        if (!settings.trusts(issue.author().login())) {
            return "its author is not in ALLOWED_ISSUE_AUTHORS";
        }
        return old(issue) ? "it is from before the first start" : "PICKUP is asked";
    }

    @Override
    public boolean teams(String name) {
        return tracker.teams(name);
    }

    @Override
    public Optional<String> stage(String name) {
        return Label.of(List.of(name))
                .map(Label::stage)
                .or(() -> LabelLook.profile(name)
                        .filter(any -> !settings.get(Setting.AGENT_PROFILES).isEmpty())
                        .map(profile -> "agent:" + profile));
    }

    @Override
    public boolean obeys(Author by, Instant at) {
        return (github.wrote(by) || settings.trusts(by.login())) && !at.isBefore(historyEnds);
    }
}
