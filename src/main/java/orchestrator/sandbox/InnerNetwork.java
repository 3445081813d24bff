package orchestrator.sandbox;

import static java.util.stream.Collectors.joining;

import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import orchestrator.config.ListedHost;
import orchestrator.text.Disk;

/** The network as programs inside see it: which loopback ports lead out, and the variables that point at the proxy. */
final class InnerNetwork {
    /** Below the ports that the kernel hands out, and used by nothing well known. */
    private static final int PROXY_PORT = 19128;

    private final List<ListedHost> forwarded;
    private final List<String> names;
    private final int proxyPort;

    InnerNetwork(List<ListedHost> listed) {
        forwarded = listed.stream().filter(ListedHost::appearsInside).distinct().toList();
        names = forwarded.stream()
                .filter(host -> !host.loopback())
                .map(ListedHost::host)
                .distinct()
                .toList();
        proxyPort = IntStream.iterate(PROXY_PORT, port -> port + 1)
                .filter(port -> forwarded.stream().noneMatch(host -> host.port() == port))
                .findFirst()
                .orElseThrow();
    }

    /** The bridge's list of what to listen on. */
    String ports() {
        var destinations = new LinkedHashMap<>(Map.of("127.0.0.1 " + proxyPort, ""));
        for (var host : forwarded) {
            addresses(host.host())
                    .forEach(address -> destinations.putIfAbsent(address + " " + host.port(), host.toString()));
        }
        return destinations.entrySet().stream()
                .map(port -> port.getKey() + " " + port.getValue() + "\n")
                .collect(joining());
    }

    /** The sandbox's /etc/hosts, which is its only way to look up a name. */
    String hosts() {
        var machine = Disk.read(Path.of("/proc/sys/kernel/hostname")).orElse("").strip();
        return names.stream()
                .map(name -> addresses(name).get(0) + " " + name + "\n")
                .collect(joining("", "127.0.0.1 localhost\n::1 localhost\n", "127.0.0.1 " + machine + "\n"));
    }

    /** Puts our proxy in place of the host's own, whose password thus stays outside. */
    void point(Map<String, String> environment) {
        environment.keySet().removeIf(name -> name.matches("(?i)((npm_config|yarn)_)?((https?|all|no|ftp)_?)?proxy"));
        var direct = Stream.concat(
                        Stream.of("localhost", "127.0.0.1", "::1"),
                        forwarded.stream().filter(ListedHost::loopback).map(ListedHost::host))
                .distinct()
                .collect(joining(","));
        Stream.of("http_proxy", "HTTP_PROXY", "https_proxy", "HTTPS_PROXY", "YARN_HTTP_PROXY", "YARN_HTTPS_PROXY")
                .forEach(name -> environment.put(name, "http://127.0.0.1:" + proxyPort));
        environment.put("no_proxy", direct);
        environment.put("NO_PROXY", direct);
        environment.put("NODE_USE_ENV_PROXY", "1");
        // Java reads no proxy variable, and Maven 3.9 and 4 must each be told to read Java's properties.
        environment.merge(
                "JAVA_TOOL_OPTIONS",
                ("-Dhttp.proxyHost=127.0.0.1 -Dhttp.proxyPort=%1$s -Dhttps.proxyHost=127.0.0.1 -Dhttps.proxyPort=%1$s"
                                + " -Dhttp.nonProxyHosts=localhost|127.*|[::1]"
                                + " -Daether.connector.http.useSystemProperties=true"
                                + " -Daether.transport.apache.useSystemProperties=true")
                        .formatted(proxyPort),
                (users, ours) -> users + " " + ours);
    }

    /** A listed name gets a loopback address of its own. */
    private List<String> addresses(String host) {
        int place = names.indexOf(host);
        if (place >= 0) {
            return List.of("127.77." + place / 250 + "." + (1 + place % 250));
        }
        return host.equals("localhost") ? List.of("127.0.0.1", "::1") : List.of(host);
    }
}
