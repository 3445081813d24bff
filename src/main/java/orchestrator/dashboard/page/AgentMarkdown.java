package orchestrator.dashboard.page;

import static j2html.TagCreator.pre;
import static j2html.TagCreator.rawHtml;

import j2html.tags.DomContent;
import java.util.List;
import orchestrator.text.Text;
import org.commonmark.ext.gfm.tables.TablesExtension;
import org.commonmark.node.AbstractVisitor;
import org.commonmark.node.Image;
import org.commonmark.node.Link;
import org.commonmark.node.Node;
import org.commonmark.parser.Parser;
import org.commonmark.renderer.html.DefaultUrlSanitizer;
import org.commonmark.renderer.html.HtmlRenderer;

/** An agent's Markdown, in which HTML stays text and nothing is loaded or run. */
final class AgentMarkdown {
    private static final int MAX_LENGTH = 20_000;
    private static final Parser PARSER =
            Parser.builder().extensions(List.of(TablesExtension.create())).build();
    private static final HtmlRenderer RENDERER = HtmlRenderer.builder()
            .extensions(List.of(TablesExtension.create()))
            .escapeHtml(true)
            .sanitizeUrls(true)
            .urlSanitizer(new DefaultUrlSanitizer(List.of("http", "https")))
            .build();

    private AgentMarkdown() {}

    static DomContent html(String markdown) {
        try {
            var document = PARSER.parse(Text.cut(markdown, MAX_LENGTH));
            document.accept(new ImagesToLinks());
            return Parts.box("markdown", rawHtml(RENDERER.render(document)));
        } catch (StackOverflowError nestedTooDeeply) {
            return pre(markdown);
        }
    }

    private static final class ImagesToLinks extends AbstractVisitor {
        @Override
        public void visit(Image image) {
            visitChildren(image);
            var link = new Link(image.getDestination(), image.getTitle());
            for (Node child = image.getFirstChild(); child != null; child = image.getFirstChild()) {
                link.appendChild(child);
            }
            image.insertAfter(link);
            image.unlink();
        }
    }
}
