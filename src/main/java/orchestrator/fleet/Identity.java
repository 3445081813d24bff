package orchestrator.fleet;

import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import orchestrator.config.BadSettings;
import orchestrator.config.Configuration;
import orchestrator.config.Setting;
import orchestrator.text.Digest;
import orchestrator.text.Disk;

/**
 * Who this daemon is to the others.
 *
 * @param daemon new at each start
 * @param host kept with the worktrees, since it stands for the work in them
 * @param machine tells two machines apart that were copied from one disk, and so have the same host
 */
record Identity(String daemon, String host, String name, String machine) {
    static Identity of(Configuration configuration) {
        var file = file(configuration);
        Disk.unchecked(() -> {
            Files.createDirectories(configuration.stateDir());
            try {
                // A link is made whole or not at all, so daemons that start together agree.
                return Files.createSymbolicLink(file, Path.of(Digest.random(16)));
            } catch (FileAlreadyExistsException kept) {
                return file;
            }
        });
        return new Identity(
                Digest.random(16),
                host(configuration).orElseThrow(() -> new BadSettings(List.of("Delete " + file + ": it is no link"))),
                name(configuration),
                Digest.sha256(
                        kernel("hostname"),
                        kernel("random/boot_id"),
                        Disk.unchecked(configuration.stateDir()::toRealPath).toString()));
    }

    /** Empty until a daemon has joined from here. */
    static Optional<String> host(Configuration configuration) {
        return Optional.of(file(configuration))
                .filter(Files::isSymbolicLink)
                .map(link -> Disk.unchecked(() -> Files.readSymbolicLink(link)).toString());
    }

    static String name(Configuration configuration) {
        return Stream.of(
                        configuration
                                .settings()
                                .valid(Setting.CLUSTER_HOST_NAME)
                                .orElse(""),
                        kernel("hostname"),
                        "unnamed")
                .filter(name -> !name.isEmpty())
                .findFirst()
                .orElseThrow();
    }

    static Path file(Configuration configuration) {
        return configuration.stateDir().resolve("host-id");
    }

    private static String kernel(String name) {
        return Disk.read(Path.of("/proc/sys/kernel", name)).orElse("").strip();
    }
}
