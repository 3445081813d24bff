package orchestrator.daemon.intake;

import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;
import orchestrator.config.Settings;
import orchestrator.engine.PinnedComment;
import orchestrator.github.Comment;
import orchestrator.github.GitHubRepository;
import orchestrator.github.Issue;
import orchestrator.process.Threads;
import orchestrator.state.Label;
import orchestrator.state.LabelLook;

/**
 * What a start would do with a repository's open issues. Finding that out writes nothing.
 *
 * @param pickedUp those that it would begin
 * @param underWay those that it has begun and not ended
 */
public record Forecast(List<Issue> pickedUp, List<Issue> underWay, int leftAlone) {
    private static final int MAX_NAMED = 20;

    private enum Fate {
        PICKED_UP,
        UNDER_WAY,
        LEFT_ALONE
    }

    private record Judged(Issue issue, Fate fate) {}

    public static Forecast of(Settings settings, GitHubRepository github, Instant now) {
        var scope = Scope.establish(settings, github, now);
        var open =
                github.openIssues().stream().filter(row -> !row.pullRequest()).toList();
        var passedOver = scope.passedOver(open);
        var judged = Threads.map(
                open.stream()
                        .filter(row -> !scope.dormant(row) && !passedOver.contains(row.number()))
                        .toList(),
                row -> judge(scope, github, github.labelOrders().vetted(row)));
        var pickedUp = with(Fate.PICKED_UP, judged);
        var underWay = with(Fate.UNDER_WAY, judged);
        return new Forecast(pickedUp, underWay, open.size() - pickedUp.size() - underWay.size());
    }

    public String text() {
        var named = pickedUp.stream()
                .limit(MAX_NAMED)
                .map(issue -> "#" + issue.number())
                .collect(Collectors.joining(", ", " (", pickedUp.size() > MAX_NAMED ? ", ...)" : ")"));
        return "of the open issues, a start would pick up %d%s, carry on with %d and leave %d alone. To start one of those, comment `/orchestrator start`"
                .formatted(pickedUp.size(), pickedUp.isEmpty() ? "" : named, underWay.size(), leftAlone);
    }

    private static Judged judge(Scope scope, GitHubRepository github, Issue issue) {
        var label = Label.of(issue.labels());
        if (label.filter(Label::ended).isPresent()) {
            return new Judged(issue, Fate.LEFT_ALONE);
        }
        var thread = issue.comments() == 0 ? List.<Comment>of() : github.comments(issue.number());
        if (PinnedComment.find(github, thread).isPresent()) {
            return new Judged(issue, label.isPresent() ? Fate.UNDER_WAY : Fate.LEFT_ALONE);
        }
        boolean starts = !LabelLook.paused(issue.labels()) && scope.askedFor(issue, thread);
        return new Judged(issue, starts ? Fate.PICKED_UP : Fate.LEFT_ALONE);
    }

    private static List<Issue> with(Fate fate, List<Judged> judged) {
        return judged.stream()
                .filter(one -> one.fate == fate)
                .map(Judged::issue)
                .toList();
    }
}
