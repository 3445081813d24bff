package orchestrator.stage.base;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import orchestrator.demo.github.Fault;
import orchestrator.text.Disk;
import orchestrator.world.World;

/** A git first on the daemon's PATH that lists the daemon's commands, and can have it die after one of them. */
final class WatchedGit {
    private static final String PROGRAM = """
            #!/bin/sh
            PATH=${PATH#*:}
            [ -n "$GIT_NO_LAZY_FETCH" ] || exec git "$@"
            here=${0%%/*}
            [ -e "$here/dead" ] && kill -9 $$
            echo "$1" >> "$here/commands"
            [ "$1" = '%s' ] && [ "$(grep -cx -- "$1" "$here/commands")" -eq %d ] || exec git "$@"
            git "$@"
            : > "$here/dead"
            kill -9 $$
            """;

    private final Path folder;
    private boolean died;

    WatchedGit(World w) {
        this(w, "", 0);
    }

    /** After the nth run of the fatal command, the daemon reaches neither git nor GitHub. */
    WatchedGit(World w, String fatal, int nth) {
        folder = w.deployment.folder.resolve("watched");
        Disk.write(folder.resolve("git"), PROGRAM.formatted(fatal, nth));
        assertThat(folder.resolve("git").toFile().setExecutable(true)).isTrue();
        w.env.put("PATH", folder + ":" + w.env.get("PATH"));
        if (nth > 0) {
            w.fail(request -> Files.exists(folder.resolve("dead")), Fault.REFUSED);
        }
    }

    List<String> commands() {
        return Disk.read(folder.resolve("commands")).orElse("").lines().toList();
    }

    boolean died() {
        return died;
    }

    /** Between two ticks: the next daemon is a live one. */
    void revive() {
        died |= Files.exists(folder.resolve("dead"));
        Disk.delete(folder.resolve("dead"));
    }
}
