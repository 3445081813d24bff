package orchestrator.analytics.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.quicktheories.QuickTheory.qt;
import static org.quicktheories.generators.SourceDSL.strings;

import java.net.URLEncoder;
import java.util.List;
import java.util.Map;
import orchestrator.config.BadSettings;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LibpqTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            postgresql://me:a+b@db.example/events               | db.example:6543/events           | a+b
            POSTGRES://me:a@b?c@[::1]:1,two:2/e%20f?sslmode=require | [::1]:1,two:2/e f            | a@b?c
            postgresql:///events?password=x%26y                 | /var/run/postgresql:6543/events  | x&y
            postgresql://%2Ftmp:7/events                        | /tmp:7/events                    | from-env
            hostaddr=127.0.0.1  dbname = events password='a\\' b' | 127.0.0.1:6543/events          | a' b
            """)
    void readsBothFormsAndFillsInFromTheEnvironment(String text, String shown, String password) {
        var address = new Libpq(text, Map.of("PGPORT", "6543", "PGPASSWORD", "from-env"));

        assertThat(address).hasToString(shown);
        assertThat(address.value("password")).isEqualTo(password);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "jdbc:postgresql://h/d?password=hunter2",
                "password='hunter2",
                "postgresql://me:hunter2%@h",
                "postgresql://me:hunter2/x@h/d",
                "postgresql://me:12/hunter2@h/d"
            })
    void aBadAddressIsRefusedWithoutBeingQuoted(String text) {
        assertThatThrownBy(() -> new Libpq(text, Map.of()))
                .isInstanceOf(BadSettings.class)
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void anyPasswordSurvivesEitherForm() {
        qt().withFixedSeed(9)
                .withExamples(300)
                .forAll(strings().basicLatinAlphabet().ofLengthBetween(1, 20))
                .checkAssert(password -> {
                    var url = "postgresql://me:"
                            + URLEncoder.encode(password, UTF_8).replace("+", "%20") + "@h/d";
                    var keywords = "password='" + password.replaceAll("['\\\\]", "\\\\$0") + "' host=h dbname=d";
                    for (var text : List.of(url, keywords)) {
                        assertThat(new Libpq(text, Map.of()).value("password")).isEqualTo(password);
                        assertThat(new Libpq(text, Map.of())).hasToString("h:5432/d");
                    }
                });
    }
}
