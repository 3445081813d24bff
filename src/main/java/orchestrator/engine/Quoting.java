package orchestrator.engine;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import orchestrator.config.Secrets;
import orchestrator.git.History;
import orchestrator.text.Text;

/** Makes text from agents and tools safe to post: no secret, no marker, no mention, no command, and of bounded size. */
public record Quoting(Secrets secrets) {
    private static final int MAX_QUOTE = 30_000;
    private static final int MAX_OUTPUT = 4096;
    private static final int MAX_PATHS = 20;

    /** A zero-width space goes after each of these, which changes nothing for a reader. */
    private static final Pattern LIVE = Pattern.compile(
            "<(?=!--)|(?<![A-Za-z0-9])@(?=[A-Za-z0-9])|/(?=(?i:orchestrator)\\s)|&(?=#0*64;|#[xX]0*40;|commat;)");

    public String inert(String text) {
        return LIVE.matcher(secrets.redact(text)).replaceAll("$0\u200b");
    }

    /** An agent's words, as a block quote. */
    public String words(String text) {
        return Text.cut(Text.blockquote(Text.cut(inert(Text.trim(text)), MAX_QUOTE)), 2 * MAX_QUOTE);
    }

    /** The end of a tool's output, as a code block; nothing when there is none. */
    public String output(String text) {
        return text.isBlank() ? "" : Text.codeBlock(Text.tail(inert(text), MAX_OUTPUT));
    }

    public String code(String text) {
        return Text.code(Text.head(inert(text), 500));
    }

    /** The first few commits as a list, each with its subject. */
    public String commits(List<History.Commit> commits) {
        return commits.stream()
                .limit(10)
                .map(commit -> "- " + commit.id() + " " + code(Text.head(commit.subject(), 100)))
                .collect(Collectors.joining("\n"));
    }

    public String paths(List<String> paths) {
        var listed =
                paths.stream().limit(MAX_PATHS).map(path -> "- " + code(path)).collect(joining("\n"));
        return paths.size() > MAX_PATHS ? listed + "\n- and " + (paths.size() - MAX_PATHS) + " more" : listed;
    }
}
