package orchestrator.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.sql.SQLException;
import java.time.Clock;
import java.util.List;
import java.util.function.Supplier;
import orchestrator.analytics.Roster;
import orchestrator.daemon.status.Status;
import orchestrator.daemon.status.StatusPage;
import orchestrator.demo.github.Fault;
import orchestrator.demo.github.PersonsGit;
import orchestrator.text.Disk;
import orchestrator.world.AgentRun;
import orchestrator.world.World;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class FleetTest {
    private TestFleet fleet;
    private World w;

    @BeforeEach
    void start() throws SQLException {
        fleet = new TestFleet();
        w = fleet.w;
        w.env.put("DECOMPOSE", "off");
    }

    @AfterEach
    void stop() {
        fleet.close();
    }

    @Test
    void hostsTakeTurnsAtTheRepositorysOneSlotAndEachIssueStaysWhereItBegan() {
        var busy = w.deployment.folder.resolve("busy");
        var overlap = w.deployment.folder.resolve("overlap");
        w.script = run -> run.behave()
                .after("mkdir %s || touch %s; %s; rmdir %1$s"
                        .formatted(busy, overlap, run.behave().shell()));
        var a = fleet.host();
        var b = fleet.host();
        var first = w.open("First");
        a.tick();
        w.repo.addLabel(first, "paused", World.MAINTAINER);
        var second = w.open("Second");
        b.tick();
        w.repo.removeLabel(first, "paused");

        a.poll();
        b.poll();
        fleet.await("both are ready", () -> w.ready(first) && w.ready(second));

        assertThat(overlap).doesNotExist();
        assertThat(a.runs()).map(AgentRun::issue).containsExactly(first.number, first.number, first.number);
        assertThat(b.runs()).map(AgentRun::issue).containsExactly(second.number, second.number, second.number);
        assertThat(w.duplicates()).isEmpty();
        fleet.await(
                "either host shows both issues",
                () -> a.overview().cards().size() == 2 && b.overview().cards().size() == 2);
        var status = Status.read(a.configuration(), Clock.systemUTC(), target -> {
            throw new AssertionError("GitHub was asked");
        });
        assertThat(String.join("\n", new StatusPage(status).lines()))
                .contains(a.name + " (this host)  ", b.name + "  ", ", on " + a.name, ", on " + b.name);
        assertThat(status.hosts()).map(Roster.Member::issues).containsExactly(1, 1);
    }

    @Test
    void aHostThatIsCutOffStopsItsAgentAndKeepsItsCommitsWhenItReturnsTooLate() {
        var pid = w.deployment.folder.resolve("pid");
        w.script = run -> run.is("dev", "implementing", 1)
                ? run.behave()
                        .after(AgentRun.commit("lost.txt", 1)
                                + "; touch loose; echo $$ > %s.new; mv %<s.new %<s; sleep 600".formatted(pid))
                : null;
        var a = fleet.host().poll();
        var issue = w.open("Orphaned");
        fleet.await("the developer has committed", () -> Files.exists(pid));
        var agent = ProcessHandle.of(Long.parseLong(Disk.read(pid).orElseThrow().strip()))
                .orElseThrow();

        fleet.postgres.cutOff(a.name);
        int requests = w.requests.size();
        var unseen = w.open("Opened during the outage");
        fleet.await("the agent is stopped", () -> !agent.isAlive());
        assertThat(List.copyOf(w.requests).stream().skip(requests))
                .noneMatch(served -> served.request().write());
        w.repo.setOpen(unseen, false);

        fleet.expire(a);
        var b = fleet.host().poll();
        fleet.await("it is ready", () -> w.ready(issue));
        assertThat(b.runs().get(0).prompt()).contains("another machine");
        assertThat(b.runs().get(0).call().resumed()).isEmpty();
        assertThat(b.runs().get(2).prompt()).doesNotContain("another machine");

        var head = w.pull(issue).head;
        fleet.postgres.letIn(a.name);
        Supplier<List<String>> kept = () -> b.overview().roster().members().stream()
                .flatMap(host -> host.kept().stream())
                .toList();
        fleet.await("its commits are named", () -> !kept.get().isEmpty());
        var home = w.deployment.folderOfHost(a.name);
        assertThat(new PersonsGit(home.resolve("clones").resolve(w.repo.slug))
                        .run("ls-tree", "--name-only", kept.get().get(0)))
                .contains("lost.txt");
        var aside = home.resolve("worktrees/acme__widgets/.set-aside");
        fleet.await(
                "its files are kept",
                () -> Disk.list(aside).stream().anyMatch(folder -> Files.exists(folder.resolve("loose"))));
        assertThat(w.pull(issue).head).isEqualTo(head);
        assertThat(w.files(head)).doesNotContain("lost.txt");
        assertThat(a.runs()).hasSize(1);
        assertThat(w.duplicates()).isEmpty();
    }

    @Test
    void aHostThatStoppedCleanlyKeepsItsIssueEvenIfTheDatabaseIsEmptied() {
        var a = fleet.host();
        var b = fleet.host();
        b.env.put("CLUSTER_TAKEOVER_SECONDS", "600");
        var issue = w.open("Mine");
        a.tick();
        b.tick();
        fleet.sql("DROP SCHEMA public CASCADE; CREATE SCHEMA public");
        b.tick();

        a.poll();
        fleet.await("it is ready", () -> w.ready(issue));

        assertThat(b.runs()).isEmpty();
        assertThat(w.ran("dev", "documenting").get(0).call().resumed()).isPresent();
    }

    @Test
    void anApprovalWhoseSquashWasNeverPushedIsNotPaidForAgainByTheHostThatTakesOver() {
        var a = fleet.host();
        a.env.put("CLUSTER_RETURN_SECONDS", "0");
        var issue = w.open("Approved");
        w.fail(request -> request.git() && request.write() && !w.ran("review").isEmpty(), Fault.REFUSED);
        a.poll();
        fleet.await(
                "the evidence is posted",
                () -> !w.ran("review").isEmpty()
                        && !w.said(w.pull(issue), ":microscope:").isEmpty());
        a.stop();
        w.heal();

        fleet.host().poll();
        fleet.await("it is ready", () -> w.ready(issue) || w.parked(issue));

        assertThat(w.ready(issue)).as("%s", w).isTrue();
        assertThat(w.ran("review")).hasSize(1);
    }

    @Test
    void feedbackWhoseFixWasNeverPushedIsAnsweredAgainByTheHostThatTakesOver() {
        var a = fleet.host();
        a.env.put("CLUSTER_RETURN_SECONDS", "0");
        var issue = w.open("Reviewed");
        a.poll();
        fleet.await("it is ready", () -> w.ready(issue));
        var reviewed = w.pull(issue).head;
        w.fail(request -> request.git() && request.write(), Fault.REFUSED);
        w.reply(w.pull(issue), "Please rename the widget.");
        fleet.await(
                "the fix cannot be pushed",
                () -> w.state(issue).path("outbox").toString().contains("Push")
                        && !w.ran("dev", "fixing").isEmpty());
        a.stop();
        w.heal();

        var b = fleet.host().poll();
        fleet.await(
                "the fix is ready",
                () -> w.parked(issue) || (w.ready(issue) && !w.pull(issue).head.equals(reviewed)));

        assertThat(w.parked(issue)).as("%s", w).isFalse();
        assertThat(b.runs().get(0).prompt()).contains("Please rename the widget.", "another machine");
    }
}
