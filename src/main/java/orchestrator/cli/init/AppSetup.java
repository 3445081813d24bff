package orchestrator.cli.init;

import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Optional;
import java.util.stream.Stream;
import orchestrator.config.AppKey;
import orchestrator.config.Setting;
import orchestrator.config.Target;
import orchestrator.github.GitHubApp;
import orchestrator.github.GitHubServer;
import orchestrator.process.Threads;
import orchestrator.process.Unavailable;

/** Gives the repository an App that is installed on it: one that this host has, or a new one. */
record AppSetup(
        GitHubServer server, SettingsFiles files, Dialog dialog, String owner, GitHubServer.AccountKind ownerKind) {
    /** GitHub gives the manifest flow an hour. */
    static final Duration PATIENCE = Duration.ofHours(1);

    private static final Duration BETWEEN_LOOKS = Duration.ofSeconds(2);

    void run() {
        var slug = files.name();
        var served = files.served();
        if (served.isPresent() && server.appOf(files.settings()).isEmpty()) {
            noteFormerLogin(served.get());
        } else if (served.isPresent()) {
            awaitInstallation(slug);
            return;
        }
        if (files.others().isEmpty()) {
            files.keep(Setting.GITHUB_APP_ID);
            files.keep(Setting.GITHUB_APP_KEY_FILE);
        }
        use(known(slug).orElseGet(this::make));
        awaitInstallation(slug);
    }

    private void noteFormerLogin(Target served) {
        if (served.settings().get(Setting.FORMER_LOGIN).isEmpty()) {
            try {
                files.set(Setting.FORMER_LOGIN, server.loginOf(served.token(), served.slug()));
            } catch (Unavailable | UncheckedIOException e) {
                throw new Unavailable(
                        "The old token does not say whose it is (%s). Set FORMER_LOGIN to that account in %s."
                                .formatted(e.getMessage(), files.host().dotEnv()),
                        e);
            }
        }
    }

    /** A private App can be installed only on its owner's repositories. */
    private Optional<AppKey> known(String slug) {
        return Stream.concat(
                        Stream.of(files.settings()), files.others().stream().map(Target::settings))
                .flatMap(settings -> server.appOf(settings).stream())
                .distinct()
                .filter(app -> app.owner().equalsIgnoreCase(owner) || app.installedOn(slug))
                .map(GitHubApp::key)
                .findFirst();
    }

    private AppKey make() {
        var host = files.host();
        var manifest = new Manifest(host.settings().get(Setting.GITHUB_SERVER_URL), owner, ownerKind);
        var made = new ManifestFlow(manifest, dialog, server::makeApp).run();
        var key = AppKey.usual(host, made.id());
        files.saveSecret(key.file(), made.key());
        return key;
    }

    private void use(AppKey key) {
        files.set(Setting.GITHUB_APP_ID, key.id());
        if (!AppKey.of(files.host(), files.settings()).equals(Optional.of(key))) {
            files.set(Setting.GITHUB_APP_KEY_FILE, key.file().toString());
        }
    }

    private void awaitInstallation(String slug) {
        var app = server.appOf(files.settings()).orElseThrow();
        if (app.installedOn(slug)) {
            return;
        }
        dialog.say(
                "Install the App on %s here:\n\n    %s\n\nWaiting for that. Ctrl+C stops, and init carries on from here when it is run again."
                        .formatted(slug, app.installPage()));
        for (long looks = PATIENCE.dividedBy(BETWEEN_LOOKS); looks > 0; looks--) {
            Threads.sleep(BETWEEN_LOOKS);
            if (app.installedOn(slug)) {
                dialog.say("It is installed.");
                return;
            }
        }
        throw new Unavailable("The App was not installed on " + slug + " within an hour.");
    }
}
