package orchestrator.sandbox;

import static orchestrator.sandbox.Box.outside;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import orchestrator.agent.Agents;
import orchestrator.agent.Request;
import orchestrator.config.AgentSpec;
import orchestrator.config.Backend;
import orchestrator.event.Usage;
import orchestrator.text.Disk;
import orchestrator.world.Needs;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** What a sandbox sees of the host's files. */
class FilesTest {
    private static final String SESSION = "0199aaaa-0000-7000-8000-00000000abcd";

    @AutoClose
    private final Box box = new Box();

    private final Path folder = box.deployment.folder;

    @Test
    void onlyWhatIsListedIsThereAndTheDaemonsFilesAreHiddenEvenInThat() {
        var neighbour =
                box.deployment.cloneOf(box.deployment.repository("acme/api", "main", Map.of("api.md", "api\n")));
        var other = box.worktree(2).path();
        outside(folder, """
                mkdir -p home/.aws listed out elsewhere; echo shown > listed/plain
                echo private | tee home/.aws/credentials home/.bashrc elsewhere/notes listed/token
                git -C %s config my.token private
                ln -s ../elsewhere out/planted""".formatted(neighbour));
        box.env.putAll(Map.of(
                "SANDBOX_READ", "%1$s/listed, %1$s/out/planted, /no/such/folder".formatted(folder),
                "SANDBOX_WRITE", folder + "/out",
                "ORCHESTRATOR_TOKEN_FILE", folder + "/listed/token"));

        var ran = box.command(1, """
                cat ~/.aws/credentials ~/.bashrc %1$s/elsewhere/notes %1$s/listed/* %2$s/api.md %2$s/.git/config
                for file in ~/.bashrc %1$s/listed/plain %1$s/out/made %2$s/api.md %3$s/README.md; do echo x >> $file; done
                """.formatted(folder, neighbour, other));

        assertThat(ran.output()).startsWith("shown\napi\n").doesNotContain("private");
        assertThat(outside(
                        folder,
                        "cat home/.bashrc listed/plain out/made %s/api.md %s/README.md".formatted(neighbour, other)))
                .isEqualTo("private\nshown\nx\napi\n# widgets");
    }

    @Test
    void toolchainsOnPathRunAndWhatLiesBesideThemStaysOut() {
        outside(box.home, """
                tool() { mkdir -p $(dirname $1); printf '#!/bin/sh\\ncat %s\\n' "$2" > $1; chmod +x $1; }
                data() { mkdir -p $(dirname $1); echo $2 > $1; }
                tool .nvm/versions/node/v22/bin/one '~/.nvm/versions/node/v22/lib/one'; data .nvm/versions/node/v22/lib/one nvm
                tool .cargo/bin/two '~/.rustup/two'; data .rustup/two rustup; data .cargo/credentials.toml private
                tool .sdkman/candidates/k/1/bin/three '~/.sdkman/candidates/k/current/lib/3'; data .sdkman/candidates/k/1/lib/3 sdkman
                ln -s 1 .sdkman/candidates/k/current
                tool .local/pipx/venv/bin/four '~/.local/pipx/venv/lib/four'; data .local/pipx/venv/lib/four venv
                mkdir -p .local/bin .local/lib; ln -s ../pipx/venv/bin/four .local/bin; data .local/share/keyrings/login private
                """);
        box.env.merge(
                "PATH",
                "~/.nvm/versions/node/v22/bin:~/.cargo/bin:~/.sdkman/candidates/k/current/bin:~/.local/bin:~"
                        .replace("~", box.home.toString()),
                (system, own) -> own + ":" + system);

        var ran = box.command(1, "one; two; three; four; cat ~/.cargo/credentials.toml ~/.local/share/keyrings/login");

        assertThat(ran.output()).startsWith("nvm\nrustup\nsdkman\nvenv\n").doesNotContain("private");
    }

    @Test
    void aVersionManagerMayWriteItsShimsAndTheUsersStayAsTheyWere() {
        outside(box.home, """
                mkdir -p .pyenv/shims .pyenv/libexec; printf '#!/bin/sh\\necho shimmed\\n' > .pyenv/libexec/run
                chmod +x .pyenv/libexec/run; cp .pyenv/libexec/run .pyenv/shims/one; ln -s ../libexec/run .pyenv/shims/two
                """);
        box.env.merge("PATH", box.home.resolve(".pyenv/shims").toString(), (system, own) -> own + ":" + system);

        assertThat(box.sh(1, "one; two; cd ~/.pyenv/shims; mv one three; three"))
                .isEqualTo("shimmed\nshimmed\nshimmed");

        assertThat(box.sh(1, "ls ~/.pyenv/shims")).isEqualTo("one\ntwo");
        assertThat(outside(box.home, "ls .pyenv/shims")).isEqualTo("one\ntwo");
    }

    @Test
    void aHomeIsItsIssuesAndDownloadsAreItsRepositorys() {
        box.deployment.repository("acme/api", "main", Map.of("api.md", "api\n"));
        var elsewhere = Disk.unchecked(() -> Files.createDirectory(folder.resolve("elsewhere")));
        box.sh(
                1,
                "echo home > ~/note; echo cached > ~/.m2/repository/a.jar; mv ~/.cargo ~/old; ln -s %s ~/.cargo"
                        .formatted(elsewhere));
        var look = "cat ~/note ~/.m2/repository/a.jar 2>/dev/null || true";

        assertThat(box.sh(1, look)).isEqualTo("home\ncached");
        assertThat(elsewhere).isEmptyDirectory();
        assertThat(box.sh(2, look)).isEqualTo("cached");
        box.repository = 1;
        assertThat(box.sh(1, look)).isEmpty();
    }

    @Test
    void aCliReadsTheUsersSettingsAndResumesASessionFromOutside() {
        outside(box.home, """
                mkdir -p .claude/skills .claude/projects/work dotfiles/tidy; echo settings > .claude/settings.json
                echo skill > dotfiles/tidy/SKILL.md; ln -s ~/dotfiles/tidy .claude/skills/tidy
                echo session > .claude/projects/work/%s.jsonl; echo private > .claude/projects/work/another.jsonl
                echo '{"mcpServers":{},"projects":{"private":1}}' > .claude.json
                """.replace("~", box.home.toString()).formatted(SESSION));

        var ran = box.run(box.agent(Backend.CLAUDE, 1, SESSION, """
                cd $CLAUDE_CONFIG_DIR; cat settings.json skills/tidy/SKILL.md projects/*/* .claude.json
                echo hook > settings.json; echo more >> projects/work/*"""), () -> false);

        assertThat(ran.output()).startsWith("settings\nskill\nsession\n{\"mcpServers\":{}}");
        assertThat(box.home.resolve(".claude/settings.json")).hasContent("settings");
    }

    @Test
    void codexsOwnRecordOfItsUsageIsReadFromTheIssuesFolder() {
        Needs.bubblewrap();
        var rollout = ".codex/sessions/rollout-" + SESSION + ".jsonl";
        var request =
                "{\"payload\":{\"info\":{\"total_token_usage\":{\"input_tokens\":%d},\"last_token_usage\":{\"input_tokens\":%d}}}}\n";
        Disk.write(box.home.resolve(rollout), request.formatted(100, 100));
        Disk.write(box.worktree(1).path().resolve("more"), request.formatted(300, 200));
        Disk.write(
                box.worktree(1).path().resolve("out"),
                "{\"type\":\"thread.started\",\"thread_id\":\"" + SESSION + "\"}\n");
        box.env.put("CODEX_BIN", "sh");
        var spec = AgentSpec.parse("codex -c 'cat out; cat more >> ~/" + rollout + "'");

        var outcome = new Agents(box.configuration(), new Sandbox(box.configuration(), List.of()))
                .run(new Request(spec, "", Optional.of(SESSION), box.place(1), Box.LONG), event -> {});

        assertThat(outcome.usage().requests()).extracting(Usage.Part::input).containsExactly(200L);
    }

    @Test
    void aRefreshedLoginReachesTheUserAndTheirsReachesARunningAgent() {
        var users = box.home.resolve(".codex/auth.json");
        Disk.write(users, login("first"));
        var script = """
                cd ~/.codex; echo '%s' > new; mv new $(readlink auth.json)
                until grep -q third auth.json; do sleep 0.05; done
                echo '%s' > new; mv new auth.json""".formatted(login("second"), login("fourth"));

        box.run(box.agent(Backend.CODEX, 1, "", script), () -> {
            if (Disk.read(users).orElseThrow().contains("second")) {
                Disk.write(users, login("third"));
            }
            return false;
        });
        assertThat(users).hasContent(login("fourth"));

        var secret = folder.resolve("secret.json");
        Disk.write(secret, login("private"));
        box.run(box.agent(Backend.CODEX, 2, "", "echo '{}' > ~/.codex/auth.json"), () -> false);
        box.run(box.agent(Backend.CODEX, 2, "", "ln -sf " + secret + " $(readlink ~/.codex/auth.json)"), () -> false);
        assertThat(users).hasContent(login("fourth"));
        assertThat(box.command(1, "cat ~/.codex/auth.json /run/login/*").output())
                .doesNotContain("fourth");
    }

    @Test
    void theWeakerSandboxShowsTheHostLessItsSecretsForOneRepository() {
        Disk.write(box.home.resolve(".config/acme/widgets/.env"), "AGENT_SANDBOX=secrets\n");
        Disk.write(box.home.resolve(".ssh/key"), "private");
        Disk.write(box.home.resolve("plain"), "visible");

        var ran = box.command(1, "cat ~/plain ~/.ssh/key ~/.config/acme/widgets/.env /proc/[0-9]*/comm");

        assertThat(ran.output()).startsWith("visible").doesNotContain("private", "AGENT_SANDBOX", "java");
        assertThat(box.home.resolve(".netrc")).doesNotExist();
    }

    private static String login(String word) {
        return "{\"tokens\":{\"refresh_token\":\"" + word + "-token\"}}";
    }
}
