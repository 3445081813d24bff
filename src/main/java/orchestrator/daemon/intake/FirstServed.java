package orchestrator.daemon.intake;

import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * The moment at which a repository was first served, as the descriptions of our labels keep it. It stands in several, so
 * that editing or deleting one label loses nothing.
 */
final class FirstServed {
    /** GitHub's limit for a label's description. */
    private static final int LONGEST = 100;

    private static final Pattern STAMP = Pattern.compile("\\(serving since (.{16}) UTC\\)");
    private static final DateTimeFormatter MINUTE =
            DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm", Locale.ROOT).withZone(ZoneOffset.UTC);

    private FirstServed() {}

    /** The description with the moment, if that fits. */
    static String stamped(String description, Instant moment) {
        var stamped = description + " (serving since " + MINUTE.format(moment) + " UTC)";
        return stamped.length() <= LONGEST ? stamped : description;
    }

    static Optional<Instant> in(String description) {
        var stamp = STAMP.matcher(description);
        try {
            return stamp.find() ? Optional.of(MINUTE.parse(stamp.group(1), Instant::from)) : Optional.empty();
        } catch (DateTimeParseException mistyped) {
            return Optional.empty();
        }
    }
}
