package orchestrator.workflow;

import orchestrator.github.Issue;
import orchestrator.state.LabelLook;

/** Tells the maintainers, once, of a pull request from someone who is not on the allowlist. */
public record Community(Project project) {
    public boolean concerns(Issue pull) {
        return pull.pullRequest()
                && pull.open()
                && !pull.author().bot()
                && !project.github().wrote(pull.author())
                && !project.target().settings().trusts(pull.author().login())
                && !LabelLook.COMMUNITY.among(pull.labels());
    }

    /** The pull request has no pinned state: the label is the record, and the comment is its own receipt. */
    public void announce(Issue pull) {
        var github = project.github();
        var login = pull.author().login().isEmpty() ? "unknown" : pull.author().login();
        var ending = " community contribution from @" + login + " -- please review this PR.";
        project.claims().holding(pull.number(), () -> {
            if (github.comments(pull.number()).stream()
                    .noneMatch(comment ->
                            github.wrote(comment.author()) && comment.body().endsWith(ending))) {
                github.comment(pull.number(), project.target().settings().mentions() + ending);
            }
            return github.addLabel(pull.number(), LabelLook.COMMUNITY.name());
        });
    }
}
