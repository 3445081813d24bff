package orchestrator.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SecretsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            AWS_BEARER_TOKEN_BEDROCK | abcdefgh1234                       | false | abcdefgh1234              | ***
            MAX_OUTPUT_TOKENS        | 100000000                          | true  | 100000000                 | 100000000
            MY_TOKEN_FILE            | /etc/my/token                      | false | /etc/my/token             | /etc/my/token
            PIP_INDEX_URL            | https://me:s3cr%40t-word@m/simple  | false | s3cr%40t-word s3cr@t-word | *** ***
            DATABASE_URL             | postgres://postgres:postgres@db/a  | false | postgres://postgres:postgres@db | postgres:***db
            REDIS_URL                | redis://:pw-12@db                  | false | redis://:pw-12@db         | redis:***db
            HOME_PAGE                | https://me@host:8443/a:b@c         | true  | host:8443                 | host:8443
            https_proxy              | http://me:proxy-password@proxy:1   | true  | proxy-password            | ***
            """)
    void aSecretIsKeptFromCommandsAndOutOfText(
            String name, String value, boolean passed, String text, String redacted) {
        var secrets = new Secrets(Map.of(name, value), List.of());

        assertThat(secrets.commandEnvironment().containsKey(name)).isEqualTo(passed);
        assertThat(secrets.redact(text)).isEqualTo(redacted);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            PASS_ENV        | NPM_TOKEN, gh_token | never passed on
            PASS_ENV        | A=b                 | names of variables
            SANDBOX_READ    | relative/path       | full paths
            SANDBOX_WRITE   | ~/                  | AGENT_SANDBOX=secrets
            SANDBOX_HOSTS   | localhost           | needs a port
            SANDBOX_HOSTS   | db:99999            | host or host:port
            SANDBOX_NETWORK | none                | public, listed
            AGENT_SANDBOX   | maybe               | on, secrets or off
            """)
    void aBadSandboxSettingSaysWhatIsAllowed(String name, String value, String problem) {
        var settings = new Settings(List.of(new Settings.Layer("the test", Map.of(name, value))));

        assertThat(settings.problem(Setting.named(name).orElseThrow()).orElseThrow())
                .contains(problem);
    }
}
