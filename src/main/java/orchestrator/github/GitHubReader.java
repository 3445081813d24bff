package orchestrator.github;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** A repository, for those who may only read it. {@link GitHubRepository} says what each question means. */
public interface GitHubReader {
    boolean wrote(Author author);

    Optional<Issue> issue(int number);

    List<Issue> ownIssues(Instant since);

    List<Issue> oldestIssues(String label);

    List<String> labelsWeApplied(int number);

    List<String> openBlockers(int number);

    PullRequest pull(int number);

    Optional<PullRequest> pullCarrying(String branch, String commit);

    Optional<String> tip(String branch);

    IssueHistory history();

    Duration clockAhead();

    Checks checks();

    Merging merging();

    boolean firstWarningOf(String topic);
}
