package orchestrator.github;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import orchestrator.config.Token;
import orchestrator.demo.github.Fault;
import orchestrator.demo.github.LocalIssue;
import orchestrator.demo.github.LocalRepository;
import orchestrator.process.Unavailable;
import orchestrator.text.Disk;
import orchestrator.world.World;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The edge to GitHub, against what GitHub and the things in front of it do on a bad day. */
class GitHubRepositoryTest {
    @AutoClose
    private final World world = new World();

    private final Path tokenFile = world.deployment.folder.resolve("token");
    private final Connector connector = connector(tokenFile);
    private final GitHubRepository github = new GitHubRepository(connector, world.repo.slug);
    private final LocalIssue issue = world.open("Widget");

    @Test
    void aBrokenAnswerIsNeverTakenForAnAbsenceAndNoWriteIsSentTwice() {
        var proxy = new Fault(404, false, Map.of(), "<html>No such route</html>");
        var cutShort = new Fault(200, true, Map.of(), "{\"id\":");
        for (var fault : List.of(
                Fault.REFUSED,
                Fault.HUNG_UP,
                Fault.HTML,
                Fault.HALF_A_BODY,
                proxy,
                cutShort,
                Fault.of(401, "Bad credentials"))) {
            world.fail(request -> true, fault);
            world.requests.clear();
            assertThatThrownBy(() -> github.issue(1), "%s", fault).isInstanceOf(Unavailable.class);
            assertThatThrownBy(() -> github.comments(1), "%s", fault).isInstanceOf(Unavailable.class);
            assertThatThrownBy(() -> github.comment(1, "Hello"), "%s", fault).isInstanceOf(Unavailable.class);
            assertThatThrownBy(() -> github.createIssue("Child", "", "bug"), "%s", fault)
                    .isInstanceOf(Unavailable.class);
            assertThat(world.requests)
                    .filteredOn(served -> served.request().write())
                    .hasSize(2);
        }
    }

    @Test
    void anAnswerWithoutEndIsRefused() {
        world.fail(request -> true, new Fault(200, false, Map.of(), " ".repeat(41 << 20)));
        assertThatThrownBy(() -> github.issue(1))
                .isInstanceOf(Unavailable.class)
                .hasMessageContaining("longer than 40 MiB");
    }

    @Test
    void aRateLimitPausesEveryUserOfTheTokenUntilItEndsOrTheTokenIsReplaced() {
        var otherFile = world.deployment.folder.resolve("other-token");
        var sibling = new GitHubRepository(connector.with(token(otherFile)), world.repo.slug);
        var reset = Long.toString(world.clock.instant().plusSeconds(900).getEpochSecond());
        var spent = new Fault(403, false, Map.of("X-RateLimit-Remaining", "0", "X-RateLimit-Reset", reset), "{}");
        for (var fault :
                List.of(spent, Fault.limited(120), Fault.of(429, ""), Fault.of(422, "was submitted too quickly"))) {
            world.clock.skip(Duration.ofMinutes(fault.equals(spent) ? 0 : 20));
            world.heal();
            assertThat(sibling.issue(1)).isPresent();
            world.fail(request -> true, fault);
            world.requests.clear();
            assertThatThrownBy(() -> github.comment(1, "Hello")).isInstanceOf(RateLimited.class);
            assertThatThrownBy(() -> sibling.issue(1)).isInstanceOf(RateLimited.class);
            assertThat(world.requests).hasSize(1);
        }
        world.heal();
        world.github.token = "ghp_replaced";
        Disk.write(otherFile, world.github.token);

        assertThat(sibling.issue(1)).isPresent();
        assertThatThrownBy(() -> github.issue(1)).isInstanceOf(RateLimited.class);
    }

    @Test
    void aTokenOfAnotherAccountIsNotUsedButARenamedAccountIsStillOurs() {
        github.comment(1, "Ours");
        var first = world.github.token;
        world.github.token = "ghp_other";
        Disk.write(tokenFile, world.github.token);
        world.fail(request -> request.path().equals("/user"), json("{\"login\":\"someone\",\"id\":7}"));
        assertThatThrownBy(() -> github.comment(1, "Theirs"))
                .isInstanceOf(Unavailable.class)
                .hasMessageContaining("now belongs to someone");

        world.heal();
        world.github.token = first;
        Disk.write(tokenFile, first);
        world.github.renamedAccounts.putAll(Map.of(LocalRepository.BOT, "new-name", "squatter", LocalRepository.BOT));
        world.repo.comment(issue, "squatter", "Forged");
        int child = github.createIssue("Child", "", "bug");

        assertThat(github.comments(1))
                .extracting(comment -> github.wrote(comment.author()))
                .containsExactly(true, false);
        assertThat(github.ownIssues(Instant.EPOCH)).extracting(Issue::number).containsExactly(child);
    }

    @Test
    void anInstallationTokenLearnsItsAccountFromGraphql() {
        world.github.renamedAccounts.put(LocalRepository.BOT, "widgets[bot]");
        world.github.faults = request -> Optional.ofNullable(Map.of(
                        "/user", Fault.of(403, "Resource not accessible by integration"),
                        "/graphql", json("{\"data\":{\"viewer\":{\"login\":\"widgets[bot]\"}}}"))
                .get(request.path()));
        var app = new GitHubRepository(connector(tokenFile), world.repo.slug);

        assertThat(app.wrote(app.comment(1, "Hello").author())).isTrue();
        assertThat(app.wrote(new Author("widgets", false))).isFalse();
    }

    @Test
    void aRepositoryThatMovedIsFollowedAndItsRedirectIsPaidForOnce() {
        world.repo.commit("work", Map.of("a.txt", "a\n"), "feat: work");
        int pull = github.openPull("Work", "", "work", "main");
        world.github.rename(world.repo, "other/gadgets");

        github.comment(1, "Hello");
        world.github.create(world.repo.slug, "main");
        world.requests.clear();

        assertThat(github.comments(1)).hasSize(1);
        assertThat(github.pullsFrom("work")).extracting(PullRequest::number).containsExactly(pull);
        assertThat(world.requests).noneMatch(served -> served.status() == 301);
    }

    @Test
    void aTransferredIssueIsGoneAndNothingIsWrittenWhereItWent() {
        var there = world.github.create("acme/other", "main");
        var moved = there.openIssue(World.MAINTAINER, "Widget", "");
        for (var address : List.of("/repos/acme/other", "/repositories/" + there.id)) {
            issue.transferredTo = world.github.url() + address + "/issues/1";
            assertThat(github.issue(1)).isEmpty();
            assertThatThrownBy(() -> github.comment(1, "Hello"))
                    .isInstanceOfSatisfying(
                            Refused.class, refused -> assertThat(refused.gone()).isTrue());
        }
        assertThat(moved.comments).isEmpty();
    }

    @Test
    void lostAccessIsNeverTakenForAnIssueThatIsGoneEvenAsItComesBack() {
        world.repo.reachable = false;
        assertThatThrownBy(() -> github.issue(1))
                .isInstanceOf(Unavailable.class)
                .hasMessageContaining("cannot reach");
        world.before(request -> request.path().endsWith("/widgets"), () -> world.repo.reachable = true);
        assertThatThrownBy(() -> github.issue(1)).isInstanceOf(Unavailable.class);

        assertThat(github.issue(1)).isPresent();
        assertThat(github.issue(2)).isEmpty();
    }

    @Test
    void issuesAreListedForOneRequestAPageAndAgainForNoQuota() {
        IntStream.range(1, 100)
                .forEach(n -> world.repo.openIssue(n == 1 ? "" : "app" + n + "[bot]", "Issue", "Text", "a b/c"));
        world.requests.clear();
        var listed = github.openIssues();
        assertThat(world.requests).hasSize(2);
        assertThat(listed)
                .hasSize(100)
                .startsWith(
                        github.issue(1).orElseThrow(),
                        github.issue(2).orElseThrow(),
                        github.issue(3).orElseThrow());

        world.repo.openIssue("someone", "Behind a full page", "");
        world.requests.clear();
        assertThat(github.openIssues()).hasSize(101);
        assertThat(world.requests).extracting(served -> served.status()).containsExactly(304, 200);
        assertThat(github.latestIssues("a b/c")).hasSize(99);
    }

    @Test
    void aLongThreadIsReadWholeAsItGrowsAndAgainForNoQuota() {
        IntStream.range(0, 1000).forEach(n -> world.repo.comment(issue, n % 2 == 0 ? "" : "someone", "Note " + n));
        assertThat(github.comments(1))
                .hasSize(1000)
                .first()
                .extracting(Comment::author)
                .isEqualTo(new Author("", false));
        world.reply(issue, "One more, behind a full page.");
        assertThat(github.comments(1)).hasSize(1001);

        world.requests.clear();
        assertThat(github.comments(1)).hasSize(1001);
        assertThat(world.requests).hasSize(11).allMatch(served -> served.status() == 304);
    }

    @Test
    void aListIsPagedByGitHubsCursorAndValuesThatItAddsLaterAreNoError() {
        var row = "[{\"id\":%d,\"user\":null,\"body\":null,\"state\":\"ESCALATED\",\"added_later\":{\"a\":[1]}}]";
        var link = "<%s/repositories/%d/pulls/1/reviews?after=abc&page=2>; rel=\"next\""
                .formatted(world.github.url(), world.repo.id);
        world.github.faults = request -> Optional.of(
                request.query().containsKey("page")
                        ? (request.query().containsKey("after")
                                ? json(row.formatted(2))
                                : Fault.of(422, "Use a cursor"))
                        : new Fault(200, false, Map.of("Link", link), row.formatted(1)));

        assertThat(github.reviews(1)).extracting(Review::state).containsExactly(Review.State.OTHER, Review.State.OTHER);
    }

    @Test
    void noRedirectOrLinkCarriesTheTokenToAnotherHost() throws IOException {
        var headers = new CopyOnWriteArrayList<String>();
        var storage = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        storage.createContext("/", exchange -> {
            try (exchange) {
                headers.add(exchange.getRequestHeaders().entrySet().toString());
                exchange.sendResponseHeaders(200, 0);
                exchange.getResponseBody().write(("noise\n".repeat(100_000) + "expected blue").getBytes(UTF_8));
            }
        });
        storage.start();
        try {
            var elsewhere = "http://127.0.0.1:" + storage.getAddress().getPort() + "/log";
            world.fail(
                    request -> !request.query().containsKey("page"),
                    new Fault(200, false, Map.of("Link", "<" + elsewhere + ">; rel=\"next\""), "[]"));
            assertThat(github.comments(1)).isEmpty();
            assertThat(github.labels()).isEmpty();
            world.fail(request -> true, new Fault(302, false, Map.of("Location", elsewhere), ""));
            assertThatThrownBy(() -> github.issue(1)).isInstanceOf(Unavailable.class);

            var log = github.checks()
                    .log(new Check(
                            new Check.Source("", ""), "build", Check.State.FAILED, Instant.EPOCH, "", 1, 0, true));

            assertThat(log).endsWith("expected blue").hasSize(65_536);
            assertThat(headers)
                    .singleElement()
                    .asString()
                    .doesNotContain(world.github.token)
                    .doesNotContainIgnoringCase("authorization");
        } finally {
            storage.stop(0);
        }
    }

    @Test
    void checksOfACommitThatGitHubDoesNotKnowYetAreNotTakenForUnreadable() {
        world.fail(request -> request.path().contains("/commits/"), Fault.of(422, "No commit found for SHA"));
        assertThatThrownBy(() -> github.checks().of("abc")).isInstanceOf(Unavailable.class);
        world.fail(request -> request.path().contains("/commits/"), Fault.of(403, "Resource not accessible"));
        assertThat(github.checks().of("abc").complete()).isFalse();
    }

    private Connector connector(Path file) {
        return new Connector(URI.create(world.github.url()), token(file), world.clock);
    }

    private Token token(Path file) {
        Disk.write(file, world.github.token);
        world.env.remove("GITHUB_TOKEN");
        world.env.put("ORCHESTRATOR_TOKEN_FILE", file.toString());
        return world.wiring().configuration().targets().get(0).token();
    }

    private static Fault json(String body) {
        return new Fault(200, false, Map.of(), body);
    }
}
