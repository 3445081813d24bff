package orchestrator.demo.github;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Map;

/** What the local GitHub sends back. */
@SuppressWarnings("ArrayRecordComponent") // never compared
record Response(int status, Map<String, String> headers, byte[] body) {
    Response(int status, Map<String, String> headers, String body) {
        this(status, headers, body.getBytes(UTF_8));
    }
}
