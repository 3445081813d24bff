package orchestrator.git;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/** Makes new commits out of existing ones. No ref moves, so a crash here leaves nothing half done. */
public record Rewrites(Clone repository) {
    /** One commit with the head's tree on top of the base. */
    public String squash(String head, String base, String subject) {
        var command = repository
                .git()
                .command(
                        "commit-tree",
                        "--no-gpg-sign",
                        "-p",
                        base,
                        repository.history().commit(head).tree());
        return Git.output(command.withInput((subject + "\n").getBytes(UTF_8))).strip();
    }

    /** The commit with its first line changed. Tree, parents, author and every other byte of the message stay. */
    public String reword(String commit, UnaryOperator<String> subject) {
        // One char a byte, so that a message in any encoding survives; the rewording only touches ASCII.
        var raw = repository.history().raw(commit);
        var parts = Pattern.compile("(.*?)\n\n([^\r\n]*)(.*)", Pattern.DOTALL).matcher(raw);
        if (!parts.matches() || subject.apply(parts.group(2)).equals(parts.group(2))) {
            return commit;
        }
        var committer = new String(
                repository.git().run("var", "GIT_COMMITTER_IDENT").strip().getBytes(UTF_8),
                StandardCharsets.ISO_8859_1);
        var headers = Arrays.stream(parts.group(1).split("\n(?! )"))
                .filter(header -> !header.startsWith("gpgsig"))
                .map(header -> header.startsWith("committer ") ? "committer " + committer : header)
                .collect(joining("\n"));
        var object = headers + "\n\n" + subject.apply(parts.group(2)) + parts.group(3);
        return Git.output(repository
                        .git()
                        .command("hash-object", "-t", "commit", "-w", "--stdin")
                        .withInput(object.getBytes(StandardCharsets.ISO_8859_1)))
                .strip();
    }
}
