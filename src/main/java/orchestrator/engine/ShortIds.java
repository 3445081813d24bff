package orchestrator.engine;

import static java.util.stream.Collectors.joining;

import java.util.LinkedHashSet;
import java.util.regex.Pattern;
import orchestrator.state.Markers;
import orchestrator.text.Fences;
import orchestrator.text.Text;

/** Shortens the commit ids in our own sentences. Code, quotes, links and markers keep theirs, since those are copied. */
final class ShortIds {
    private static final Pattern ID = Pattern.compile("(`++).*?\\1|<!--.*?-->|(?<![\\w/=:@-])([0-9a-f]{40})(?![\\w/])");

    private ShortIds() {}

    /** The whole ids follow in a hidden marker, for tools. */
    static String in(String text) {
        var whole = new LinkedHashSet<String>();
        var shown = Fences.lines(text).stream()
                .map(line -> line.fenced() || line.text().startsWith(">")
                        ? line.text()
                        : ID.matcher(line.text()).replaceAll(found -> {
                            if (found.group(2) == null) {
                                return "$0";
                            }
                            whole.add(found.group(2));
                            return Text.shortId(found.group(2));
                        }))
                .collect(joining("\n"));
        return whole.isEmpty()
                ? text
                : shown + "\n\n" + Markers.of(whole.stream().limit(12).collect(joining(",", "commits:", "")));
    }
}
