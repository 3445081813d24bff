package orchestrator.github;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import orchestrator.cli.Wiring;
import orchestrator.demo.github.Fault;
import orchestrator.demo.github.LocalGitHub;
import orchestrator.demo.github.LocalIssue;
import orchestrator.demo.github.LocalRepository;
import orchestrator.process.Unavailable;
import orchestrator.world.World;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** More text than is worth keeping, from outsiders and from the team. */
class FloodTest {
    private static final String LONG = "漢" + "word ".repeat(12_000) + "end";

    @AutoClose
    private final World world = new World();

    private final LocalIssue issue = world.open("Widget");
    private final Wiring wiring = world.wiring();

    @Test
    void outsidersCannotFillAThreadAndTheTeamsWordsStayWhole() {
        IntStream.range(0, 250).forEach(any -> world.repo.comment(issue, "outsider", LONG));
        world.reply(issue, LONG);
        world.repo.comment(issue, LocalRepository.BOT, LONG);
        var github = github();

        var thread = github.comments(issue.number);

        assertThat(thread).hasSize(252);
        assertThat(thread.subList(250, 252)).extracting(Comment::body).containsOnly(LONG);
        assertThat(thread.stream().mapToInt(comment -> comment.body().length()).sum())
                .isLessThan(1_200_000);
        world.requests.clear();
        assertThat(github.comments(issue.number)).isEqualTo(thread);
        assertThat(world.requests).extracting(LocalGitHub.Served::status).containsOnly(304);
    }

    @Test
    void aListingKeepsNoLongBodyAndStillAgreesWithTheIssue() {
        IntStream.range(0, 20).forEach(number -> world.repo.openIssue("outsider", "Spam", LONG + number));
        var github = github();

        var rows = github.openIssues();

        assertThat(rows)
                .hasSize(21)
                .extracting(Issue::body)
                .doesNotHaveDuplicates()
                .allMatch(body -> body.length() <= 120);
        assertThat(rows.get(5))
                .isEqualTo(github.issue(rows.get(5).number()).orElseThrow().abridged());
    }

    @Test
    void aThreadPastItsLimitIsRefusedAndNotReadAgainAtOnce() {
        IntStream.range(0, 140).forEach(any -> world.reply(issue, LONG));
        var github = github();
        assertThatThrownBy(() -> github.comments(issue.number))
                .isInstanceOf(Unavailable.class)
                .hasMessageContaining("more than 8,000,000 characters");

        world.requests.clear();
        issue.comments.clear();
        assertThatThrownBy(() -> github.comments(issue.number)).isInstanceOf(Unavailable.class);
        assertThat(world.requests).isEmpty();
        world.clock.skip(Duration.ofSeconds(10));
        assertThat(github.comments(issue.number)).isEmpty();
    }

    @Test
    void theFirstPageCanTellThatAListIsTooLong() {
        var github = github();
        var link = "<%s/x?per_page=100&page=501>; rel=\"last\"".formatted(world.github.url());
        world.fail(request -> true, new Fault(200, false, Map.of("Link", link), "[]"));
        world.requests.clear();

        assertThatThrownBy(github::openIssues)
                .isInstanceOf(Unavailable.class)
                .hasMessageContaining("more than 50,000 items");
        assertThat(world.requests).hasSize(1);
    }

    @Test
    void aLargePageThatBreaksOffIsNoShorterList() {
        var github = github();
        var rows = "[" + ("{\"id\":1,\"body\":\"" + LONG + "\"},").repeat(30);
        for (var body : List.of(rows, rows + "{\"id\":2}", "<html>" + rows)) {
            world.fail(request -> true, new Fault(200, false, Map.of(), body));
            assertThatThrownBy(() -> github.comments(issue.number)).isInstanceOf(Unavailable.class);
        }
    }

    private GitHubRepository github() {
        var configuration = wiring.configuration();
        return new GitHubServer(configuration.host(), world.clock)
                .repository(configuration.targets().get(0), body -> false);
    }
}
