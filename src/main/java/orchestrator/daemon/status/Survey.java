package orchestrator.daemon.status;

import java.util.List;
import orchestrator.analytics.Board;
import orchestrator.github.GitHubRepository;
import orchestrator.github.Issue;
import orchestrator.process.Threads;
import orchestrator.state.Label;
import orchestrator.workflow.PinnedComment;
import orchestrator.workflow.Standings;

/** Reads a repository's live issues from GitHub, for when no daemon is there to tell. It writes nothing. */
record Survey(String slug, GitHubRepository github) {
    List<Status.Row> rows() {
        var live = github.openIssues().stream()
                .filter(issue -> !issue.pullRequest())
                .filter(issue ->
                        Label.of(issue.labels()).filter(label -> !label.ended()).isPresent())
                .toList();
        return Threads.map(live, this::row);
    }

    private Status.Row row(Issue issue) {
        var stage = Label.of(issue.labels()).orElseThrow().stage();
        var standing = Standings.of(issue, PinnedComment.read(github, issue.number()), github::pull, "a daemon");
        return Status.Row.of(new Board.Card(slug, issue.number(), stage, issue.updatedAt(), standing, null));
    }
}
