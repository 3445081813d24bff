package orchestrator.upgrade;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import orchestrator.demo.Replies;
import orchestrator.demo.ScriptedAgents;
import orchestrator.demo.github.LocalIssue;
import orchestrator.text.Json;
import orchestrator.world.AgentRun;
import orchestrator.world.World;

/** The agents and the maintainer who see a restored world through, each doing the plain thing. */
final class Team {
    private static final String TOO_LARGE = "late_single_decision";

    /** Above any that a saved run had, so that no agent repeats its words. */
    private static final int FIRST_TAKE = 100;

    private final World world;
    private final Set<String> expectedParks = ConcurrentHashMap.newKeySet();
    private final List<PaidRun> runs = new CopyOnWriteArrayList<>();
    private int writesSeen = -1;

    /** @param parkReasons the only ones for which an issue may wait */
    Team(World world, Set<String> parkReasons) {
        this.world = world;
        expectedParks.addAll(parkReasons);
        world.script = this::answer;
    }

    List<PaidRun> runs() {
        return runs;
    }

    /** The maintainer acts only after a tick that wrote nothing, so that no reply hides a repeated run. */
    void takeTurn() {
        world.clock.skip(Duration.ofMinutes(2));
        int writes = (int) List.copyOf(world.requests).stream()
                .filter(served -> served.request().write())
                .count();
        if (writes == writesSeen) {
            world.repo.issues().stream()
                    .filter(issue -> issue.open && !issue.isPull())
                    .forEach(this::attendTo);
        }
        writesSeen = writes;
    }

    private void attendTo(LocalIssue issue) {
        var pull = Optional.ofNullable(world.pull(issue)).filter(found -> found.open);
        if (issue.labels.contains("paused")) {
            world.repo.removeLabel(issue, "paused");
        } else if (!world.repo.issue(1).open) {
            world.repo.setOpen(issue, false);
        } else if (pull.isPresent() && (world.ready(issue) || world.stage(issue).equals("discussion"))) {
            world.repo.merge(pull.get());
        } else if (world.parked(issue)) {
            assertThat(expectedParks)
                    .as("why #%d waits in\n%s", issue.number, world)
                    .contains(world.parkReason(issue));
            world.reply(issue, replyTo(issue));
        } else if (pull.isPresent()
                && world.stage(issue).equals("in_review")
                && !world.state(issue).has("docs_checked_sha")) {
            // No agent has been through this pull request, so only a person's approval makes it ready.
            world.repo.review(pull.get(), World.MAINTAINER, "APPROVED", "");
        }
    }

    private String replyTo(LocalIssue issue) {
        return switch (world.parkReason(issue)) {
            case TOO_LARGE ->
                "/orchestrator authorize-oversized " + Json.text(world.state(issue), "late_candidate_sha");
            case "agent_run_limit" -> "/orchestrator add-agent-runs 20";
            default -> "Go ahead.";
        };
    }

    private ScriptedAgents.Reply answer(AgentRun run) {
        var paid = PaidRun.of(world, run);
        // A saved run may have ended on a slip, and the turn that mends it is part of that run.
        if (!run.isSecondTurn()) {
            runs.add(paid);
        }
        if (run.role().equals("plan") && run.prompt().contains("orchestrator-late-manifest")) {
            expectedParks.add(TOO_LARGE);
            return Replies.manifest(
                    "orchestrator-late-manifest",
                    Map.of("decision", "single", "split_blocker", "It is generated.", "rationale", "It is one file."));
        }
        var reply = new AgentRun(run.call(), run.role(), run.issue(), run.stage(), FIRST_TAKE + run.nth()).behave();
        return run.stage().equals("discussion") && paid.heard() > 0
                ? reply.after(Replies.commit("plans/issue-1.md", "The plan.\n", "docs: plan it"))
                : reply;
    }
}
