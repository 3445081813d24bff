package orchestrator.git;

import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds a repository's pull request template where GitHub looks for it. */
public final class PullTemplate {
    private static final int MAX_BYTES = 8000;
    private static final List<String> FOLDERS = List.of(".github", "", "docs");
    private static final Pattern NAME = Pattern.compile("(?i)pull_request_template(\\.md|\\.txt)?");

    private PullTemplate() {}

    /** Empty when the commit has none, or several to choose from. A long one is cut. */
    public static Optional<String> in(History history, String commit) {
        var tree = history.commit(commit).tree();
        var named = FOLDERS.stream()
                .flatMap(folder -> folder.isEmpty()
                        ? Stream.of(tree)
                        : history.entries(tree).stream()
                                .filter(entry -> entry.folder() && entry.name().equals(folder))
                                .map(History.Entry::id))
                .flatMap(folder -> history.entries(folder).stream())
                .filter(entry -> NAME.matcher(entry.name()).matches())
                .toList();
        return named.stream()
                .filter(entry -> !entry.folder())
                .findFirst()
                .or(() -> named.stream()
                        .map(folder -> history.entries(folder.id()))
                        .filter(choices ->
                                choices.size() == 1 && !choices.get(0).folder())
                        .map(choices -> choices.get(0))
                        .findFirst())
                .map(file -> history.text(file.id(), MAX_BYTES)
                        .replace("\ufeff", "")
                        .replace("\r\n", "\n")
                        .strip())
                .filter(text -> !text.isEmpty());
    }
}
