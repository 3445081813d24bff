package orchestrator.agent;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.URISyntaxException;
import java.nio.file.Path;
import orchestrator.event.Transcript;
import orchestrator.event.Usage;
import orchestrator.text.Disk;
import orchestrator.text.Text;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The real CLIs' output, and what each must be taken for. */
class RecordedStreamsTest {
    private static final String READINGS = """
            claude-success                | 0   | ffdb | 200/80/20  | FINISHED        | Committed hello.txt.
            claude-resume                 | 0   | ffdb | 100/40/10  | FINISHED        | I added hello.txt.
            claude-resume-recreated-cwd   | 0   | ffdb | 200/80/20  | FINISHED        | Same path.
            claude-resume-other-cwd       | 0   | ffdb | 200/80/20  | FINISHED        | Another path.
            claude-retry-then-success     | 0   | daa7 | 100/40/10  | FINISHED        | Recovered.
            claude-resume-unknown         | 1   |      | 0/0/0      | SESSION_LOST    |
            claude-overloaded             | 1   | 84d6 | 0/0/0      | PROVIDER_FAILED |
            claude-overloaded-repeated    | 1   | 6de8 | 0/0/0      | PROVIDER_FAILED |
            claude-server-error           | 1   | 6034 | 0/0/0      | PROVIDER_FAILED |
            claude-rate-limit             | 1   | 6a41 | 0/0/0      | PROVIDER_FAILED |
            claude-usage-limit            | 1   | fa9a | 0/0/0      | OUT_OF_QUOTA    |
            claude-auth                   | 1   | 5c93 | 0/0/0      | SIGNED_OUT      |
            claude-context                | 1   |      | 0/0/0      | SESSION_LOST    |
            claude-context-resume         | 1   |      | 0/0/0      | SESSION_LOST    |
            claude-sigterm                | 143 | e523 | 100/40/10  | INTERRUPTED     |
            codex-success                 | 0   | c313 | 280/80/20  | FINISHED        | Committed hello.txt.
            codex-resume                  | 0   | c313 | 420/120/30 | FINISHED        | I added hello.txt.
            codex-resume-recreated-cwd    | 0   | c313 | 700/200/50 | FINISHED        | Same path.
            codex-resume-other-cwd        | 0   | c313 | 980/280/70 | FINISHED        | Another path.
            codex-retry-then-success      | 0   | 8d94 | 140/40/10  | FINISHED        | Recovered.
            codex-warning-then-success    | 0   | c7bd | 140/40/10  | FINISHED        | ok
            codex-resume-unknown          | 1   |      | 0/0/0      | SESSION_LOST    |
            codex-overloaded              | 1   | 1fc8 | 0/0/0      | PROVIDER_FAILED |
            codex-529                     | 1   | b7a5 | 0/0/0      | PROVIDER_FAILED |
            codex-server-error            | 1   | f967 | 0/0/0      | PROVIDER_FAILED |
            codex-rate-limit              | 1   | d36a | 0/0/0      | PROVIDER_FAILED |
            codex-usage-limit             | 1   | 2a7e | 0/0/0      | OUT_OF_QUOTA    |
            codex-auth                    | 1   | 1ba8 | 0/0/0      | SIGNED_OUT      |
            codex-context                 | 1   |      | 0/0/0      | SESSION_LOST    |
            codex-sigterm                 | 1   | e822 | 0/0/0      | INTERRUPTED     |
            """;

    @TempDir
    Path folder;

    /** A lost session has no id, so that nothing resumes it. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = READINGS)
    void isReadAsItsCliMeantIt(String name, int exit, String session, String tokens, Ending ending, String reply) {
        var outcome = new Replay(folder)
                .run(
                        name.replaceFirst("-.*", ""),
                        Replay.recording(name + ".jsonl"),
                        Replay.recording(name + ".stderr"),
                        exit);

        var usage = outcome.usage();
        assertThat(outcome.ending()).isEqualTo(ending);
        assertThat(outcome.reply()).isEqualTo(requireNonNullElse(reply, ""));
        assertThat(outcome.session() == null ? null : Text.tail(outcome.session(), 4))
                .isEqualTo(session);
        assertThat("%d/%d/%d"
                        .formatted(
                                usage.sum(Usage.Part::input),
                                usage.sum(part -> part.cached() + part.cacheRead()),
                                usage.sum(Usage.Part::output)))
                .isEqualTo(tokens);
        assertThat(outcome.failure().isEmpty()).isEqualTo(ending == Ending.FINISHED || ending == Ending.INTERRUPTED);
    }

    @Test
    void everyRecordingHasAReading() throws URISyntaxException {
        assertThat(Disk.list(Path.of(getClass().getResource("/agent-streams").toURI())).stream()
                        .map(file -> file.getFileName().toString())
                        .filter(name -> name.endsWith(".jsonl")))
                .containsExactlyInAnyOrderElementsOf(READINGS.lines()
                        .map(line -> line.replaceFirst(" .*", ".jsonl"))
                        .toList());
    }

    @Test
    void theReplyIsTheResultOrElseTheLastTextOfACleanExit() {
        var said = "{\"type\":\"assistant\",\"message\":{\"content\":[{\"type\":\"text\",\"text\":\"Half done\"}]}}\n";
        var replay = new Replay(folder);

        assertThat(replay.run("claude", said, "", 0).reply()).isEqualTo("Half done");
        assertThat(replay.run("claude", said, "", 1).reply()).isEmpty();
        assertThat(replay.run("claude", said + "{\"type\":\"result\",\"is_error\":false,\"result\":\"Done\"}", "", 1)
                        .reply())
                .isEqualTo("Done");
        assertThat(replay.run("codex", "{\"type\":\"turn.failed\",\"error\":\"It broke\"}", "", 1)
                        .failure())
                .isEqualTo("It broke");
        assertThat(replay.heard).noneMatch(Transcript.class::isInstance);
    }
}
