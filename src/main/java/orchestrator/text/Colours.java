package orchestrator.text;

import java.util.regex.Pattern;

/** The escape sequences with which programs colour a terminal, move its cursor and make links. */
public final class Colours {
    private static final Pattern SEQUENCE =
            Pattern.compile("\\e(?:\\[[0-?]*[ -/]*[@-~]|][^\\a\\e\\n]*(?:\\a|\\e\\\\)|[()][0-9A-Z])?");

    private Colours() {}

    public static String stripped(String text) {
        return text.indexOf('\033') < 0 ? text : SEQUENCE.matcher(text).replaceAll("");
    }
}
