package orchestrator.state;

import orchestrator.text.Digest;
import orchestrator.text.Text;

/** The hidden markers by which the daemon recognises what it has written. */
public final class Markers {
    /** No agent's text may carry this into a comment. */
    public static final String RESERVED = "<!--orchestrator-";

    public static final String COMMENT = of("comment");
    /** Stands between the pinned state and the status that people see. */
    public static final String STATUS = of("status");

    public static final String RECOVERY = of("recovery-followup");

    private Markers() {}

    public static String of(String content) {
        return RESERVED + content + "-->";
    }

    /** A receipt for whatever the key stands for. */
    public static String receipt(String key) {
        return of("receipt:" + Digest.sha256(key).substring(0, 24));
    }

    /** The text as one of our comments. */
    public static String signed(String text) {
        return text.contains(COMMENT) ? text : text + "\n\n" + COMMENT;
    }

    /** Whether the writer put the marker there. "Quote reply" copies hidden markers too, behind a ">". */
    public static boolean unquotedIn(String body, String marker) {
        return body.lines()
                .anyMatch(line -> line.contains(marker) && !line.stripLeading().startsWith(">"));
    }

    /** The text of one of our comments, as a person sees it. */
    public static String stripped(String body) {
        return Text.trim(without(body));
    }

    /** The text with no marker in it, and otherwise as it was. */
    public static String without(String body) {
        return body.replaceAll("<!--orchestrator-[^>\\n]{0,600}-->", "");
    }
}
