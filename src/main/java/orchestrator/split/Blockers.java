package orchestrator.split;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import orchestrator.engine.View;
import orchestrator.github.Issue;
import orchestrator.state.Change;
import orchestrator.state.HasState;
import orchestrator.state.Key;
import orchestrator.text.Fences;
import orchestrator.text.Text;

/**
 * The open issues that one waits for before work on it begins.
 *
 * @param names as GitHub links them: #7, or owner/name#7 in another repository
 */
public record Blockers(List<String> names) {
    private static final Key<List<String>> KEY =
            Key.list("blocked_by", String.class).removable();
    private static final int MOST = 50;
    private static final int MAX_LINE = 2000;
    private static final Pattern LINE = Pattern.compile(
            "(?i)[\\h\\ufeff]*+(?:[-+*]\\h++(?:\\[[ x]]\\h++)?)?[*_]*+(?:depends\\h+on|blocked\\h+by)[*_:\\h]++");

    public static Blockers of(HasState holder) {
        return new Blockers(holder.state().list(KEY));
    }

    public static Change are(List<String> names) {
        return names.isEmpty() ? KEY.clear() : KEY.set(names);
    }

    /** By GitHub's "blocked by" and by the issue's own text. */
    public static List<String> openNow(View view) {
        var linked =
                view.issue().blockers() == 0 ? List.<String>of() : view.github().openBlockers(view.number());
        // A child's text is an agent's, and its parent keeps the order among the children.
        var written = Descent.of(view).parent().isPresent()
                ? List.<Integer>of()
                : namedIn(view.issue().body(), view.target().slug());
        var open = written.stream()
                .filter(number -> number != view.number()
                        && view.github().issue(number).filter(Issue::open).isPresent())
                .map(number -> "#" + number);
        return Stream.concat(linked.stream(), open).distinct().limit(MOST).toList();
    }

    /** The issues of this repository in lines such as "Depends on #3, #4 and #5", outside code, quotes and HTML comments. */
    static List<Integer> namedIn(String body, String slug) {
        var here = Pattern.quote(slug);
        var reference = Pattern.compile("(?i)\\G(?:[\\h,&*_]|and\\b)*+(?:(?:" + here + ")?#|https?://[^/\\s]++/" + here
                + "/(?:issues|pull)/)(\\d{1,9})\\b");
        return Fences.lines(body.replaceAll("(?s)<!--.*?(?:-->|\\z)", "")).stream()
                .filter(line -> !line.fenced())
                .map(line -> Text.head(line.text(), MAX_LINE))
                .flatMap(line -> {
                    var opening = LINE.matcher(line);
                    return opening.lookingAt()
                            ? reference.matcher(line.substring(opening.end())).results()
                            : Stream.empty();
                })
                .map(found -> Integer.valueOf(found.group(1)))
                .distinct()
                .limit(MOST)
                .toList();
    }

    /** Those in the issue's own repository. */
    public List<Integer> numbers() {
        return names.stream()
                .filter(name -> name.matches("#\\d{1,9}"))
                .map(name -> Integer.valueOf(name.substring(1)))
                .toList();
    }

    /** To follow "waits for". */
    public String awaited() {
        return String.join(", ", names) + " to close";
    }
}
