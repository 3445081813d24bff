package orchestrator.event;

/** What tells an issue from those of every repository. */
public record IssueKey(String repo, int number) {}
