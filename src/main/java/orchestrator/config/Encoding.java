package orchestrator.config;

import java.util.List;
import java.util.Map;

/** Without a UTF-8 locale, Java cannot name a file or pass an argument that has a character outside ASCII. */
public final class Encoding {
    public static final String FAULT =
            "Java was started without a UTF-8 locale, so paths and arguments can hold only ASCII";
    public static final String FIX = "set LC_ALL=C.UTF-8 in the environment, not in .env";

    private Encoding() {}

    public static boolean isUtf8() {
        return "UTF-8".equalsIgnoreCase(System.getProperty("sun.jnu.encoding"));
    }

    /** A problem for each value that could not be passed on as it was written. */
    public static List<String> problems(Map<String, String> values) {
        return values.entrySet().stream()
                .filter(value -> !isUtf8() && value.getValue().chars().anyMatch(c -> c > 127))
                .map(value -> value.getKey() + " has a character outside ASCII. " + FAULT + ": " + FIX)
                .sorted()
                .toList();
    }
}
