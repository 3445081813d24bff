package orchestrator.git;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.nio.file.Files;
import java.nio.file.StandardCopyOption;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import orchestrator.config.Configuration;
import orchestrator.config.Network;
import orchestrator.config.Setting;
import orchestrator.config.Target;
import orchestrator.process.Command;
import orchestrator.text.Digest;
import orchestrator.text.Disk;
import orchestrator.text.Text;

/** Git's way to a repository on GitHub: its address, and the token. */
public record GitServer(Target target) {
    private static final Pattern TOKEN_REFUSED =
            Pattern.compile("could not read Username|Authentication failed|returned error: 401|HTTP 401");
    private static final Pattern CERTIFICATE =
            Pattern.compile("(?i)certificate (problem|verif)|SSL CA cert|server verification failed");

    /** Makes the target's clone. Its folder appears only when the clone is whole, and the token is not kept in it. */
    public void makeClone(Configuration configuration) {
        var parent = Disk.unchecked(
                () -> Files.createDirectories(requireNonNull(target.root().getParent())));
        var draft = parent.resolve("." + Digest.random(16) + ".tmp");
        try {
            output(Git.hardened(parent, target, configuration), "clone", "--quiet", url(), draft.toString());
            Disk.unchecked(() -> Files.move(draft, target.root(), StandardCopyOption.ATOMIC_MOVE));
        } finally {
            Disk.delete(draft);
        }
    }

    String address() {
        return target.settings().get(Setting.GITHUB_SERVER_URL).toString();
    }

    String url() {
        return address() + "/" + target.slug() + ".git";
    }

    /** Runs a command with the token, and once more if that was refused and there is a newer one. */
    Command.Result run(Git git, String... arguments) {
        return run(git, address() + "/", Map.of(), arguments);
    }

    /** The same with more settings, where only URLs that begin so get the token. */
    Command.Result run(Git git, String scope, Map<String, String> settings, String[] arguments) {
        var token = target.token().value();
        var result = signed(git, token, scope, settings).command(arguments).run();
        if (!result.ok()
                && TOKEN_REFUSED.matcher(result.errors()).find()
                && target.token().discard(token)) {
            result = signed(git, target.token().value(), scope, settings)
                    .command(arguments)
                    .run();
        }
        return !result.ok() && CERTIFICATE.matcher(result.errors()).find()
                ? new Command.Result(
                        result.exit(), result.output(), result.errors().strip() + ". " + Network.CERTIFICATE_FIX)
                : result;
    }

    /** The output of a command that must succeed. */
    String output(Git git, String... arguments) {
        var result = run(git, arguments);
        if (!result.ok()) {
            throw new GitFailure("git %s failed: %s"
                    .formatted(arguments[0], Text.tail(result.errors().strip(), 500)));
        }
        return result.output();
    }

    Git signed(Git git, Map<String, String> otherSettings) {
        return signed(git, target.token().value(), address() + "/", otherSettings);
    }

    /** The header is bound to our server's URL, and travels in the environment, never in argv or a file. */
    private Git signed(Git git, String token, String scope, Map<String, String> otherSettings) {
        var credentials = Base64.getEncoder().encodeToString(("x-access-token:" + token).getBytes(UTF_8));
        var settings = new HashMap<>(otherSettings);
        settings.put("http." + scope + ".extraHeader", "Authorization: Basic " + credentials);
        return git.online().configured(settings);
    }
}
