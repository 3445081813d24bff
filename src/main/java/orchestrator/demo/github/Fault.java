package orchestrator.demo.github;

import java.util.Map;
import orchestrator.text.Json;

/**
 * What the local GitHub does in place of answering a request.
 *
 * @param status 0 hangs up
 * @param applied whether the request has its effect all the same
 */
public record Fault(int status, boolean applied, Map<String, String> headers, String body) {
    public static final Fault REFUSED = of(502, "Server Error");
    public static final Fault ANSWER_LOST = new Fault(502, true, Map.of(), REFUSED.body);
    public static final Fault HTML =
            new Fault(200, false, Map.of("Content-Type", "text/html"), "<html>Unicorn!</html>");
    public static final Fault HALF_A_BODY = new Fault(200, true, Map.of("Content-Length", "500"), "[{\"id\":1");
    public static final Fault HUNG_UP = new Fault(0, true, Map.of(), "");

    /** A secondary rate limit. */
    public static Fault limited(int seconds) {
        var refusal = of(403, "You have exceeded a secondary rate limit.");
        return new Fault(refusal.status, false, Map.of("Retry-After", Integer.toString(seconds)), refusal.body);
    }

    public static Fault of(int status, String message) {
        return new Fault(
                status, false, Map.of(), Json.object().put("message", message).toString());
    }
}
