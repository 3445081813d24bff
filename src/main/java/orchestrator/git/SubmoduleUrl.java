package orchestrator.git;

import static java.util.Objects.requireNonNullElse;

import java.net.URI;
import java.util.Optional;
import java.util.regex.Pattern;

/** Where a submodule is fetched from. We hold no SSH key, so every address becomes one of HTTP. */
final class SubmoduleUrl {
    private static final Pattern SSH = Pattern.compile(
            "(?:(?:ssh|git)://(?:[^@/]+@)?([\\w.-]+)(?::\\d+)?/|(?:[^@/]+@)?([\\w.-]+):(?!//|:)/?)(.+)");

    private SubmoduleUrl() {}

    /** Empty for an address that is no server's, such as a path on this host. */
    static Optional<String> of(String written, String parent, String server) {
        try {
            var ssh = SSH.matcher(written);
            var url = written;
            if (written.startsWith("./") || written.startsWith("../")) {
                url = URI.create(parent + "/").resolve(written).toString();
            } else if (ssh.matches()) {
                var host = requireNonNullElse(ssh.group(1), ssh.group(2));
                url = (host.equalsIgnoreCase(URI.create(server).getHost()) ? server : "https://" + host) + "/"
                        + ssh.group(3);
            }
            return Optional.of(URI.create(url).normalize().toString())
                    .filter(address -> address.matches("https?://.+"));
        } catch (IllegalArgumentException malformed) {
            return Optional.empty();
        }
    }
}
