package orchestrator.daemon.intake;

import java.time.Instant;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import orchestrator.engine.PinnedComment;
import orchestrator.github.GitHubRepository;
import orchestrator.state.Label;
import orchestrator.state.LabelLook;

/**
 * What a repository's labels tell of its past with us.
 *
 * @param labels each label's description, by its name
 * @param firstServed empty where the original or the first release has served it, which kept no such moment
 * @param inherited the older spellings that were the original's, and are still to be renamed
 */
public record Tracker(Map<String, String> labels, Optional<Instant> firstServed, Set<String> inherited) {
    /** How many of the issues that wear a label are looked into for a pinned state. */
    private static final int SAMPLE = 5;

    /** Names that a team may well have thought of by itself. */
    private static final Set<Label> COMMON = Set.of(Label.READY, Label.BLOCKED);

    /** Writes nothing. A repository that nobody has served is first served now, by GitHub's clock. */
    public static Tracker read(GitHubRepository github, Instant now) {
        var labels = github.labels();
        var recorded = labels.values().stream()
                .flatMap(description -> FirstServed.in(description).stream())
                .min(Comparator.naturalOrder());
        if (recorded.isPresent()) {
            return new Tracker(labels, recorded, Set.of());
        }
        var inherited = LabelLook.all().stream()
                .filter(look -> !labels.containsKey(look.name()) && labels.containsKey(look.legacyName()))
                .filter(look -> look.description().equals(labels.get(look.legacyName()))
                        || wornWithState(github, look.legacyName()))
                .map(LabelLook::legacyName)
                .collect(Collectors.toSet());
        var present = Arrays.stream(Label.values())
                .filter(label -> labels.containsKey(label.wireName()))
                .toList();
        boolean served = !inherited.isEmpty()
                || present.stream()
                        .anyMatch(label -> !label.wireName().equals(label.stage()) && !COMMON.contains(label))
                || present.stream().anyMatch(label -> wornWithState(github, label.wireName()));
        return new Tracker(labels, served ? Optional.empty() : Optional.of(now.plus(github.clockAhead())), inherited);
    }

    /** Whether the name is an older spelling of ours on a repository that never had the older labels. */
    boolean teams(String name) {
        return firstServed.isPresent()
                && LabelLook.all().stream()
                        .anyMatch(look -> look.legacyName().equalsIgnoreCase(name)
                                && !look.name().equalsIgnoreCase(name));
    }

    private static boolean wornWithState(GitHubRepository github, String label) {
        return github.latestIssues(label).stream()
                .filter(issue -> !issue.pullRequest() && issue.comments() > 0)
                .limit(SAMPLE)
                .anyMatch(issue -> PinnedComment.find(github, github.comments(issue.number()))
                        .isPresent());
    }
}
