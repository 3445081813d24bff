package orchestrator.github;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import orchestrator.config.BadSettings;
import orchestrator.config.Token;
import orchestrator.demo.Replies;
import orchestrator.demo.github.Fault;
import orchestrator.demo.github.LocalApp;
import orchestrator.demo.github.LocalRepository;
import orchestrator.git.Clone;
import orchestrator.git.Remote;
import orchestrator.process.Unavailable;
import orchestrator.state.PinnedCodec;
import orchestrator.text.Disk;
import orchestrator.world.AgentRun;
import orchestrator.world.World;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class AppSignInTest {
    @AutoClose
    private final World world = new World();

    private final LocalApp app = world.github.apps.create("helper", "acme", GitHubApp.PERMISSIONS);
    private final Path key = world.deployment.folder.resolve("app.pem");

    @Test
    void anIssueIsDeliveredByTheAppsAccountThoughItsTokenIsRevokedOnTheWay() {
        signIn();
        world.script = run -> {
            app.tokens.clear();
            return run.stage().equals("implementing")
                    ? Replies.report("The key is " + app.pem()).after(AgentRun.commit("a.txt", 1))
                    : null;
        };
        var issue = world.deliver();

        var id = Integer.toUnsignedLong(LocalRepository.BOT.hashCode());
        assertThat(world.repo
                        .git
                        .run("log", "-1", "--format=%an <%ae>%n%cn <%ce>", world.pull(issue).head)
                        .lines())
                .containsOnly("helper[bot] <" + id + "+helper[bot]@users.noreply.github.com>");
        assertThat(world.runs).hasSize(4);
        assertThat(world.duplicates()).isEmpty();
        assertThat(world.repo.issues().stream()
                        .flatMap(thread -> thread.comments.stream())
                        .map(comment -> comment.body))
                .anyMatch(body -> body.contains("The key is"))
                .noneMatch(body -> body.contains(app.pem().lines().toList().get(3)));
        assertThat(world.wiring().configuration().hidden()).contains(key);
    }

    @Test
    void aTokenIsRenewedBeforeItEndsAndServesOnWhileThatFails() {
        signIn();
        var token = token();
        var first = token.value();
        world.clock.skip(Duration.ofMinutes(39));
        assertThat(token.value()).isEqualTo(first);

        world.clock.skip(Duration.ofMinutes(2));
        world.fail(request -> request.path().endsWith("/access_tokens"), Fault.REFUSED);
        assertThat(token.value()).isEqualTo(first);
        world.heal();
        world.clock.skip(Duration.ofMinutes(2));
        assertThat(token.value()).isNotEqualTo(first);
        assertThat(token.seen()).containsAll(app.tokens.keySet());
    }

    @Test
    void gitTakesANewTokenAfterA401() {
        signIn();
        var configuration = world.wiring().configuration();
        var remote = new Clone(configuration.targets().get(0), configuration).remote();
        var tip = remote.fetch("main").orElseThrow();
        app.tokens.clear();
        assertThat(remote.push("refs/heads/copy", tip, "")).isInstanceOf(Remote.Push.Landed.class);
        app.tokens.clear();
        assertThat(remote.fetch("copy")).contains(tip);
    }

    @Test
    void aRateLimitHoldsTheWholeInstallationWhateverTheToken() {
        signIn();
        app.installedOn.add(world.deployment.repository("acme/gadgets", "main", Map.of("a", "a")).slug);
        var configuration = world.wiring().configuration();
        var server = new GitHubServer(configuration.host(), world.clock);
        var both = configuration.targets().stream()
                .map(target -> server.repository(target.withToken(server.tokenFor(target)), body -> false))
                .toList();
        world.fail(request -> true, Fault.limited(600));
        assertThatThrownBy(both.get(0)::openIssues).isInstanceOf(RateLimited.class);
        world.heal();

        assertThat(app.tokens).hasSize(2);
        assertThatThrownBy(both.get(1)::openIssues).isInstanceOf(RateLimited.class);
    }

    @Test
    void whatKeepsTheAppOutIsNamedAndIsNeverAFinalRefusal() {
        signIn();
        app.suspended = true;
        assertThatThrownBy(token()::value).isInstanceOf(Unavailable.class).hasMessageContaining("has been suspended");
        app.installedOn.clear();
        assertThatThrownBy(token()::value)
                .hasMessageContainingAll("not installed on acme/widgets", "/apps/helper/installations/new");
        world.env.put("GITHUB_APP_ID", "7");
        assertThatThrownBy(token()::value).isInstanceOf(Unavailable.class).hasMessageContaining("Check GITHUB_APP_ID");
        Disk.write(key, app.pem().substring(0, 500) + "\n-----END RSA PRIVATE KEY-----");
        assertThatThrownBy(world::wiring).isInstanceOf(BadSettings.class).hasMessageContaining(key + " is damaged");
    }

    @Test
    void liveIssuesMoveFromAPersonsTokenAndThatPersonIsStillHeard() {
        world.github.tokenOwner = World.MAINTAINER;
        var issue = world.open("Widget");
        world.until("in review", () -> world.stage(issue).equals("in_review"));
        world.tick();
        int runs = world.runs.size();

        signIn();
        world.env.put("FORMER_LOGIN", "@Maintainer");
        world.tick();
        assertThat(world.runs).hasSize(runs);
        world.reply(world.pull(issue), "Please rename the widget.");
        world.until("ready again", () -> world.ready(issue) && world.runs.size() > runs);

        assertThat(world.ran("dev", "fixing")).singleElement().satisfies(run -> {
            assertThat(run.prompt()).contains("Please rename the widget.");
            assertThat(run.call().resumed()).isPresent();
        });
        assertThat(world.repo.pulls()).hasSize(1);
        assertThat(world.state(issue).path("agent_runs_used").asInt()).isEqualTo(world.runs.size());
        assertThat(issue.comments)
                .filteredOn(comment -> PinnedCodec.isPinned(comment.body))
                .containsExactlyElementsOf(world.pinned(issue))
                .hasSize(1);
    }

    @Test
    void aPinnedCommentThatCouldNotBeDeletedAfterItsMoveIsIgnored() {
        signIn();
        world.env.put("FORMER_LOGIN", "old-bot");
        var issue = world.repo.openIssue("old-bot", "A child", "");
        var old = world.repo.comment(issue, "old-bot", "state: 1");
        var configuration = world.wiring().configuration();
        var github = new GitHubServer(configuration.host(), world.clock)
                .repository(configuration.targets().get(0), body -> body.startsWith("state:"));
        world.fail(request -> request.method().equals("DELETE"), Fault.of(403, "Must have admin rights"));

        var moved = github.editComment(github.comments(issue.number).get(0).id(), "state: 2");
        github.editComment(moved.id(), "state: 3");

        assertThat(old.body).isEqualTo("state: 1");
        assertThat(github.comments(issue.number)).extracting(Comment::body).containsExactly("state: 3");
        assertThat(github.ownIssues(Instant.EPOCH)).extracting(Issue::number).containsExactly(issue.number);
    }

    private void signIn() {
        app.installedOn.add(world.repo.slug);
        Disk.write(key, "\ufeff" + app.pem().replace("\n", "\r\n"));
        world.env.putAll(Map.of("GITHUB_APP_ID", Long.toString(app.id), "GITHUB_APP_KEY_FILE", key.toString()));
        world.github.token = "revoked";
    }

    private Token token() {
        return world.wiring().configuration().targets().get(0).token();
    }
}
