package orchestrator.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import orchestrator.demo.github.PersonsGit;
import orchestrator.event.RepoSkillCatalog;
import orchestrator.world.World;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class SharedCloneTest {
    @AutoClose
    private final World world = new World();

    @Test
    void twoRepositoriesInOneCloneWithOneRemoteNameEachKeepTheirOwnBaseAndSkills() {
        var gadgets = world.github.create("acme/gadgets", "main");
        var gadgetsTip = gadgets.commit("main", Map.of(".claude/skills/polish/SKILL.md", "Polish.\n"), "start");
        world.env.put("REPOS", "acme/widgets|%s|main;acme/gadgets|%<s|main".formatted(world.clonePath()));
        world.open("Widget", "workflow:implementing");
        gadgets.openIssue(World.MAINTAINER, "Gadget", "", "workflow:implementing");
        world.tick();

        assertThat(world.repo.pulls()).hasSize(1);
        assertThat(gadgets.git.run("rev-parse", gadgets.pulls().get(0).head + "^"))
                .isEqualTo(gadgetsTip);
        assertThat(new PersonsGit(world.clonePath())
                        .run("rev-parse", "origin/main", "origin-acme__gadgets/main")
                        .lines())
                .containsExactly(world.repo.tip("main").orElseThrow(), gadgetsTip);

        // No pass of this repository has a reason to fetch its base.
        var quiet = world.deployment.repository("acme/quiet", "main", Map.of("a.txt", "a\n"));
        quiet.commit("main", Map.of(".agents/skills/sweep/SKILL.md", "Sweep.\n"), "add a skill");
        world.env.put("REPOS", "acme/quiet|%s|main".formatted(world.deployment.cloneOf(quiet)));
        world.tick();
        assertThat(world.emitted(RepoSkillCatalog.class))
                .extracting(RepoSkillCatalog::skillsAvailable)
                .containsExactlyInAnyOrder(List.of(), List.of("polish"), List.of("sweep"));
    }
}
