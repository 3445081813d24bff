package orchestrator.conversation;

import java.net.URI;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import orchestrator.text.Addresses;
import org.commonmark.node.AbstractVisitor;
import org.commonmark.node.HtmlBlock;
import org.commonmark.node.HtmlInline;
import org.commonmark.node.Image;
import org.commonmark.node.Link;
import org.commonmark.parser.Parser;

/**
 * What a piece of Markdown points at, in the order of writing. As on GitHub, nothing counts in code or a hidden comment.
 *
 * @param files the addresses of images, and of whatever else was uploaded
 */
public record Pointers(List<Mention> mentions, List<String> files) {
    private static final Parser MARKDOWN = Parser.builder().build();
    private static final String SLUG = "[\\w.-]{1,100}/[\\w.-]{1,100}";
    private static final Pattern ADDRESS = Pattern.compile("(?i)https?://[^\\s<>\"]*[^\\s<>\".,;:!?)']");
    private static final Pattern SHORT =
            Pattern.compile("(?i)(?<![\\w/&#-])(?:(" + SLUG + ")?#|GH-)([1-9]\\d{0,8})(?!\\w)");
    private static final Pattern ADDRESS_OR_SHORT = Pattern.compile(ADDRESS + "|" + SHORT);
    private static final Pattern ISSUE_PATH =
            Pattern.compile("/(" + SLUG + ")/(?:issues|pull)/([1-9]\\d{0,8})(?:/.*)?");
    private static final Pattern UPLOAD_PATH =
            Pattern.compile("/user-attachments/.+|/" + SLUG + "/(?:assets|files)/\\d+/.+");
    private static final Pattern IMAGE_TAG = Pattern.compile("(?i)<img\\b[^<>]*?\\ssrc\\s*=\\s*[\"']?([^\"'\\s<>]+)");
    private static final Pattern HIDDEN = Pattern.compile("(?s)<!--.*?(?:-->|\\z)");

    /** An issue or a pull request. */
    public record Mention(String repository, int number) {}

    /** The repository is the one in which the text stands. Repositories come back in lower case. */
    public static Pointers in(String markdown, URI server, String repository) {
        var finder = new Finder(server, repository);
        try {
            MARKDOWN.parse(markdown).accept(finder);
        } catch (StackOverflowError nestedTooDeep) {
            // Thousands of quotes inside each other. What came before them has been found.
        }
        return new Pointers(List.copyOf(finder.mentions), List.copyOf(finder.files));
    }

    private static final class Finder extends AbstractVisitor {
        private final Set<Mention> mentions = new LinkedHashSet<>();
        private final Set<String> files = new LinkedHashSet<>();
        private final URI server;
        private final String repository;

        Finder(URI server, String repository) {
            this.server = server;
            this.repository = repository;
        }

        @Override
        public void visit(org.commonmark.node.Text text) {
            words(text.getLiteral());
        }

        @Override
        public void visit(Image image) {
            files.add(image.getDestination());
        }

        /** Its label may name some other tracker's "#12", so only an image in it counts. */
        @Override
        public void visit(Link link) {
            address(link.getDestination());
            if (link.getFirstChild() instanceof Image image) {
                visit(image);
            }
        }

        @Override
        public void visit(HtmlInline html) {
            html(html.getLiteral());
        }

        @Override
        public void visit(HtmlBlock html) {
            html(html.getLiteral());
        }

        private void html(String html) {
            var shown = HIDDEN.matcher(html).replaceAll(" ");
            IMAGE_TAG
                    .matcher(shown)
                    .results()
                    .forEach(tag -> files.add(tag.group(1).replace("&amp;", "&")));
            words(shown.replaceAll("<[^<>]*>", " "));
        }

        private void words(String text) {
            ADDRESS_OR_SHORT.matcher(text).results().forEach(found -> {
                if (found.group(2) == null) {
                    address(found.group());
                } else {
                    mention(Objects.requireNonNullElse(found.group(1), repository), found.group(2));
                }
            });
        }

        private void address(String text) {
            Addresses.parse(text)
                    .filter(address -> address.getAuthority().equalsIgnoreCase(server.getAuthority()))
                    .ifPresent(address -> {
                        var issue = ISSUE_PATH.matcher(address.getPath());
                        if (issue.matches()) {
                            mention(issue.group(1), issue.group(2));
                        } else if (UPLOAD_PATH.matcher(address.getPath()).matches()) {
                            files.add(text);
                        }
                    });
        }

        private void mention(String slug, String number) {
            mentions.add(new Mention(slug.toLowerCase(Locale.ROOT), Integer.parseInt(number)));
        }
    }
}
