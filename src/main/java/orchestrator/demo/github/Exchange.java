package orchestrator.demo.github;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.Collectors;

/** A request that the local GitHub was sent. */
public record Exchange(String method, String path, Map<String, String> query, String body) {
    /** The fields of a query or a posted form. */
    static Map<String, String> fields(String encoded) {
        return Arrays.stream(encoded.split("&"))
                .map(pair -> pair.split("=", 2))
                .filter(pair -> pair.length == 2)
                .collect(Collectors.toMap(pair -> pair[0], pair -> URLDecoder.decode(pair[1], UTF_8)));
    }

    public boolean git() {
        return path.contains(".git/");
    }

    /** A push first probes with an empty packet, which writes nothing. */
    public boolean write() {
        return git()
                ? path.endsWith("/git-receive-pack") && !body.equals("0000")
                : !method.equals("GET") && !path.equals("/graphql");
    }

    @Override
    public String toString() {
        return method + " " + path;
    }
}
