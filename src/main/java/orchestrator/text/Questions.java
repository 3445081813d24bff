package orchestrator.text;

import java.util.regex.Pattern;

/** Tells a message that waits for an answer from one that does not. */
public final class Questions {
    /** A question is often followed by its options, or by a line on how to reply. */
    private static final int LAST_LINES = 6;

    private static final Pattern QUESTION_MARK = Pattern.compile("[?？][*_)\"'”]*+(?:\\s|$)");

    private Questions() {}

    public static boolean endsOnOne(String text) {
        var prose = Fences.lines(text).stream()
                .filter(line -> !line.fenced() && !line.text().replace('>', ' ').isBlank())
                .toList();
        return Lists.last(prose, LAST_LINES).stream()
                .anyMatch(line -> QUESTION_MARK.matcher(line.text()).find());
    }
}
