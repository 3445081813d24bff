package orchestrator.publish;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import orchestrator.text.Text;

/**
 * A commit message, cut where its trailers begin.
 *
 * @param text the subject and the body
 * @param lines such as "Signed-off-by: …", each with the lines that continue it
 */
record Trailers(String text, List<String> lines) {
    private static final Pattern TRAILER = Pattern.compile("(?s)(?:[A-Za-z][A-Za-z0-9-]*|BREAKING CHANGE): +\\S.*");

    /** As for git, they are the last paragraph, if that holds nothing else and is not the subject. */
    static Trailers of(String message) {
        var whole = message.replace("\r\n", "\n").strip();
        int last = whole.lastIndexOf("\n\n");
        var lines = Arrays.stream(whole.substring(Math.max(0, last)).strip().split("\n(?![ \t])", -1))
                .map(String::stripTrailing)
                .toList();
        return last >= 0 && lines.stream().allMatch(TRAILER.asMatchPredicate())
                ? new Trailers(whole.substring(0, last).strip(), lines)
                : new Trailers(whole, List.of());
    }

    boolean has(String trailer) {
        return lines.stream().anyMatch(trailer::equalsIgnoreCase);
    }

    /** With those of these that it lacks. */
    Trailers and(List<String> more) {
        var all = new LinkedHashMap<String, String>();
        Stream.concat(lines.stream(), more.stream()).forEach(line -> all.putIfAbsent(Text.lower(line), line));
        return new Trailers(text, List.copyOf(all.values()));
    }

    String message() {
        return Text.paragraphs(text, String.join("\n", lines)) + "\n";
    }
}
