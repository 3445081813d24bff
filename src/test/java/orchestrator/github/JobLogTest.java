package orchestrator.github;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;

class JobLogTest {
    private static final String TIME = "2027-01-01T00:00:00.1234567Z ";

    @Test
    void theCauseIsKeptWithoutTimesOrColoursHoweverTheLogIsCutIntoChunks() {
        var random = new Random(7);
        for (int round = 0; round < 20; round++) {
            var whole = ("\uFEFF" + TIME + "##[error]an early one\r\n"
                            + (TIME + "compiling é\r\n").repeat(random.nextInt(8000))
                            + TIME + "\033[31mexpected blüe\033[0m\r\n"
                            + TIME + "##[error]exit code 1\r\n"
                            + (TIME + "cleaning up\r\n").repeat(5 + random.nextInt(8000)))
                    .getBytes(UTF_8);
            var log = new JobLog();
            for (int at = 0; at < whole.length; ) {
                int end = Math.min(whole.length, at + 1 + random.nextInt(3000));
                log.write(Arrays.copyOfRange(whole, at, end));
                at = end;
            }
            assertThat(log.excerpt())
                    .endsWith("\nexpected blüe\n##[error]exit code 1\n" + "cleaning up\n".repeat(5))
                    .doesNotContain("2027", "\r", "\uFEFF");
        }
    }

    @Test
    void aLogWithNoErrorKeepsItsEndAndAnEndlessLineIsCut() {
        assertThat(JobLog.excerpt(("x".repeat(1_000_000) + "\nkilled").getBytes(UTF_8)))
                .endsWith("x\nkilled")
                .hasSizeLessThan(20_000);
    }
}
