package orchestrator.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PipedInputStream;
import java.io.PipedOutputStream;
import java.io.PrintWriter;
import java.io.Writer;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.regex.Pattern;
import orchestrator.dashboard.Chromium;
import orchestrator.demo.Deployment;
import orchestrator.demo.github.LocalGitHub;
import orchestrator.demo.github.LocalRepository;
import orchestrator.github.GitHubApp;
import orchestrator.process.Threads;
import orchestrator.state.PinnedCodec;
import orchestrator.state.PinnedState;
import orchestrator.text.Disk;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class InitTest {
    @AutoClose
    private final Deployment deployment = new Deployment(Clock.systemUTC());

    private final LocalGitHub github = deployment.github;
    private final Path home = deployment.folder.resolve("home");
    private final Path dotEnv = home.resolve(".config/chipping-orchestrator/.env");
    private final Map<String, String> env = new HashMap<>(Map.of(
            "HOME", home.toString(),
            "PATH", "/usr/bin:/bin",
            "CODEX_BIN", "/no/such/codex",
            "AGY_BIN", "/no/such/agy",
            "CLAUDE_BIN", "/bin/echo",
            "AGENT_SANDBOX", "off",
            "GITHUB_API_URL", github.url(),
            "GITHUB_SERVER_URL", github.url()));

    /** A command at a terminal. */
    private final class Running extends Writer {
        private final PipedOutputStream keyboard = new PipedOutputStream();
        private final StringBuilder shown = new StringBuilder();
        private final Future<Integer> exit;

        Running(String... arguments) throws IOException {
            var line = Main.commandLine(new Invocation(Map.copyOf(env), Optional.empty(), Clock.systemUTC()));
            line.getSubcommands().get("init").<InitCommand>getCommand().input = new PipedInputStream(keyboard, 8192);
            line.setOut(new PrintWriter(this, true)).setErr(new PrintWriter(this, true));
            exit = Threads.IO.submit(() -> line.execute(arguments));
        }

        synchronized String await(String regex) {
            var pattern = Pattern.compile(regex);
            Threads.await(
                    this, Duration.ofMinutes(1), () -> pattern.matcher(shown).find());
            assertThat(shown).containsPattern(pattern);
            return pattern.matcher(shown)
                    .results()
                    .findFirst()
                    .orElseThrow()
                    .group()
                    .strip();
        }

        Running type(String line) throws IOException {
            keyboard.write((line + "\r\n").getBytes(UTF_8));
            keyboard.flush();
            return this;
        }

        String ends(int status) throws IOException, TimeoutException {
            keyboard.close();
            int ended = Threads.await(exit, Duration.ofMinutes(1));
            assertThat(ended).as("%s", shown).isEqualTo(status);
            return shown.toString();
        }

        @Override
        public synchronized void write(char[] text, int from, int length) {
            shown.append(text, from, length);
            notifyAll();
        }

        @Override
        public void flush() {}

        @Override
        public void close() {}
    }

    @Test
    void twoClicksAndAnInstallationTakeANewcomerToAPassingDoctor() throws Exception {
        repository("acme/widgets", "trunk");
        repository("acme/gadgets", "main");
        repository("maintainer/notes", "main");
        github.apps.organizations.add("acme");
        try (var browser = new Chromium()) {
            var init = new Running("init", "https://github.com/acme/widgets.git");
            init.await("Type GitHub logins");
            init.type("@maintainer alice");
            var page = URI.create(init.await("http://127.0.0.1:\\d+/\\w{32}\n"));
            browser.open(page.resolve("/made?code=0123456789&state=forged"));
            assertThat(browser.text("//p")).isEqualTo("Open the address that init printed.");
            browser.open(page);
            browser.click("//button[.='Create the App for the organization acme']");
            browser.click("//button[.='Create GitHub App for acme']");
            install(browser, "widgets");
            assertThat(init.ends(0))
                    .contains("it writes as acme-orchestrator[bot] and notifies @maintainer @alice", "Ready to poll.")
                    .doesNotContain("PRIVATE KEY", "ghs_");

            var app = github.apps.all.get(0);
            var key = dotEnv.resolveSibling("app-" + app.id + ".pem");
            var clone = home.resolve(".local/share/chipping-orchestrator/acme/widgets");
            assertThat(Files.getPosixFilePermissions(key)).isEqualTo(PosixFilePermissions.fromString("rw-------"));
            assertThat(Files.readAllLines(dotEnv))
                    .contains(
                            "GITHUB_APP_ID=" + app.id,
                            "REVIEW_AGENT=claude",
                            "REPOS=acme/widgets|" + clone + "|trunk",
                            "GITHUB_API_URL=" + github.url());
            assertThat(clone.resolve("README.md")).exists();
            assertThat(clone.resolve(".git/config")).content().doesNotContain("ghs_", "Authorization");

            // The same owner's next repository takes the same App.
            init = new Running("init", "acme/gadgets");
            browser.open(URI.create(init.await("http\\S+/installations/new\n")));
            install(browser, "gadgets");
            init.ends(0);
            assertThat(github.apps.all).hasSize(1);

            // Another owner's needs its own. This time the browser is on another machine.
            init = new Running("init", "maintainer/notes");
            var port = URI.create(init.await("http://127.0.0.1:\\d+/\\w{32}\n")).getPort();
            browser.open(URI.create(init.await("data:\\S+\n")));
            browser.click("//button[.='Create the App for your own account']");
            browser.text("//button[.='Create GitHub App for maintainer']");
            var shown = confirmWithoutFollowing(browser);
            assertThat(shown).startsWith("http://127.0.0.1:" + port + "/made?code=");
            init.type("oops").await("That address has no code");
            init.type(" " + shown);
            browser.open(URI.create(init.await("http\\S+/installations/new\n")));
            install(browser, "notes");
            assertThat(init.ends(0))
                    .contains(
                            "acme/gadgets pings: it writes as acme-orchestrator[bot]",
                            "maintainer/notes pings: it writes as maintainer-orchestrator[bot]");
        }
    }

    @Test
    void aTokenIsSavedOnlyOnceItWorksAndNothingIsOverwritten() throws Exception {
        var widgets = repository("maintainer/widgets", "main");
        github.tokenOwner = "maintainer";
        var mine = "\ufeff# mine\r\nREPOS=   # to be filled in\r\nREVIEW_AGENT=claude --model big\r\n";
        Disk.write(dotEnv, mine);
        var token = home.resolve(".config/maintainer/widgets/token");

        assertThat(new Running("init", "--token", "maintainer/widgets")
                        .type("ghp_wrong")
                        .ends(1))
                .contains("Bad credentials");
        assertThat(token).doesNotExist();
        var taken = home.resolve("taken");
        Disk.write(taken.resolve("notes.txt"), "mine");
        assertThat(new Running("init", "--token", "--clone=~/taken", "maintainer/widgets")
                        .type(github.token)
                        .ends(1))
                .contains(taken + " is there already")
                .doesNotContain(github.token);
        assertThat(new Running("init", "--token", "--clone=~/my clone", "maintainer/widgets").ends(0))
                .contains("WARN  maintainer/widgets pings: nobody would be notified");
        assertThat(dotEnv)
                .content(UTF_8)
                .startsWith(mine.replace("REPOS=", "REPOS=maintainer/widgets|" + home + "/my clone|main"));

        var before = Snapshots.of(home);
        new Running("init", "Maintainer/Widgets").ends(0);
        assertThat(Snapshots.of(home)).isEqualTo(before);

        var app = github.apps.create("helper", "maintainer", GitHubApp.PERMISSIONS);
        app.installedOn.add(repository("maintainer/gadgets", "main").slug);
        app.installedOn.add("maintainer/widgets");
        Disk.write(dotEnv.resolveSibling("app-" + app.id + ".pem"), app.pem());
        Disk.write(home.resolve(".config/maintainer/gadgets/.env"), "GITHUB_APP_ID=" + app.id);
        assertThat(new Running("init", "maintainer/gadgets").ends(0))
                .contains("widgets pings: nobody would be notified", "gadgets pings: it writes as helper[bot]");
        assertThat(new Running("init", "--app", "maintainer/widgets").ends(0))
                .contains("FORMER_LOGIN=maintainer", "widgets pings: it writes as helper[bot]");

        var live = widgets.openIssue("maintainer", "Live", "");
        widgets.comment(live, "old-bot", PinnedCodec.render(PinnedState.BLANK));
        app.permissions.put("contents", "read");
        assertThat(new Running("doctor").ends(1))
                .contains(
                        "FAIL  maintainer/widgets App: its installation lacks contents: write",
                        "set FORMER_LOGIN=old-bot");
    }

    @Test
    void whatCouldNotTakeEffectStopsItBeforeAnythingIsMade() throws Exception {
        github.apps.organizations.add("acme");
        assertThat(new Running("init", "widgets").ends(2)).contains("OWNER/NAME");
        assertThat(new Running("init", "acme/widgets").ends(1)).contains("--allow");
        assertThat(new Running("init", "acme/widgets").type(github.token).ends(1))
                .doesNotContain(github.token);
        env.put("REPOS", "acme/other|/srv/other|main");
        assertThat(new Running("init", "acme/widgets").ends(1)).contains("REPOS is set in the environment");
        assertThat(github.apps.all).isEmpty();
    }

    private LocalRepository repository(String slug, String base) {
        var repository = github.create(slug, base);
        repository.commit(base, Map.of("README.md", "# hello\n"), "chore: start");
        return repository;
    }

    private static void install(Chromium browser, String name) {
        browser.type("//input[@name='repository']", name);
        browser.click("//button[.='Install']");
        browser.text("//p[.='Installed']");
    }

    /** Posts the browser's form, and gives the address that a browser would be left at if it could not reach init. */
    private static String confirmWithoutFollowing(Chromium browser) throws Exception {
        var form = browser.script(
                "const form = document.forms[0]; return [form.action, new URLSearchParams(new FormData(form)).toString()]");
        var post = HttpRequest.newBuilder(URI.create(form.get(0).asText()))
                .POST(HttpRequest.BodyPublishers.ofString(form.get(1).asText()))
                .build();
        return HttpClient.newHttpClient()
                .send(post, HttpResponse.BodyHandlers.discarding())
                .headers()
                .firstValue("Location")
                .orElseThrow();
    }
}
