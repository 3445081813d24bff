package orchestrator.daemon.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.util.List;
import java.util.Map;
import orchestrator.github.Connector;
import orchestrator.github.GitHubRepository;
import orchestrator.world.World;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class RulesetChecksTest {
    @AutoClose
    private final World world = new World();

    @Test
    void eachRuleThatWouldRefuseAPushIsNamedUntilItIsBypassed() {
        var ruleset = world.repo.ruleset;
        world.repo.protection.approvals = 1;
        ruleset.add("required_linear_history", Map.of());
        ruleset.add("branch_name_pattern", Map.of("operator", "starts_with", "pattern", "wip/", "negate", true));
        assertThat(findings()).singleElement().asString().startsWith("ok");

        List.of("non_fast_forward", "required_signatures", "deletion").forEach(type -> ruleset.add(type, Map.of()));
        ruleset.add("committer_email_pattern", Map.of("operator", "regex", "pattern", "@acme\\.example$"));
        assertThat(findings())
                .hasSize(4)
                .anyMatch(line -> line.matches(
                        "FAIL.*'All branches' blocks the force pushes.*orchestrator-bot on its bypass list"))
                .anyMatch(line -> line.matches("FAIL.*requires signed commits.*"))
                .anyMatch(line -> line.matches("FAIL.*set AGENT_GIT_EMAIL.*"))
                .anyMatch(line -> line.matches("WARN.*from being deleted.*"));
        world.env.put("AGENT_GIT_EMAIL", "robot@acme.example");
        assertThat(findings()).hasSize(3);

        ruleset.bypass();
        assertThat(findings()).singleElement().asString().startsWith("ok");
    }

    private List<String> findings() {
        var target = world.wiring().configuration().targets().get(0);
        var github = new GitHubRepository(
                new Connector(URI.create(world.github.url()), target.token(), world.clock), target.slug());
        return new RulesetChecks(target, github)
                .findings().stream().map(Finding::line).toList();
    }
}
