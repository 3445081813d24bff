package orchestrator.github;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import orchestrator.demo.github.Exchange;
import orchestrator.demo.github.Fault;
import orchestrator.demo.github.LocalIssue;
import orchestrator.demo.github.LocalRepository;
import orchestrator.process.Unavailable;
import orchestrator.world.Lag;
import orchestrator.world.World;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Readings show our own writes although GitHub lags, and people still outrank us. */
class OwnWritesTest {
    private static final String BRANCH = "work";

    @AutoClose
    private final World world = new World();

    private final GitHubRepository github = new GitHubRepository(
            new Connector(
                    URI.create(world.github.url()),
                    world.wiring().configuration().targets().get(0).token(),
                    world.clock),
            world.repo.slug);
    private final LocalIssue issue = world.open("Widget", "old");

    @Test
    void aNewCommentAndItsEditAreShown() {
        var written = lagging(() -> github.comment(1, "First"));
        assertThat(github.comments(1)).containsExactly(written);
        var edited = lagging(() -> github.editComment(written.id(), "Second"));
        assertThat(github.comments(1)).containsExactly(edited);
    }

    @Test
    void ourEditOfACommentFromBeforeARestartIsShown() {
        var comment = world.repo.comment(issue, LocalRepository.BOT, "First");
        github.comments(1);
        var edited = lagging(() -> github.editComment(comment.id, "Second"));
        assertThat(github.comments(1)).containsExactly(edited);
    }

    @Test
    void aMovedLabelAndACloseAreShown() {
        lagging(() -> github.addLabel(1, "new"));
        github.removeLabel(1, "old");
        assertThat(github.issue(1).orElseThrow().labels()).containsExactly("new");
        assertThat(github.openIssues()).flatMap(Issue::labels).containsExactly("new");

        lag();
        github.closeIssue(1, true);
        assertThat(github.issue(1).orElseThrow().open()).isFalse();
        assertThat(github.openIssues()).isEmpty();
    }

    @Test
    void aNewIssueIsNeverTakenForGone() {
        int child = lagging(() -> github.createIssue("Child", "", "new"));
        assertThat(github.issue(child)).isPresent();
        assertThat(github.comments(child)).isEmpty();
        assertThat(github.ownIssues(Instant.EPOCH)).extracting(Issue::number).containsExactly(child);

        world.repo.issue(child).deleted = true;
        assertThat(github.issue(child)).isEmpty();
    }

    @Test
    void aNewPullRequestItsDescriptionItsHeadAndItsCloseAreShown() {
        var first = lagging(() -> push("one"));
        assertThat(github.tip(BRANCH)).contains(first);

        int number = lagging(() -> github.openPull("Widget", "First", BRANCH, "main"));
        assertThat(github.pullsFrom(BRANCH)).extracting(PullRequest::number).containsExactly(number);
        assertThat(github.pull(number).body()).isEqualTo("First");
        assertThat(github.reviews(number)).isEmpty();

        lag();
        github.describePull(number, "Second");
        assertThat(github.pull(number).body()).isEqualTo("Second");

        var second = lagging(() -> push("two"));
        assertThat(github.pull(number).head()).isEqualTo(second);

        lag();
        github.closePull(number);
        assertThat(github.pull(number).open()).isFalse();
    }

    @Test
    void whatWasCreatedWithoutAnAnswerIsFoundBeforeItIsSentAgain() {
        push("one");
        lag();
        world.fail(Exchange::write, Fault.ANSWER_LOST);

        assertThatThrownBy(() -> github.comment(1, "Hello")).isInstanceOf(Unavailable.class);
        assertThat(github.comments(1)).hasSize(1);
        assertThatThrownBy(() -> github.openPull("Widget", "Work", BRANCH, "main"))
                .isInstanceOf(Unavailable.class);
        assertThat(github.pullsFrom(BRANCH)).hasSize(1);
        assertThatThrownBy(() -> github.createIssue("Child", "Half", "new")).isInstanceOf(Unavailable.class);
        assertThat(github.ownIssues(Instant.EPOCH)).extracting(Issue::title).contains("Child");
    }

    @Test
    void whatAPersonDoesAfterUsIsBelievedAtOnce() {
        var written = github.comment(1, "Ours");
        github.addLabel(1, "new");
        push("one");
        world.repo.editComment(issue.comments.get(0), "Theirs");
        world.repo.addLabel(issue, "paused", World.MAINTAINER);
        var theirs = world.repo.commit(BRANCH, Map.of("file", "theirs"), "Theirs");
        world.requests.clear();

        assertThat(github.comments(1))
                .extracting(Comment::id, Comment::body)
                .containsExactly(tuple(written.id(), "Theirs"));
        assertThat(github.issue(1).orElseThrow().labels()).contains("paused");
        assertThat(github.tip(BRANCH)).contains(theirs);
        world.clock.skip(Duration.ofSeconds(4));
        world.relabel(issue, "old");
        assertThat(github.issue(1).orElseThrow().labels()).containsExactly("old");
        assertThat(world.requests).hasSize(4);
    }

    @Test
    void anUndoingThatLooksLikeLagIsBelievedOnceItHasLasted() {
        github.comment(1, "Ours");
        github.addLabel(1, "new");
        world.repo.deleteComment(issue.comments.get(0));
        world.repo.removeLabel(issue, "new");
        world.clock.skip(RecentWrites.PATIENCE);

        assertThat(github.comments(1)).isEmpty();
        assertThat(github.issue(1).orElseThrow().labels()).containsExactly("old");
    }

    @Test
    void aReadingThatIsSurelyOldIsNotBelievedHoweverLongWeWaited() {
        var written = github.comment(1, "First");
        var replica = world.repo.replica();
        world.github.lag = read -> Optional.of(replica);
        world.clock.skip(Duration.ofSeconds(5));
        github.editComment(written.id(), "Second");
        github.addLabel(1, "new");
        int child = github.createIssue("Child", "", "new");
        world.clock.skip(RecentWrites.PATIENCE);

        assertThatThrownBy(() -> github.comments(1)).isInstanceOf(Unavailable.class);
        assertThatThrownBy(() -> github.issue(1)).isInstanceOf(Unavailable.class);
        assertThatThrownBy(() -> github.issue(child)).isInstanceOf(Unavailable.class);
        assertThat(github.issueFeed().ask().changed()).isEmpty();
    }

    private String push(String content) {
        var before = world.repo.tip(BRANCH).orElse("");
        var commit = world.repo.commit(BRANCH, Map.of("file", content), "Ours");
        github.pushed(BRANCH, before, commit);
        return commit;
    }

    private <T> T lagging(Supplier<T> write) {
        lag();
        return write.get();
    }

    private void lag() {
        Lag.fromNow(world);
    }
}
