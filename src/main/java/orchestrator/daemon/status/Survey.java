package orchestrator.daemon.status;

import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import orchestrator.analytics.Board;
import orchestrator.config.Target;
import orchestrator.daemon.intake.Forecast;
import orchestrator.engine.PinnedComment;
import orchestrator.event.Wait;
import orchestrator.github.GitHubRepository;
import orchestrator.github.Issue;
import orchestrator.process.Threads;
import orchestrator.standing.Standings;
import orchestrator.state.Label;

/** Reads a repository's live issues from GitHub, for when no daemon is there to tell. It writes nothing. */
record Survey(Target target, GitHubRepository github, Instant now) {
    List<Status.Row> rows() {
        var forecast = Forecast.of(target.settings(), github, now);
        var live = Stream.concat(forecast.underWay().stream(), forecast.pickedUp().stream())
                .filter(issue -> Label.of(issue.labels()).isPresent())
                .toList();
        return Threads.map(live, this::row);
    }

    private Status.Row row(Issue issue) {
        var stage = Label.of(issue.labels()).orElseThrow().stage();
        var standing =
                Standings.of(issue, PinnedComment.read(github, issue.number()), github::pull, Wait.of("a daemon"));
        return Status.Row.of(
                new Board.Card(target.slug(), issue.number(), stage, issue.updatedAt(), standing, null),
                target.settings());
    }
}
