package orchestrator.daemon.status;

import java.util.List;
import orchestrator.analytics.Board;
import orchestrator.github.GitHubRepository;
import orchestrator.github.Issue;
import orchestrator.state.Label;
import orchestrator.workflow.PinnedComment;
import orchestrator.workflow.Standings;

/** Reads a repository's live issues from GitHub, for when no daemon is there to tell. It writes nothing. */
record Survey(String slug, GitHubRepository github) {
    List<Status.Row> rows() {
        return github.openIssues().stream()
                .filter(issue -> !issue.pullRequest())
                .flatMap(issue ->
                        Label.of(issue.labels())
                                .filter(label -> !label.ended())
                                .map(label -> row(issue, label))
                                .stream())
                .toList();
    }

    private Status.Row row(Issue issue, Label label) {
        var standing = Standings.of(issue, PinnedComment.read(github, issue.number()), github::pull, "a daemon");
        return Status.Row.of(new Board.Card(slug, issue.number(), label.stage(), issue.updatedAt(), standing, null));
    }
}
