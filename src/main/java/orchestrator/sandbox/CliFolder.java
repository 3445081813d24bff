package orchestrator.sandbox;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import orchestrator.config.Configuration;
import orchestrator.config.Host;
import orchestrator.text.Disk;
import orchestrator.text.ForeignFolder;
import orchestrator.text.Json;

/**
 * An issue's own stand-in for a CLI's folder: its sessions, the user's settings to read, and the shared login. Only that
 * CLI's runs see it, so commands and other CLIs get neither.
 */
final class CliFolder {
    private static final Path LOGIN_INSIDE = Path.of("/run/login");
    private static final int SESSION_DEPTH = 4;
    private static final int MAX_PROFILE_BYTES = 16 << 20;

    private final CliFiles cli;
    private final Host host;
    private final ForeignFolder own;
    private final Login login;

    CliFolder(CliFiles cli, Configuration configuration, Path issueFolder) {
        this.cli = cli;
        host = configuration.host();
        own = new ForeignFolder(issueFolder.resolve("cli").resolve(cli.folder()));
        login = new Login(cli, configuration);
    }

    Path path() {
        return own.root();
    }

    void mount(Mounts mounts, Map<String, String> environment) {
        var users = cli.folder(host);
        var place = mounts.trace(users).orElse(users);
        mounts.bind(place, own.folder(Path.of("")), Mounts.Access.OWN);
        cli.folderVariable().ifPresent(name -> environment.put(name, users.toString()));
        cli.settings().stream()
                .flatMap(name -> matching(users.resolve(name).normalize()))
                .flatMap(setting -> mounts.show(setting).stream())
                // A skill is often a link into the repository that it is written in.
                .flatMap(setting -> entries(setting).filter(Files::isSymbolicLink))
                .forEach(mounts::show);
        cli.profile(host).ifPresent(this::copyProfile);
        finish();
        mounts.bind(LOGIN_INSIDE, requireNonNull(login.shared().getParent()), Mounts.Access.WRITE);
        mounts.link(
                place.resolve(cli.login()), LOGIN_INSIDE.resolve(login.shared().getFileName()));
        cli.loginVariable().ifPresent(name -> environment.put(name, LOGIN_INSIDE.toString()));
    }

    /** Brings in a session that was begun outside this sandbox, which the CLI then kept in the user's folder. */
    void adopt(String session) {
        var users = cli.folder(host);
        for (var name : cli.sessions()) {
            if (filesOf(session, own.folder(Path.of(name))).isEmpty() && Files.isDirectory(users.resolve(name))) {
                var real = Disk.unchecked(users.resolve(name)::toRealPath);
                filesOf(session, real).forEach(file -> copy(file, Path.of(name).resolve(real.relativize(file))));
            }
        }
    }

    /** Called often while the CLI runs. */
    void watch() {
        login.sync(true);
    }

    /** Called when nothing runs in this folder. */
    void finish() {
        var link = Path.of(cli.login());
        var file = own.parentOf(link).resolve(link.getFileName());
        login.adopt(file);
        Disk.delete(file);
        login.sync(false);
    }

    /** Without what it remembers of the user's other projects. */
    private void copyProfile(Path file) {
        if (file.toFile().length() <= MAX_PROFILE_BYTES
                && Disk.read(file).map(Json::parse).orElse(null) instanceof ObjectNode profile) {
            profile.remove(List.of("projects", "githubRepoPaths"));
            Disk.write(own.vacant(requireNonNull(file.getFileName())), profile.toString());
        }
    }

    /** As in a shell, a star matches no hidden name. */
    private static Stream<Path> matching(Path pattern) {
        var name = pattern.getFileSystem().getPathMatcher("glob:" + pattern.getFileName());
        return entries(requireNonNull(pattern.getParent()))
                .filter(entry ->
                        name.matches(entry.getFileName()) && !entry.toFile().isHidden());
    }

    private static Stream<Path> entries(Path folder) {
        return Files.isReadable(folder) ? Disk.list(folder).stream() : Stream.empty();
    }

    private static List<Path> filesOf(String session, Path folder) {
        return Disk.unchecked(() -> {
            try (var found = Files.find(
                    folder,
                    SESSION_DEPTH,
                    (path, attributes) -> String.valueOf(path.getFileName()).contains(session))) {
                return found.toList();
            }
        });
    }

    private void copy(Path from, Path relative) {
        if (Files.isDirectory(from, NOFOLLOW_LINKS)) {
            Disk.list(from).forEach(entry -> copy(entry, relative.resolve(entry.getFileName())));
        } else if (Files.isRegularFile(from, NOFOLLOW_LINKS)) {
            Disk.unchecked(() -> Files.copy(from, own.vacant(relative)));
        }
    }
}
