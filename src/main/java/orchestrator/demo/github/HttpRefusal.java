package orchestrator.demo.github;

import java.util.Map;

/** An answer of the local GitHub that is not a success. */
final class HttpRefusal extends RuntimeException {
    final int status;
    final Map<String, String> headers;

    HttpRefusal(int status, String message) {
        this(status, message, Map.of());
    }

    private HttpRefusal(int status, String message, Map<String, String> headers) {
        super(message, null, false, false);
        this.status = status;
        this.headers = headers;
    }

    static HttpRefusal moved(boolean write, String location) {
        return new HttpRefusal(write ? 307 : 301, "Moved Permanently", Map.of("Location", location));
    }

    static HttpRefusal notFound() {
        return new HttpRefusal(404, "Not Found");
    }

    static void unless(boolean valid, String message) {
        if (!valid) {
            throw new HttpRefusal(422, message);
        }
    }
}
