package orchestrator.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import orchestrator.config.Configuration;
import orchestrator.config.Secrets;
import orchestrator.text.Digest;
import orchestrator.text.Disk;
import orchestrator.text.ForeignFolder;
import orchestrator.text.Json;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * Keeps a CLI's login the same for the user and for every sandbox. A refresh token works once, so a copy that fell
 * behind would be signed out. The user's folder can't be shared, since its settings name commands that run outside.
 */
final class Login {
    private static final Logger LOG = LoggerFactory.getLogger(Login.class);
    private static final int MAX_BYTES = 1 << 20;
    private static final Pattern SECRET_MEMBER = Pattern.compile("(?i).*(token|key|secret)");
    private static final Object ONE_AT_A_TIME = new Object();

    private final Secrets secrets;
    private final Path users;
    private final Supplier<Path> own;

    Login(CliFiles cli, Configuration configuration) {
        secrets = configuration.secrets();
        users = cli.login(configuration.host());
        own = () -> configuration.stateDir().resolve("logins").resolve(cli.folder());
    }

    /** The file that all sandboxes of this CLI share, alone in its folder. */
    Path shared() {
        return own.get().resolve("shared").resolve(users.getFileName());
    }

    /** Takes the file that a CLI has put in place of its link to the shared one. */
    void adopt(Path file) {
        synchronized (ONE_AT_A_TIME) {
            read(file).filter(login -> !login.isEmpty()).ifPresent(login -> replace(shared(), login, own.get()));
        }
    }

    /**
     * Brings the side that has changed to the other. A failure is only logged, and mended by a later call.
     *
     * @param running whether a CLI may be in the middle of writing the shared file
     */
    void sync(boolean running) {
        synchronized (ONE_AT_A_TIME) {
            try {
                exchange(running);
            } catch (IOException | UncheckedIOException e) {
                LOG.atLevel(running ? Level.DEBUG : Level.WARN)
                        .log("{} could not be kept up to date: {}", users, e.toString());
            }
        }
    }

    void noteSecrets() {
        if (Files.isReadable(users)) {
            Disk.read(users).map(Json::parse).ifPresent(this::noteSecrets);
        }
    }

    private void exchange(boolean running) throws IOException {
        var agreed = own.get().resolve("agreed");
        if (!Files.isDirectory(own.get())) {
            Disk.privateFolder(own.get());
        }
        Files.createDirectories(requireNonNull(shared().getParent()));
        var theirs = Disk.read(users);
        if (theirs.isEmpty()) {
            Disk.delete(shared());
            Disk.delete(agreed);
            return;
        }
        var last = Disk.read(agreed);
        Predicate<String> changed = login -> !last.equals(Optional.of(Digest.sha256(login)));
        var ours = read(shared());
        var login = theirs.get();
        if (!ours.equals(theirs)) {
            boolean refreshed = last.isPresent()
                    && ours.filter(changed).isPresent()
                    && (!changed.test(login)
                            || Files.getLastModifiedTime(shared(), NOFOLLOW_LINKS)
                                            .compareTo(Files.getLastModifiedTime(users))
                                    > 0);
            if (refreshed && isRefreshOf(login, ours.get())) {
                login = ours.get();
                var real = users.toRealPath();
                replace(real, login, requireNonNull(real.getParent()));
            } else if (refreshed && running) {
                return;
            } else {
                replace(shared(), login, own.get());
            }
        }
        if (changed.test(login)) {
            noteSecrets(Json.parse(login));
            Disk.write(agreed, Digest.sha256(login));
        }
    }

    /** Junk, or a sign-out, never reaches the user. */
    private static boolean isRefreshOf(String old, String login) {
        var now = Json.parse(login);
        return now.isObject()
                && !now.isEmpty()
                && Json.parse(old).properties().stream()
                        .allMatch(member -> member.getValue().isNull() || now.hasNonNull(member.getKey()));
    }

    private void noteSecrets(JsonNode node) {
        for (var member : node.properties()) {
            if (member.getValue().isTextual()
                    && SECRET_MEMBER.matcher(member.getKey()).matches()) {
                secrets.note("the login in " + users, member.getValue().textValue());
            }
            noteSecrets(member.getValue());
        }
    }

    private static Optional<String> read(Path file) {
        return ForeignFolder.read(file, MAX_BYTES).map(bytes -> new String(bytes, UTF_8));
    }

    /** The draft is readable by its owner alone, and is written where no agent can swap it for a link. */
    private static void replace(Path file, String text, Path draftFolder) {
        if (Files.isDirectory(file, NOFOLLOW_LINKS)) {
            Disk.delete(file);
        }
        Disk.unchecked(() -> Files.move(
                Files.writeString(Files.createTempFile(draftFolder, ".login", ".tmp"), text),
                file,
                StandardCopyOption.ATOMIC_MOVE));
    }
}
