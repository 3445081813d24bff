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
    public static final Fault HUNG_UP = new Fault(0, true, Map.of(), "");

    public static Fault of(int status, String message) {
        return new Fault(
                status, false, Map.of(), Json.object().put("message", message).toString());
    }
}
