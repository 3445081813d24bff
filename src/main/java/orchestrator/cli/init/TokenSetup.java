package orchestrator.cli.init;

import java.nio.file.Files;
import java.util.List;
import java.util.Optional;
import orchestrator.config.BadSettings;
import orchestrator.config.Setting;
import orchestrator.config.StoredToken;
import orchestrator.github.GitHubServer;
import orchestrator.text.Text;

/** Gives the repository a token that works. */
record TokenSetup(GitHubServer server, SettingsFiles files, Dialog dialog) {
    void run() {
        var host = files.host();
        var slug = files.name();
        boolean hasApp = server.appOf(files.settings()).isPresent();
        if (hasApp && files.served().isPresent()) {
            throw new BadSettings(
                    List.of(slug + " signs in as an App, and init overwrites nothing. Leave out --token"));
        }
        var file = StoredToken.of(host, slug).file();
        if (!Files.exists(file)) {
            var token = Optional.ofNullable(host.environment().get("GITHUB_TOKEN"))
                    .map(Text::trim)
                    .filter(value -> !value.isEmpty())
                    .or(() ->
                            dialog.askSecret("""
                            Make a token for %s at %s/settings/personal-access-tokens/new, with
                              read and write access to Contents, Issues and Pull requests, and
                              read access to Actions and Commit statuses.
                            GitHub notifies nobody of their own words, so use another account than yours if you can.
                            Paste the token and press Enter:""".formatted(slug, host.settings().get(Setting.GITHUB_SERVER_URL))))
                    .filter(value -> value.matches("[!-~]+"))
                    .orElseThrow(() -> new BadSettings(List.of(
                            "--token needs the token alone, on one line of standard input, or in GITHUB_TOKEN")));
            // A token that does not work is never saved, since a second run would not replace it.
            dialog.say("The token is that of " + server.loginOf(() -> token, slug));
            files.saveSecret(file, token + "\n");
        }
        files.keep(Setting.ORCHESTRATOR_TOKEN_FILE);
        if (hasApp) {
            files.set(Setting.GITHUB_APP_ID, "");
        }
    }
}
