package orchestrator.demo;

import static j2html.TagCreator.article;
import static j2html.TagCreator.b;
import static j2html.TagCreator.body;
import static j2html.TagCreator.div;
import static j2html.TagCreator.document;
import static j2html.TagCreator.each;
import static j2html.TagCreator.h1;
import static j2html.TagCreator.head;
import static j2html.TagCreator.header;
import static j2html.TagCreator.html;
import static j2html.TagCreator.i;
import static j2html.TagCreator.meta;
import static j2html.TagCreator.p;
import static j2html.TagCreator.rawHtml;
import static j2html.TagCreator.section;
import static j2html.TagCreator.span;
import static j2html.TagCreator.style;
import static j2html.TagCreator.text;
import static j2html.TagCreator.title;

import j2html.tags.DomContent;
import java.util.regex.Pattern;
import orchestrator.demo.github.LocalIssue;
import orchestrator.demo.github.LocalRepository;
import orchestrator.state.PinnedCodec;
import orchestrator.text.Disk;
import org.commonmark.parser.Parser;
import org.commonmark.renderer.html.HtmlRenderer;

/** What a demo has left on the local GitHub, as one page: each issue and pull request with its comments. */
public final class ThreadsPage {
    private static final HtmlRenderer RENDERER =
            HtmlRenderer.builder().escapeHtml(true).sanitizeUrls(true).build();

    /** The only HTML that is not shown as text. */
    private static final Pattern FOLD =
            Pattern.compile("<p>&lt;details&gt;\n&lt;summary&gt;([^<]*)&lt;/summary&gt;</p>");

    private ThreadsPage() {}

    public static String of(LocalRepository repository) {
        return document(html(
                head(
                        meta().withCharset("utf-8"),
                        meta().attr("http-equiv", "Content-Security-Policy")
                                .withContent("default-src 'none'; style-src 'unsafe-inline'"),
                        title(repository.slug),
                        style(rawHtml(Disk.resource("demo/threads.css")))),
                body(each(repository.issues(), ThreadsPage::thread))));
    }

    private static DomContent thread(LocalIssue issue) {
        var state = issue.merged ? "Merged" : issue.open ? "Open" : "Closed";
        return section(
                h1(text(issue.title), span(" #" + issue.number)),
                p(b(state), text(issue.isPull() ? "Pull request" : "Issue"), each(issue.labels, label -> i(label))),
                comment(issue.author, issue.body),
                each(issue.comments, comment -> comment(comment.author, comment.body)));
    }

    private static DomContent comment(String author, String body) {
        var shown = PinnedCodec.isPinned(body)
                ? PinnedCodec.status(body)
                : body.replaceAll("(?s)<!--orchestrator-.*?-->", "");
        var html = RENDERER.render(Parser.builder().build().parse(Emoji.drawn(shown)));
        return article(
                header(author),
                div(rawHtml(FOLD.matcher(html)
                        .replaceAll("<details><summary>$1</summary>")
                        .replace("<p>&lt;/details&gt;</p>", "</details>"))));
    }
}
