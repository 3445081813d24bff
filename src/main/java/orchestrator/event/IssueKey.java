package orchestrator.event;

import static java.util.Objects.requireNonNullElse;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What tells an issue from those of every repository. */
public record IssueKey(String repo, int number) {
    private static final Pattern NAME =
            Pattern.compile("(?:https?://[^/]+/)?(?:([^\\s#]+?)(?:#|/issues/)|#?)(\\d{1,9})(?:[/?#].*)?");

    /** From owner/name#12 or the issue's address on GitHub. From 12 or #12 too, and then the repository is empty. */
    public static Optional<IssueKey> parse(String text) {
        return Optional.of(NAME.matcher(text.strip()))
                .filter(Matcher::matches)
                .map(name -> new IssueKey(requireNonNullElse(name.group(1), ""), Integer.parseInt(name.group(2))));
    }

    @Override
    public String toString() {
        return repo + "#" + number;
    }
}
