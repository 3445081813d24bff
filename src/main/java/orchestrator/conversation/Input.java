package orchestrator.conversation;

import static java.util.stream.Collectors.joining;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import orchestrator.github.Comment;
import orchestrator.state.Markers;
import orchestrator.text.Text;

/**
 * Comments by trusted people that nobody has acted on, from one reading.
 *
 * @param requirements the hash of that reading; empty when reading these comments does not settle it
 */
public record Input(List<Item> items, String requirements) {
    private static final Pattern RETRY =
            Pattern.compile("(?i)(?:please[ ,]+)?(?:re-?try|try again)(?:[ ,]+please)?[.!]*");

    /**
     * One comment, and where it stands.
     *
     * @param finding whether a review bot wrote it. Its body is then quoted as untrusted
     * @param earlier what stands above it in its inline thread
     */
    public record Item(Surface surface, Comment comment, boolean finding, List<Comment> earlier) {
        public Item(Surface surface, Comment comment) {
            this(surface, comment, false, List.of());
        }

        /** Whether it says something to an agent, as against steering the daemon. */
        public boolean words() {
            return !comment.body().isBlank() && !isCommand(comment.body());
        }
    }

    static boolean isCommand(String body) {
        return OperatorCommand.anyBare(body) || OperatorCommand.nearMiss(body).isPresent();
    }

    /** Whether a comment only asks for another try. */
    static boolean isRetry(String body) {
        return body.length() < 100
                && RETRY.matcher(Text.trim(body).replaceAll("\\s+", " ")).matches();
    }

    public List<Item> words() {
        return items.stream().filter(Item::words).toList();
    }

    public boolean hasWords() {
        return items.stream().anyMatch(Item::words);
    }

    public boolean hasContinue() {
        return !with(OperatorCommand.CONTINUE).isEmpty();
    }

    /** The comments that give the command, oldest first. */
    public List<Comment> with(OperatorCommand command) {
        return items.stream()
                .map(Item::comment)
                .filter(comment -> command.in(comment.body()).isPresent())
                .toList();
    }

    /** What is settled once an agent has been shown all of this. */
    public Quoted quoted() {
        return quoting(items, requirements);
    }

    /** The commands and bare retries that come before any words, which need no agent to be read. */
    public Quoted leadingControls() {
        return leading(item -> !item.words() || isRetry(item.comment.body()));
    }

    /** The comments that come before the first that does not match. */
    public Quoted leading(Predicate<Item> wanted) {
        return quoting(items.stream().takeWhile(wanted).toList(), "");
    }

    /** The words, whole, for a prompt. */
    public String text() {
        return text(words());
    }

    /** The comments of one inline thread stay together. */
    public static String text(List<Item> items) {
        var groups = items.stream()
                .collect(Collectors.groupingBy(
                        item -> List.of(
                                item.surface,
                                item.surface == Surface.INLINE ? item.comment.thread() : item.comment.id()),
                        LinkedHashMap::new,
                        Collectors.toList()));
        return groups.values().stream()
                .map(group -> group.get(0)
                        .comment
                        .place()
                        .map(place -> InlineText.of(place, group))
                        .orElseGet(() -> said(
                                group.get(0).comment,
                                group.get(0).surface == Surface.ISSUE ? "" : " (on the pull request)")))
                .collect(joining("\n\n"));
    }

    public static String said(Comment comment) {
        return said(comment, "");
    }

    /** A code fence counts only at the start of a line. */
    private static String said(Comment comment, String where) {
        var body = Markers.without(comment.body());
        return "@" + comment.author().login() + where
                + (body.startsWith("```") || body.startsWith("~~~") ? ":\n" : ": ") + body;
    }

    private static Quoted quoting(List<Item> items, String requirements) {
        return new Quoted(
                items.stream().collect(Collectors.toMap(Item::surface, item -> item.comment.id(), Math::max)),
                items.stream()
                        .collect(Collectors.groupingBy(
                                Item::surface, Collectors.mapping(item -> item.comment.id(), Collectors.toList()))),
                requirements);
    }
}
