package orchestrator.config;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import orchestrator.text.Disk;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConfigurationTest {
    @TempDir
    Path home;

    private final List<String> problems = new ArrayList<>();
    private final List<String> warnings = new ArrayList<>();
    private final Map<String, String> environment = new HashMap<>(Map.of(
            "GITHUB_TOKEN", "ghp_0123456789", "ALLOWED_ISSUE_AUTHORS", "@one, two", "REPOS", "acme/api|~/api|main"));

    @Test
    void allBadSettingsAreReportedTogetherEachWithWhatIsAllowed() {
        environment.remove("GITHUB_TOKEN");
        environment.putAll(Map.of(
                "ALLOWED_ISSUE_AUTHORS", " @ ,",
                "REPOS", "acme/api|/a|main; #off; acme|/a|main; acme/web|/w; ACME/api|/a|main; a/b|/b|main|origin|0",
                "POLL_INTERVAL", "soon",
                "DECOMPOSE", "of",
                "DEV_AGENT", "claude 'x",
                "TERMINAL_ARTIFACT_CLEANUP_WINDOW", "02:00-02:00",
                "GITHUB_API_URL", "https://git.example.test/api/v3"));
        write(".config/chipping-orchestrator/.env", "MAX_ADDED_LINES=0");
        read();
        assertThat(problems)
                .zipSatisfy(
                        List.of(
                                "DEV_AGENT must be claude, codex or agy, then any arguments, but the environment has",
                                "POLL_INTERVAL must be a whole number of seconds, 1 or more",
                                "MAX_ADDED_LINES must be a whole number of 1 or more, but " + home,
                                "DECOMPOSE must be on or off",
                                "TERMINAL_ARTIFACT_CLEANUP_WINDOW must be two different times",
                                "TERMINAL_ARTIFACT_CLEANUP_TIMEZONE must be an IANA time zone",
                                "GITHUB_SERVER_URL must be set with GITHUB_API_URL",
                                "REPOS entry 3 must start with owner/name",
                                "REPOS entry 4 must be owner/name|",
                                "REPOS entry 5 names ACME/api a second time",
                                "REPOS entry 6 must have a parallel limit of 1 or more",
                                "ALLOWED_ISSUE_AUTHORS must name",
                                "There is no token for acme/api: set GITHUB_TOKEN"),
                        (problem, start) -> assertThat(problem).startsWith(start));
    }

    @Test
    void aRepositorysFileOutranksTheEnvironmentWhichOutranksTheHostsFile() {
        environment.putAll(Map.of(
                "REPOS", "acme/api|~/api|main\nacme/web | /srv/web | master | upstream | 2",
                "MAX_ADDED_LINES", "200",
                "POLL_INTERVAL", ""));
        write(
                ".config/chipping-orchestrator/.env",
                "MAX_ADDED_LINES=100\nPOLL_INTERVAL=9\nVERIFY_COMMANDS=make\nCC=gcc");
        var own = write(".config/acme/web/.env", "MAX_ADDED_LINES=300\nVERIFY_COMMANDS=\nALLOWED_ISSUE_AUTHORS=three");
        var configuration = read();
        var api = configuration.targets().get(0);
        var web = configuration.targets().get(1);

        assertThat(problems).isEmpty();
        assertThat(configuration.settings().get(Setting.POLL_INTERVAL)).hasSeconds(60);
        assertThat(configuration.secrets().commandEnvironment()).containsEntry("CC", "gcc");
        assertThat(configuration.settings().strangers()).containsExactly("CC");
        assertThat(api.root()).isEqualTo(home.resolve("api"));
        assertThat(api.settings().get(Setting.MAX_ADDED_LINES)).isEqualTo(200);
        assertThat(api.settings().get(Setting.VERIFY_COMMANDS)).containsExactly("make");
        assertThat(api.settings().mentions()).isEqualTo("@one @two");
        assertThat(web.baseRef() + " " + web.parallelLimit()).isEqualTo("upstream/master 2");
        assertThat(web.settings().get(Setting.MAX_ADDED_LINES)).isEqualTo(300);
        assertThat(web.settings().source(Setting.MAX_ADDED_LINES)).isEqualTo(own.toString());
        assertThat(web.settings().get(Setting.VERIFY_COMMANDS)).isEmpty();
        assertThat(web.settings().mentions()).isEqualTo("@three");
        assertThat(web.settings().trusts("one")).isFalse();
        assertThat(configuration.hidden())
                .contains(own.getParent(), configuration.host().dotEnv());
    }

    @Test
    void aRepositorysFileTakesOnlyItsOwnSettingsAndNoSecretIsEchoed() {
        var own = write(".config/acme/api/.env", "POLL_INTERVAL=5\nVERIFY_TIMEOUT=long\nghp_PastedByMistake123");
        read();
        assertThat(problems)
                .zipSatisfy(
                        List.of(
                                "POLL_INTERVAL cannot be set in " + own
                                        + "; a repository may set ALLOWED_ISSUE_AUTHORS",
                                "VERIFY_TIMEOUT must be a whole number of seconds, 1 or more, but " + own,
                                "ghp_*** cannot be set"),
                        (problem, start) -> assertThat(problem).startsWith(start));
    }

    @Test
    void theTokenComesFromItsFileAndNeverFromDotEnv() {
        environment.remove("GITHUB_TOKEN");
        write(".config/chipping-orchestrator/.env", "GITHUB_TOKEN=ghp_from_dotenv");
        write(".config/acme/api/token", "\ufeffghp_the_first\r\n");
        var configuration = read();
        var token = configuration.targets().get(0).token();
        assertThat(token.value()).isEqualTo("ghp_the_first");
        assertThat(warnings).singleElement().asString().startsWith("GITHUB_TOKEN in ");

        write(".config/acme/api/token", "ghp_the_second");
        assertThat(token.value()).isEqualTo("ghp_the_second");
        assertThat(configuration.secrets().redact("ghp_the_first, ghp_the_second"))
                .isEqualTo("***, ***");
    }

    @Test
    void onlyASourceCheckoutReadsItsOwnFileAndFallsBackToRepo() {
        environment.remove("REPOS");
        var checkout = write("checkout/.env", "REPO=acme/api\nTARGET_REPO_ROOT=/srv/api")
                .getParent();
        write(".config/chipping-orchestrator/.env", "REPO=acme/other\nTARGET_REPO_ROOT=/srv/other");
        assertThat(read(Optional.of(checkout)).targets())
                .extracting(Target::slug)
                .containsExactly("acme/api");
        assertThat(problems).isEmpty();

        assertThat(read().targets()).isEmpty();
        environment.put("ORCHESTRATOR_SKIP_DOTENV", "Yes");
        assertThat(read(Optional.of(checkout)).targets()).isEmpty();
        assertThat(problems).hasSize(2).allMatch(problem -> problem.startsWith("REPOS must name a repository"));
    }

    @Test
    void theManualListsEverySettingWithItsDefaultAndScope() throws IOException {
        var row = Pattern.compile("(?m)^\\| `([A-Z_]+)`( ®)? \\| (?:`([^`]*)`|[^|`][^|]*) \\|");
        assertThat(row.matcher(Files.readString(Path.of("docs/configuration.md")))
                        .results()
                        .map(found -> found.group(1) + " " + (found.group(2) != null) + " "
                                + requireNonNullElse(found.group(3), "")))
                .containsExactlyInAnyOrderElementsOf(Setting.all().stream()
                        .map(setting -> setting.name() + " " + setting.perRepository() + " " + setting.fallback())
                        .toList());
    }

    @Test
    void everyLineOfTheExampleFileIsAValidSetting() throws IOException {
        write(
                ".config/chipping-orchestrator/.env",
                Files.readString(Path.of(".env.example")).replaceAll("(?m)^# (?=\\w+=)", ""));
        var settings = read().settings();
        assertThat(problems).isEmpty();
        assertThat(settings.strangers()).isEmpty();
        assertThat(settings.get(Setting.VERIFY_COMMANDS)).containsExactly("npm test");
    }

    private Configuration read() {
        return read(Optional.empty());
    }

    private Configuration read(Optional<Path> checkout) {
        environment.put("HOME", home.toString());
        return Configuration.read(Host.read(Map.copyOf(environment), checkout, problems, warnings::add), problems);
    }

    private Path write(String path, String text) {
        Disk.write(home.resolve(path), text);
        return home.resolve(path);
    }
}
