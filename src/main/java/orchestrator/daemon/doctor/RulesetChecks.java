package orchestrator.daemon.doctor;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Optional;
import orchestrator.config.Target;
import orchestrator.git.Names;
import orchestrator.github.GitHubRepository;
import orchestrator.github.PushRule;
import orchestrator.process.Unavailable;

/** Reads the rulesets on our branches for what would refuse a push. A dry run does not meet them. */
record RulesetChecks(Target target, GitHubRepository github) {
    private static final String OUR_BRANCHES = "orchestrator/**/*";

    List<Finding> findings() {
        var branch = new Names(target.slug()).branch(1);
        List<PushRule> rules;
        try {
            rules = github.pushRules(branch);
        } catch (Unavailable e) {
            return List.of(Finding.warn(subject(), "they cannot be read: " + e.getMessage(), "run doctor again"));
        }
        var findings = rules.stream()
                .flatMap(rule -> finding(rule, branch).stream())
                .distinct()
                .toList();
        return findings.isEmpty()
                ? List.of(Finding.ok(subject(), "none that can be read would refuse a push to our branches"))
                : findings;
    }

    private Optional<Finding> finding(PushRule rule, String branch) {
        var email = requireNonNull(target.gitIdentity().get("GIT_AUTHOR_EMAIL"));
        return Optional.ofNullable(
                switch (rule.type()) {
                    case "creation" -> refuses(rule, "lets no branch be created");
                    case "update",
                            "pull_request",
                            "merge_queue",
                            "required_status_checks",
                            "required_deployments",
                            "workflows",
                            "code_scanning" -> refuses(rule, "lets no commit be pushed straight to a branch");
                    case "non_fast_forward" -> refuses(rule, "blocks the force pushes that a squash or a rebase needs");
                    case "required_signatures" ->
                        refuses(
                                rule,
                                "requires signed commits, and ours are signed only once approved, with SIGNING_KEY");
                    case "branch_name_pattern" ->
                        rule.test().test(branch) ? null : refuses(rule, "forbids the name " + branch);
                    case "commit_author_email_pattern", "committer_email_pattern" ->
                        rule.test().test(email)
                                ? null
                                : Finding.fail(
                                        subject(),
                                        says(rule, "forbids commits by " + email),
                                        "set AGENT_GIT_EMAIL to an address that it allows");
                    case "deletion" ->
                        Finding.warn(subject(), says(rule, "keeps finished branches from being deleted"), exempting());
                    case "commit_message_pattern",
                            "file_path_restriction",
                            "file_extension_restriction",
                            "max_file_path_length",
                            "max_file_size" ->
                        Finding.warn(
                                subject(),
                                says(rule, "refuses some commits"),
                                "tell the agents of the rule in EXTRA_INSTRUCTIONS");
                    default -> null;
                });
    }

    private Finding refuses(PushRule rule, String what) {
        return Finding.fail(subject(), says(rule, what), exempting());
    }

    private static String says(PushRule rule, String what) {
        return "%s %s (%s)".formatted(rule.ruleset(), what, rule.type());
    }

    private String exempting() {
        return "exclude %s from its target branches, or put %s on its bypass list"
                .formatted(OUR_BRANCHES, github.login());
    }

    private String subject() {
        return target.slug() + " rulesets";
    }
}
