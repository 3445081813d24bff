package orchestrator.publish;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import orchestrator.config.Configuration;
import orchestrator.config.Host;
import orchestrator.config.Target;
import orchestrator.demo.Replies;
import orchestrator.demo.ScriptedAgents;
import orchestrator.git.Git;
import orchestrator.process.Command;
import orchestrator.stage.ReviewStory;
import orchestrator.text.Disk;
import orchestrator.world.Needs;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FinishingTest extends ReviewStory {
    private static final String SIGN_OFF =
            "Signed-off-by: chipping-orchestrator <chipping-orchestrator@users.noreply.github.com>";

    private final Path key = w.deployment.folder.resolve("signing-key");

    private static String commit(String file, String... paragraphs) {
        return "echo x > %s && git add -A && git commit -q".formatted(file)
                + Arrays.stream(paragraphs)
                        .map(text -> " -m " + ScriptedAgents.quoted(text))
                        .collect(joining());
    }

    private void commits(String... commands) {
        when("dev", "implementing", 1, run -> Replies.report("Done.").after(String.join(" && ", commands)));
    }

    private String log(String format) {
        var signers = w.deployment.folder.resolve("signers");
        Disk.write(signers, "* " + Disk.read(Path.of(key + ".pub")).orElse(""));
        return w.repo.git.run(
                "-c", "gpg.ssh.allowedSignersFile=" + signers, "log", "--format=" + format, "main.." + pull().head);
    }

    private void makeKey(String passphrase) {
        var keygen = List.of(
                Needs.program("ssh-keygen").toString(), "-q", "-t", "ed25519", "-N", passphrase, "-f", key.toString());
        Git.output(new Command(keygen, w.deployment.folder, Map.of(), Duration.ofMinutes(1)));
        w.env.put("SIGNING_KEY", key.toString());
    }

    @Test
    void aSquashKeepsTheSubjectTheBodiesEachTrailerOnceAndAPersonsCredit() {
        commits(
                commit(
                        "a.txt",
                        "Paint widgets blue",
                        "Red hid the größe.\nIt fixes #7 too.",
                        "Refs: ABC-1\n" + SIGN_OFF),
                commit("b.txt", "Tidy up", "refs: abc-1"),
                commit("c.txt", "Test it", "On a phone too.", SIGN_OFF),
                commit("d.txt", "Mend a typo", "Fixes #8") + " --author 'Some One <one@example.org>'");
        untilStage("documenting");

        assertThat(log("%B")).isEqualTo("""
                Paint widgets blue (#2)

                Red hid the größe.
                It fixes issue #7 too.

                * Test it

                On a phone too.

                * Mend a typo

                Fixes #8

                Refs: ABC-1
                %s
                Co-authored-by: Some One <one@example.org>""".formatted(SIGN_OFF));
        assertThat(w.repo.issues().get(1).title).isEqualTo("Paint widgets blue");
    }

    @ParameterizedTest
    @ValueSource(strings = {"on", "off"})
    void allThatIsOfferedIsSignedAndSignedOffThroughDocsAndARebase(String squash) {
        makeKey("");
        w.env.putAll(Map.of("SIGN_OFF", "on", "SQUASH_ON_APPROVAL", squash));
        commits(commit("a.txt", "One", "Closes #9"), commit("b.txt", "Two"));
        when(
                "dev",
                "documenting",
                1,
                run -> says("Done.").after(commit("one.md", "Doc") + " && " + commit("two.md", "Docs")));
        untilReady();
        int commits = squash.equals("on") ? 3 : 4;
        assertThat(log("%G? %(trailers:key=Signed-off-by,separator=;)").lines())
                .hasSize(commits)
                .containsOnly("G " + SIGN_OFF);
        assertThat(log("%B")).contains("Closes issue #9");

        var tip = w.repo.commit("main", Map.of("other.txt", "x"), "Something else");
        w.reply(issue, "/orchestrator rebase");
        w.until("rebased", () -> w.repo.git.run("rev-list", pull().head).contains(tip));
        assertThat(log("%G?").lines()).hasSize(commits).containsOnly("G");
        assertThat(w.ready(issue)).isTrue();
        assertThat(w.ran("review")).hasSize(1);
    }

    @Test
    void theKeyIsASecretAndOneThatCannotSignStopsTheStart() throws IOException {
        makeKey("");
        var configuration = configuration(new ArrayList<>());
        var line = Files.readAllLines(key).get(4);
        assertThat(configuration.hidden()).contains(key);
        assertThat(configuration.secrets().redact(line)).isEqualTo("***");

        var problems = new ArrayList<String>();
        Files.setPosixFilePermissions(key, PosixFilePermissions.fromString("rw-r--r--"));
        configuration(problems);
        Files.delete(key);
        configuration(problems);
        makeKey("a passphrase");
        configuration(problems);
        w.env.put("SIGNING_KEY", key + ".pub");
        configuration(problems);
        assertThat(String.join("\n", problems))
                .containsSubsequence("chmod 600", "does not exist", "has a passphrase", "ssh-keygen -t");
    }

    private Configuration configuration(List<String> problems) {
        return Configuration.read(
                Host.read(Map.copyOf(w.env), Optional.empty(), problems, warning -> {}), problems, Target::token);
    }
}
