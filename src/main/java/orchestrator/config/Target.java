package orchestrator.config;

import java.net.URI;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;

/**
 * One repository that the daemon serves.
 *
 * @param slug owner/name
 * @param root the top of its local clone
 * @param settings the host's settings, under the repository's own
 */
public record Target(
        String slug, Path root, String baseBranch, String remote, int parallelLimit, Settings settings, Token token) {
    public String owner() {
        return slug.substring(0, slug.indexOf('/'));
    }

    public Target withRemote(String name) {
        return new Target(slug, root, baseBranch, name, parallelLimit, settings, token);
    }

    public Target withToken(Token other) {
        return new Target(slug, root, baseBranch, remote, parallelLimit, settings, other);
    }

    /** The variables that make git use our name, whatever the host's git config says. An App's is known once it has signed in. */
    public Map<String, String> gitIdentity() {
        var app = token.app();
        var domain = "@users.noreply."
                + settings.valid(Setting.GITHUB_SERVER_URL)
                        .map(URI::getHost)
                        .filter(host -> host.matches(".*\\.\\p{Alpha}[\\w-]*"))
                        .orElse("github.com");
        var name = chosenOr(Setting.AGENT_GIT_NAME, app.map(Credential.AppAccount::login));
        var email = chosenOr(
                Setting.AGENT_GIT_EMAIL,
                app.map(account -> (account.id() == 0 ? "" : account.id() + "+") + account.login() + domain));
        return Map.of(
                "GIT_AUTHOR_NAME",
                name,
                "GIT_AUTHOR_EMAIL",
                email,
                "GIT_COMMITTER_NAME",
                name,
                "GIT_COMMITTER_EMAIL",
                email);
    }

    private String chosenOr(Setting<String> setting, Optional<String> ofTheApp) {
        return settings.written(setting)
                .filter(text -> !text.isEmpty())
                .or(() -> ofTheApp)
                .orElse(setting.fallback());
    }

    /** The base as git names it in the clone. */
    public String baseRef() {
        return remote + "/" + baseBranch;
    }
}
