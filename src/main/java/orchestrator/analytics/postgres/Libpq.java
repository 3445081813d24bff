package orchestrator.analytics.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import orchestrator.config.BadSettings;
import org.jspecify.annotations.Nullable;
import org.newsclub.net.unix.AFUNIXSocketFactory;

/** A database as libpq names it, by URL or by keywords. No message of this class quotes what it was given. */
public final class Libpq {
    private static final int MAX_LENGTH = 8192;
    private static final String SOCKET_FOLDER = "/var/run/postgresql";
    private static final Pattern URL =
            Pattern.compile("(?is)postgres(?:ql)?://(?:([^:/]*?)(?::([^/]*))?@)?([^/?@]*)(?:/([^?@]*))?(?:\\?(.*))?");
    private static final Pattern HOST_AND_PORT = Pattern.compile("(?s)(?:\\[(.*)]|([^:]*))(?::(.*))?");
    private static final Pattern KEYWORD = Pattern.compile(
            "(?s)\\G\\s*(\\w+)\\s*=\\s*(?:'((?:\\\\.|[^'\\\\]++)*+)'|(?!')((?:\\\\.|[^\\s\\\\]++)*+))\\s*");

    /** libpq's keywords that the driver knows by another name. It shares the names of the rest. */
    private static final Map<String, String> RENAMED = Map.of(
            "connect_timeout", "connectTimeout",
            "application_name", "ApplicationName",
            "channel_binding", "channelBinding",
            "gssencmode", "gssEncMode",
            "sslnegotiation", "sslNegotiation");

    private static final Set<String> SHARED = Set.of(
            "user", "password", "options", "sslmode", "sslcert", "sslkey", "sslrootcert", "sslpassword", "service");
    private static final Map<String, String> VARIABLES = Map.of(
            "host",
            "PGHOST",
            "port",
            "PGPORT",
            "dbname",
            "PGDATABASE",
            "user",
            "PGUSER",
            "password",
            "PGPASSWORD",
            "sslmode",
            "PGSSLMODE",
            "sslrootcert",
            "PGSSLROOTCERT",
            "passfile",
            "PGPASSFILE",
            "service",
            "PGSERVICE");

    private final Map<String, String> values = new HashMap<>();
    private final String source;

    /** Throws BadSettings when the text is neither form. */
    public Libpq(String text, Map<String, String> environment) {
        this(text, environment, "ANALYTICS_DB_URL or --db-url");
    }

    /** The source is what messages call the place where the text was given. */
    public Libpq(String text, Map<String, String> environment, String source) {
        this.source = source;
        require(text.length() <= MAX_LENGTH, "is longer than " + MAX_LENGTH + " characters");
        var url = URL.matcher(text.strip());
        if (url.matches()) {
            readUrl(url);
        } else {
            readKeywords(text.strip());
        }
        values.values().removeIf(String::isEmpty);
        VARIABLES.forEach((keyword, variable) -> Optional.ofNullable(environment.get(variable))
                .filter(value -> !value.isEmpty())
                .ifPresent(value -> values.putIfAbsent(keyword, value)));
        require(
                value("port").matches("\\d{0,5}(,\\d{0,5})*"),
                "has a port that is no number (write / in a password as %2F)");
    }

    public Connection connect() throws SQLException {
        return connect(Map.of());
    }

    /** With the driver's own options, for whatever the address leaves open. */
    public Connection connect(Map<String, String> defaults) throws SQLException {
        var properties = new Properties();
        properties.putAll(defaults);
        properties.setProperty("ApplicationName", "orchestrator");
        properties.setProperty("tcpKeepAlive", "true");
        values.forEach((keyword, value) -> {
            if (SHARED.contains(keyword) || RENAMED.containsKey(keyword)) {
                properties.setProperty(RENAMED.getOrDefault(keyword, keyword), value);
            }
        });
        if (value("target_session_attrs").matches("read-write|primary")) {
            properties.setProperty("targetServerType", "primary");
        }
        if (values.containsKey("passfile")) {
            // The driver takes this from nowhere else.
            System.setProperty("org.postgresql.pgpassfile", value("passfile"));
        }
        if (values.containsKey("service") && !values.containsKey("host")) {
            return requireNonNull(new org.postgresql.Driver()
                    .connect("jdbc:postgresql://?service=" + encoded(value("service")), properties));
        }
        var servers = servers();
        if (servers.startsWith("/")) {
            properties.setProperty("socketFactory", AFUNIXSocketFactory.FactoryArg.class.getName());
            properties.setProperty("socketFactoryArg", servers.replaceFirst(":(\\d+)$", "/.s.PGSQL.$1"));
            properties.setProperty("sslmode", "disable");
            servers = "localhost" + servers.substring(servers.lastIndexOf(':'));
        }
        var connection = new org.postgresql.Driver()
                .connect("jdbc:postgresql://" + servers + "/" + encoded(database()), properties);
        if (connection == null) {
            throw new SQLException("the host or the port is not valid");
        }
        return connection;
    }

    public List<String> passwords() {
        return List.of(value("password"), value("sslpassword"));
    }

    /** The text without this database's passwords. */
    public String redact(String text) {
        var safe = text;
        for (var secret : passwords()) {
            safe = secret.isEmpty() ? safe : safe.replace(secret, "***");
        }
        return safe;
    }

    /** Where the database is, with no word of who we are to it. */
    @Override
    public String toString() {
        return values.containsKey("service") ? "the service " + value("service") : servers() + "/" + value("dbname");
    }

    String value(String keyword) {
        return values.getOrDefault(keyword, "");
    }

    private String database() {
        return values.getOrDefault("dbname", values.getOrDefault("user", System.getProperty("user.name")));
    }

    private String servers() {
        var hosts = values.getOrDefault("host", value("hostaddr")).split(",", -1);
        var ports = value("port").split(",", -1);
        return IntStream.range(0, hosts.length)
                .mapToObj(i -> {
                    var host = hosts[i].isEmpty() ? SOCKET_FOLDER : hosts[i];
                    var port = ports[Math.min(i, ports.length - 1)];
                    return (host.contains(":") ? "[" + host + "]" : host) + ":" + (port.isEmpty() ? "5432" : port);
                })
                .collect(joining(","));
    }

    private void readUrl(Matcher url) {
        values.put("user", decoded(url.group(1)));
        values.put("password", decoded(url.group(2)));
        values.put("dbname", decoded(url.group(4)));
        var hosts = new StringJoiner(",");
        var ports = new StringJoiner(",");
        for (var server : url.group(3).split(",", -1)) {
            var parts = HOST_AND_PORT.matcher(server);
            require(parts.matches(), "has a host that cannot be read");
            hosts.add(decoded(parts.group(1)) + decoded(parts.group(2)));
            ports.add(decoded(parts.group(3)));
        }
        values.put("host", hosts.toString());
        values.put("port", ports.toString());
        for (var parameter : requireNonNullElse(url.group(5), "").split("&", -1)) {
            var pair = parameter.split("=", 2);
            require(parameter.isEmpty() || pair.length == 2, "has a parameter with no value");
            values.put(decoded(pair[0]), decoded(pair[pair.length - 1]));
        }
    }

    private void readKeywords(String text) {
        var pair = KEYWORD.matcher(text);
        int end = 0;
        while (pair.find()) {
            values.put(
                    pair.group(1),
                    requireNonNullElse(pair.group(2), pair.group(3)).replaceAll("(?s)\\\\(.)", "$1"));
            end = pair.end();
        }
        require(
                end == text.length(),
                "must look like postgresql://user:password@host:5432/database or like host=... dbname=...");
    }

    private String decoded(@Nullable String part) {
        require(
                part == null
                        || !Pattern.compile("%(?!\\p{XDigit}{2})").matcher(part).find(),
                "has a stray %: write it as %25");
        return part == null ? "" : URLDecoder.decode(part.replace("+", "%2B"), UTF_8);
    }

    private static String encoded(String part) {
        return URLEncoder.encode(part, UTF_8);
    }

    private void require(boolean holds, String otherwise) {
        if (!holds) {
            throw new BadSettings(List.of("The database's address (" + source + ") " + otherwise));
        }
    }
}
