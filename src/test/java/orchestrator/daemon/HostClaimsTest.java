package orchestrator.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import orchestrator.demo.ScriptedAgents;
import orchestrator.demo.github.LocalIssue;
import orchestrator.process.FileLock;
import orchestrator.text.Disk;
import orchestrator.world.World;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class HostClaimsTest {
    @AutoClose
    private final World world = new World();

    private final Path worktrees = world.deployment.folder.resolve("worktrees");

    @Test
    void anIssueWhoseClaimIsHeldOrCannotWorkIsSkippedAndOthersGoOn() {
        world.script = run -> ScriptedAgents.Reply.saying("Which colour?");
        var held = world.open("Held, and closed meanwhile", "workflow:implementing");
        var unlockable = world.open("Its claim cannot work", "workflow:implementing");
        var free = world.open("Free", "workflow:implementing");
        world.pin(held, state -> state.put("retry_count", 0));
        Disk.write(claim(unlockable).resolve("in-the-way"), "");
        world.repo.setOpen(held, false);
        var elsewhere = FileLock.tryExclusive(claim(held)).orElseThrow();
        try (elsewhere) {
            world.tick();
        }
        assertThat(world.parked(free)).isTrue();
        // The closed one's thread is read, to see whether a late cycle must be told of the close.
        assertThat(world.requests)
                .map(served -> served.request().toString())
                .filteredOn(request -> request.matches(".*/issues/[12](/.*)?"))
                .containsOnly("GET /repos/acme/widgets/issues/1/comments");

        Disk.delete(claim(unlockable));
        world.tick();
        assertThat(world.stage(held)).isEqualTo("rejected");
        assertThat(world.parked(unlockable)).isTrue();
    }

    @Test
    void aSecondDaemonRepeatsNoRunAndNoComment() {
        var issue = world.open("Wanted by two", "workflow:implementing");
        world.script = run -> {
            if (run.nth() == 1) {
                world.wiring().daemon((origin, event) -> {}).once();
            }
            return ScriptedAgents.Reply.saying("Which colour?");
        };
        world.tick();
        assertThat(world.runs).hasSize(1);
        assertThat(world.said(issue, "Which colour?")).hasSize(1);
    }

    private Path claim(LocalIssue issue) {
        return worktrees.resolve(".issue-writer-claims/repo-%d-issue-%d.lock".formatted(world.repo.id, issue.number));
    }
}
