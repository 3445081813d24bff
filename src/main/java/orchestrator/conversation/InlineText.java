package orchestrator.conversation;

import static java.util.stream.Collectors.joining;

import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import orchestrator.github.Comment;
import orchestrator.github.Place;
import orchestrator.text.Lists;
import orchestrator.text.Text;

/** An inline thread as a prompt shows it: the place, the diff, what was said before, and what is new. */
final class InlineText {
    private static final int CONTEXT_LINES = 8;
    private static final int MAX_HUNK = 8_000;
    private static final Pattern SUGGESTION = Pattern.compile("(?im)^ {0,3}(?:`{3,}|~{3,}) *suggestion\\b");

    private InlineText() {}

    /** The items are of one thread, oldest first. */
    static String of(Place place, List<Input.Item> items) {
        var last = items.get(items.size() - 1);
        var fresh = items.stream().map(item -> item.comment().id()).toList();
        var earlier = last.earlier().stream().filter(comment -> !fresh.contains(comment.id()));
        var said = Stream.concat(earlier, items.stream().map(Input.Item::comment))
                .sorted(Comparator.comparing(Comment::id))
                .map(comment -> Text.paragraphs(
                        (fresh.contains(comment.id()) ? "" : "(earlier) ") + Input.said(comment),
                        suggestion(comment, place)));
        return Text.paragraphs(
                "Thread %d, on %s of %s%s:"
                        .formatted(
                                place.thread(),
                                lines(place),
                                Text.code(place.path()),
                                place.outdated() ? " as it was then (those lines have changed since)" : ""),
                hunk(place),
                said.collect(joining("\n\n")));
    }

    private static String suggestion(Comment comment, Place place) {
        return SUGGESTION.matcher(comment.body()).find()
                ? "(That `suggestion` block is a suggested change: the exact text to put in place of %s. An empty one deletes.)"
                        .formatted(lines(place))
                : "";
    }

    private static String lines(Place place) {
        if (place.lastLine() == 0) {
            return "the whole";
        }
        var side = Text.lower(place.lastSide().name());
        if (place.firstSide() != place.lastSide()) {
            return "%s line %d to %s line %d"
                    .formatted(Text.lower(place.firstSide().name()), place.firstLine(), side, place.lastLine());
        }
        return place.firstLine() == place.lastLine()
                ? "%s line %d".formatted(side, place.lastLine())
                : "%s lines %d-%d".formatted(side, place.firstLine(), place.lastLine());
    }

    /** A new file's hunk runs from its first line, and only the end is what was commented on. */
    private static String hunk(Place place) {
        var all = place.hunk().lines().toList();
        var end = Lists.last(all, CONTEXT_LINES + 2 * (Math.abs(place.lastLine() - place.firstLine()) + 1));
        return all.isEmpty()
                ? ""
                : Text.codeBlock(
                        (end.size() < all.size() ? "[...]\n" : "") + Text.cut(String.join("\n", end), MAX_HUNK));
    }
}
