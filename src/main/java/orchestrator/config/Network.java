package orchestrator.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URI;
import java.net.URLDecoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import orchestrator.text.Disk;
import orchestrator.text.Text;

/**
 * The way out of this host: its proxy and the certificate authorities that it adds. The variables are read as curl
 * reads them, since git does, so that the API and git take the same way.
 *
 * @param variables those of the environment that matter here, and are not blank
 */
public record Network(Map<String, String> variables) {
    public static final Network DIRECT = new Network(Map.of());

    /** What to do about a certificate that is not trusted. */
    public static final String CERTIFICATE_FIX =
            "If a private CA signs for this host or for your proxy, set SSL_CERT_FILE to a PEM file with its certificate";

    private static final List<String> CA_FILES = List.of("GIT_SSL_CAINFO", "SSL_CERT_FILE");
    private static final List<String> CA_FOLDERS = List.of("GIT_SSL_CAPATH", "SSL_CERT_DIR");
    private static final int DEFAULT_PROXY_PORT = 1080;
    private static final Pattern PROXY =
            Pattern.compile("(?i)(?:http://)?(?:(.*)@)?([\\w.-]+|\\[[\\da-f:]+])(?::(\\d{1,5}))?/?");

    /**
     * A proxy that is spoken to in plain HTTP.
     *
     * @param authorization the value of the Proxy-Authorization header, when it needs a login
     */
    public record Proxy(String host, int port, Optional<String> authorization) {
        @Override
        public String toString() {
            return host + ":" + port;
        }
    }

    public static Network of(Map<String, String> environment) {
        var variables = new HashMap<String, String>();
        environment.forEach((name, value) -> {
            if (!value.isBlank()
                    && (name.matches("(?i)(https?|all|no)_proxy")
                            || CA_FILES.contains(name)
                            || CA_FOLDERS.contains(name))) {
                variables.put(name, Text.trim(value));
            }
        });
        return new Network(Map.copyOf(variables));
    }

    /** Empty when the address is reached directly. */
    public Optional<Proxy> proxyFor(URI address) {
        return proxyNamedFor(address).flatMap(Network::parse);
    }

    /** Whether the variables name a proxy for this address that only git can use: a SOCKS or TLS one, or a mistyped one. */
    public boolean proxyIsForGitAlone(URI address) {
        return proxyNamedFor(address).isPresent() && proxyFor(address).isEmpty();
    }

    /** The files that hold further certificate authorities. Some may hold none. */
    public List<Path> authorities() {
        var inFolders = named(CA_FOLDERS.stream())
                .flatMap(folders -> Arrays.stream(folders.split(":")))
                .map(Path::of)
                .filter(Files::isReadable)
                .flatMap(folder -> Disk.list(folder).stream());
        return Stream.concat(named(CA_FILES.stream()).map(Path::of), inFolders).toList();
    }

    /** What git needs to take the same way to the server. Some builds of it ignore OpenSSL's variables. */
    public Map<String, String> forGit(URI server) {
        var forGit = new HashMap<>(variables);
        named(CA_FILES.stream())
                .map(file -> Path.of(file).toAbsolutePath())
                .filter(Files::isReadable)
                .findFirst()
                .ifPresent(file -> forGit.put("GIT_SSL_CAINFO", file.toString()));
        named(CA_FOLDERS.stream())
                .filter(folder -> Files.isDirectory(Path.of(folder)))
                .findFirst()
                .ifPresent(folder -> forGit.put("GIT_SSL_CAPATH", folder));
        // Older curls know no ranges, and none knows ports or "*.".
        if (exempt(server) && !exemptions().equals("*")) {
            forGit.put("no_proxy", exemptions() + "," + server.getHost());
        }
        return forGit;
    }

    /** Never a proxy's password. */
    @Override
    public String toString() {
        return variables.keySet().toString();
    }

    private Optional<String> proxyNamedFor(URI address) {
        var own =
                "https".equals(address.getScheme()) ? Stream.of("https_proxy", "HTTPS_PROXY") : Stream.of("http_proxy");
        return named(Stream.concat(own, Stream.of("all_proxy", "ALL_PROXY")))
                .findFirst()
                .filter(proxy -> !exempt(address));
    }

    private Stream<String> named(Stream<String> names) {
        return names.flatMap(name -> Stream.ofNullable(variables.get(name)));
    }

    private String exemptions() {
        return named(Stream.of("no_proxy", "NO_PROXY")).findFirst().orElse("");
    }

    private boolean exempt(URI address) {
        var host = Text.lower(address.getHost()).replaceAll("[\\[\\]]|\\.$", "");
        int port = address.getPort() >= 0 ? address.getPort() : "https".equals(address.getScheme()) ? 443 : 80;
        return Arrays.stream(Text.lower(exemptions()).split("[,\\s]+"))
                .map(entry -> entry.replaceAll("^\\*?\\.|[\\[\\]]|\\.$|:" + port + "$", ""))
                .anyMatch(entry ->
                        entry.equals("*") || host.equals(entry) || host.endsWith("." + entry) || inRange(host, entry));
    }

    /** For an IPv4 address and a range such as 10.0.0.0/8. */
    private static boolean inRange(String host, String range) {
        var address = "\\d{1,3}(\\.\\d{1,3}){3}";
        if (!host.matches(address) || !range.matches(address + "/([12]?\\d|3[0-2])")) {
            return false;
        }
        int slash = range.indexOf('/');
        int free = 32 - Integer.parseInt(range.substring(slash + 1));
        return number(host) >> free == number(range.substring(0, slash)) >> free;
    }

    private static long number(String address) {
        return Arrays.stream(address.split("\\.")).mapToLong(Long::parseLong).reduce(0, (high, low) -> high << 8 | low);
    }

    private static Optional<Proxy> parse(String written) {
        var parts = PROXY.matcher(written);
        if (!parts.matches() || written.matches("(?i)(?!http:)\\w+://.*")) {
            return Optional.empty();
        }
        int port = parts.group(3) == null ? DEFAULT_PROXY_PORT : Integer.parseInt(parts.group(3));
        var authorization = Optional.ofNullable(parts.group(1))
                .map(login -> login.replaceAll("%(?!\\p{XDigit}{2})", "%25").replace("+", "%2B"))
                .map(login -> URLDecoder.decode(login.contains(":") ? login : login + ":", UTF_8))
                .map(login -> "Basic " + Base64.getEncoder().encodeToString(login.getBytes(UTF_8)));
        return port > 0xffff ? Optional.empty() : Optional.of(new Proxy(parts.group(2), port, authorization));
    }
}
