package orchestrator.git;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import orchestrator.config.SigningKey;
import orchestrator.process.Command;

/** Makes new commits out of existing ones. No ref moves, so a crash here leaves nothing half done. */
public record Rewrites(Clone repository) {
    /** One commit with the head's tree on top of the base. */
    public String squash(String head, String base, String message) {
        var command = repository
                .git()
                .command(
                        "commit-tree",
                        "--no-gpg-sign",
                        "-p",
                        base,
                        repository.history().commit(head).tree());
        return Git.output(command.withInput((message.stripTrailing() + "\n").getBytes(UTF_8)))
                .strip();
    }

    /**
     * The head once these commits have new messages, and a signature if there is a signing key. Trees and authors stay.
     *
     * @param commits the head and some under it, newest first
     */
    public String restate(
            String head, List<History.Commit> commits, BiFunction<History.Commit, String, String> message) {
        var renamed = new HashMap<String, String>();
        for (int index = commits.size() - 1; index >= 0; index--) {
            var commit = commits.get(index);
            renamed.put(commit.id(), restate(commit, renamed, text -> message.apply(commit, text)));
        }
        return renamed.getOrDefault(head, head);
    }

    /** Objects are handled as one char for each byte, so that names and messages in any encoding survive. */
    private String restate(History.Commit commit, Map<String, String> renamed, UnaryOperator<String> rewording) {
        var parts = repository.history().raw(commit.id()).split("\n\n", 2);
        var old = parts.length > 1 ? parts[1] : "";
        var text = new String(old.getBytes(ISO_8859_1), UTF_8);
        var message = bytes(text).equals(old) ? bytes(rewording.apply(text)) : rewording.apply(old);
        var headers = List.of(parts[0].split("\n(?! )"));
        var key = repository.signingKey();
        if (message.equals(old)
                && commit.parents().stream()
                        .allMatch(parent -> renamed.getOrDefault(parent, parent).equals(parent))
                && (key.isEmpty() || headers.stream().anyMatch(header -> header.startsWith("gpgsig")))) {
            return commit.id();
        }
        var committer = "committer "
                + bytes(repository.git().run("var", "GIT_COMMITTER_IDENT").strip());
        var unsigned = headers.stream()
                .filter(header -> !header.startsWith("gpgsig"))
                .map(header -> header.startsWith("committer ") ? committer : header)
                .map(header -> header.startsWith("parent ")
                        ? "parent " + renamed.getOrDefault(header.substring(7), header.substring(7))
                        : header)
                .collect(joining("\n"));
        var signature = key.map(signer ->
                        "\ngpgsig " + sign(signer, unsigned + "\n\n" + message).replace("\n", "\n "))
                .orElse("");
        var object = unsigned + signature + "\n\n" + message;
        return Git.output(repository
                        .git()
                        .command("hash-object", "-t", "commit", "-w", "--stdin")
                        .withInput(object.getBytes(ISO_8859_1)))
                .strip();
    }

    private String sign(SigningKey key, String object) {
        var environment = repository.git().environment();
        var program = Command.find("ssh-keygen", environment)
                .orElseThrow(() -> new GitFailure("SIGNING_KEY needs ssh-keygen, which is not installed"));
        var words = List.of(
                program.toString(),
                "-q",
                "-Y",
                "sign",
                "-n",
                "git",
                "-P",
                "",
                "-f",
                key.file().toString());
        return Git.output(new Command(words, Path.of("/"), environment, Git.TIMEOUT)
                        .withInput(object.getBytes(ISO_8859_1)))
                .strip();
    }

    private static String bytes(String text) {
        return new String(text.getBytes(UTF_8), ISO_8859_1);
    }
}
