package orchestrator.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import orchestrator.demo.github.Exchange;
import orchestrator.demo.github.Fault;
import orchestrator.state.Label;
import orchestrator.state.LabelLook;
import orchestrator.world.World;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class LabelBootstrapTest {
    @AutoClose
    private final World world = new World();

    @Test
    void missingLabelsAreCreatedAndOnlyTheOriginalsOldSpellingsAreRenamed() {
        world.repo.labels.clear();
        world.repo.labels.addAll(List.of("fixing", "workflow:fixing", "Paused"));
        IntStream.range(0, 120).forEach(n -> world.repo.labels.add("area/" + n));
        var old = world.open("Old", "ready", "backlog");
        world.pin(old, state -> state.put("review_round", 0));
        world.repo.labels.addAll(List.of("blocked", "umbrella"));
        world.repo.labelDescriptions.put("umbrella", Label.UMBRELLA.look().description());

        world.tick();

        assertThat(old.labels).containsExactly("workflow:ready", "backlog");
        assertThat(world.repo.labels)
                .contains("blocked", "fixing", "workflow:community_contribution", "in_review")
                .doesNotContain("ready", "umbrella", "paused")
                .hasSize(120 + LabelLook.all().size() + 2);
        world.requests.clear();
        world.tick();
        assertThat(world.requests).noneMatch(served -> served.request().write());
    }

    @Test
    void inManyRepositoriesLabelsWaitButAnIssueGetsThoseThatItNeeds() {
        world.repo.labels.clear();
        IntStream.range(0, 7)
                .forEach(n -> world.deployment.repository("acme/quiet-" + n, "main", Map.of("README.md", "quiet\n")));
        var issue = world.open("Add the widget");

        world.tick();

        assertThat(world.requests)
                .filteredOn(served ->
                        served.request().write() && served.request().path().matches("/repos/[^/]+/[^/]+/labels"))
                .hasSizeBetween(8, 65);
        assertThat(issue.labels).isNotEmpty().allMatch(world.repo.labelDescriptions::containsKey);
        assertThat(world.repo.labelDescriptions.values()).anyMatch(text -> text.contains("serving since"));
    }

    @Test
    void afterARefusalTheRestIsSkippedAndAClosedIssueOnAnOldSpellingIsStillSwept() {
        world.repo.labels.clear();
        var closed = world.open("Closed long ago", "implementing");
        world.pin(closed, state -> state.put("review_round", 0));
        world.repo.setOpen(closed, false);
        world.clock.skip(Duration.ofDays(1));
        IntStream.range(0, 60).forEach(n -> world.repo.openIssue("stranger", "Newer", ""));
        Predicate<Exchange> creates =
                request -> request.write() && request.path().startsWith("/repos/acme/widgets/labels");
        world.fail(creates, Fault.of(403, "Resource not accessible by personal access token"));

        world.tick();

        assertThat(world.requests)
                .filteredOn(served -> creates.test(served.request()))
                .hasSize(1);
        assertThat(closed.labels).containsExactly("rejected");
    }
}
