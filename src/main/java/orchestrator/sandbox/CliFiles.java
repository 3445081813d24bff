package orchestrator.sandbox;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import orchestrator.config.Configuration;
import orchestrator.config.Confinement;
import orchestrator.config.Host;
import orchestrator.config.ListedHost;
import orchestrator.text.Disk;
import orchestrator.text.Text;

/**
 * What an agent's CLI keeps in the user's home, and whom it talks to. Paths are relative to its folder.
 *
 * @param folder its folder, under the home folder
 * @param folderVariable names another place for that; empty when there is none
 * @param login the file with its login
 * @param loginVariable names a folder for that file alone; empty when there is none
 * @param settings what the user has set up for it, of which the first may name another server for its model. A last
 *     name may be a pattern, which leaves the folder itself for the CLI to add to
 * @param profile a JSON file of settings that it must be able to write, which lies beside its folder unless that was moved
 * @param sessions folders in which a session's files have its id in their names
 * @param hosts its provider's servers, given the environment
 */
public record CliFiles(
        String folder,
        Optional<String> folderVariable,
        String login,
        Optional<String> loginVariable,
        List<String> settings,
        Optional<String> profile,
        List<String> sessions,
        Function<Map<String, String>, List<String>> hosts) {
    private static final Pattern BASE_URL = Pattern.compile("(?im)^[^#\\n]*?base_url\"?\\s*[=:]\\s*[\"']([^\"']+)");

    /** The user's own folder. */
    public Path folder(Host host) {
        return named(folderVariable, host).orElse(host.home().resolve(folder));
    }

    /** Readies the folder that a run at this place will have for the user's, with the session that it resumes. */
    public Path prepare(Configuration configuration, Workplace place, Optional<String> session) {
        if (place.confinement() != Confinement.ON) {
            return folder(configuration.host());
        }
        var own = new CliFolder(this, configuration, place.own());
        session.ifPresent(own::adopt);
        return own.path();
    }

    /** Makes the tokens of the user's login known as secrets. */
    public void noteSecrets(Configuration configuration) {
        new Login(this, configuration).noteSecrets();
    }

    Path login(Host host) {
        return named(loginVariable, host).orElse(folder(host)).resolve(login);
    }

    Optional<Path> profile(Host host) {
        return profile.map(named(folderVariable, host).orElse(host.home())::resolve);
    }

    /** The provider's servers, and any that the user has put in their place. */
    List<ListedHost> provider(Host host) {
        var environment = host.environment();
        var urls = Stream.concat(
                environment.entrySet().stream()
                        .filter(variable ->
                                variable.getKey().matches("(ANTHROPIC|OPENAI|GOOGLE_GEMINI)_(\\w+_)?BASE_URL"))
                        .map(variable -> Text.trim(variable.getValue())),
                Disk.read(folder(host).resolve(settings.get(0))).stream()
                        .flatMap(text -> BASE_URL.matcher(text).results())
                        .map(found -> found.group(1)));
        return Stream.concat(hosts.apply(environment).stream().map("https://"::concat), urls)
                .flatMap(url -> ListedHost.ofUrl(url).stream())
                .toList();
    }

    private static Optional<Path> named(Optional<String> variable, Host host) {
        return variable.map(host.environment()::get)
                .filter(path -> !path.isBlank())
                .map(host::path);
    }
}
