package orchestrator.workflow;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import orchestrator.demo.github.Fault;
import orchestrator.demo.github.LocalIssue;
import orchestrator.demo.github.LocalRepository;
import orchestrator.world.World;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class CommunityTest {
    private static final String LABEL = "workflow:community_contribution";

    @AutoClose
    private final World world = new World();

    @Test
    void onlyAStrangersOpenPullRequestIsAnnouncedAndOnlyOnceWhateverFails() {
        var locked = pull("stranger");
        locked.locked = true;
        var strangers = pull("stranger");
        var ghosts = pull("");
        var skipped = Stream.of("MAINTAINER", "dependabot[bot]", LocalRepository.BOT, "labelled", "closed")
                .map(this::pull)
                .toList();
        world.repo.addLabel(skipped.get(3), "community_contribution", World.MAINTAINER);
        world.repo.setOpen(skipped.get(4), false);
        world.fail(request -> request.write() && request.path().endsWith("/2/comments"), Fault.ANSWER_LOST);

        world.tick();
        assertThat(strangers.labels).as("the label follows the comment").isEmpty();
        assertThat(ghosts.labels).containsExactly(LABEL);
        world.heal();
        locked.locked = false;
        world.tick(2);

        assertThat(List.of(locked, strangers)).allSatisfy(pull -> {
            assertThat(pull.labels).containsExactly(LABEL);
            assertThat(pull.comments)
                    .extracting(comment -> comment.body)
                    .containsExactly("@maintainer community contribution from @stranger -- please review this PR.");
        });
        assertThat(world.said(ghosts, "from @unknown")).hasSize(1);
        assertThat(skipped).allMatch(pull -> pull.comments.isEmpty() && !pull.labels.contains(LABEL));
    }

    private LocalIssue pull(String author) {
        var branch = "patch-" + world.repo.issues().size();
        world.repo.commit(branch, Map.of("typo.txt", "fixed\n"), "fix: typo");
        return world.repo.openPull(author, "Fix a typo", "", branch);
    }
}
