package orchestrator.dashboard.page;

import static j2html.TagCreator.a;
import static j2html.TagCreator.code;
import static j2html.TagCreator.dd;
import static j2html.TagCreator.details;
import static j2html.TagCreator.div;
import static j2html.TagCreator.dt;
import static j2html.TagCreator.each;
import static j2html.TagCreator.h2;
import static j2html.TagCreator.header;
import static j2html.TagCreator.li;
import static j2html.TagCreator.nav;
import static j2html.TagCreator.p;
import static j2html.TagCreator.section;
import static j2html.TagCreator.span;
import static j2html.TagCreator.strong;
import static j2html.TagCreator.summary;
import static j2html.TagCreator.text;

import j2html.tags.DomContent;
import j2html.tags.specialized.DivTag;
import j2html.tags.specialized.LiTag;
import j2html.tags.specialized.PTag;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import orchestrator.dashboard.data.Fact;
import orchestrator.text.Text;

/** The pieces that pages are made of. Text goes in as text: the builder escapes it. */
final class Parts {
    private Parts() {}

    static DivTag box(String classes, DomContent... children) {
        return div(children).withClass(classes);
    }

    static DomContent note(String words) {
        return p(words).withClass("note");
    }

    static DomContent when(boolean holds, Supplier<DomContent> content) {
        return holds ? content.get() : text("");
    }

    /** The width is in twelfths of the page. */
    static DomContent card(int width, String title, String explanation, DomContent... body) {
        return section(header(h2(title), when(!explanation.isEmpty(), () -> note(explanation))))
                .with(body)
                .withClass("card w" + width)
                .attr("aria-label", title);
    }

    static DomContent tile(String label, String value, String explanation, DomContent... more) {
        return box("tile", span(label).withClass("label"), strong(value).attr("data-figure", label), note(explanation))
                .with(more);
    }

    static DomContent stat(String label, String value, PageAddress behind) {
        return div(dt(label), dd(link(value, behind)).attr("data-figure", label));
    }

    static DomContent link(String words, PageAddress address) {
        return link(text(words), address);
    }

    static DomContent link(DomContent content, PageAddress address) {
        return a(content).withHref(address.toString());
    }

    static DomContent stat(String label, String value) {
        return div(dt(label), dd(value).attr("data-figure", label));
    }

    /** One step of a run. Long results start folded. */
    static LiTag step(String kind, DomContent heading, DomContent body, boolean open) {
        return li(details(summary(heading), body).condAttr(open, "open", "open"))
                .attr("data-kind", kind);
    }

    static DomContent stage(String name) {
        return span(Shown.words(name)).withClass("stage").attr("data-stage", name);
    }

    /** The tone is good, warn, bad or plain. */
    static DomContent badge(String tone, String words) {
        return span(words).withClass("badge " + tone);
    }

    static DomContent exit(Fact.Exit exit) {
        return badge(exit == Fact.Exit.CLEAN ? "good" : "bad", Shown.words(Text.lower(exit.name())));
    }

    static DomContent banner(String tone, String headline, String more) {
        return p(strong(headline), text(" " + more)).withClass("banner " + tone).attr("role", "status");
    }

    /** What is missing, and what to do about it. */
    static DomContent empty(String headline, String advice) {
        return box("empty", h2(headline), prose(advice));
    }

    /** A paragraph in which words between backticks are set as code. */
    static PTag prose(String sentences) {
        var words = p();
        var stretches = sentences.split("`", -1);
        for (int i = 0; i < stretches.length; i++) {
            words.with(i % 2 == 0 ? text(stretches[i]) : code(stretches[i]));
        }
        return words;
    }

    /** Links of which one is the current choice. */
    static DomContent choices(
            String label, String current, List<Map.Entry<String, String>> options, Function<String, String> address) {
        return nav(each(
                        options,
                        option -> a(option.getValue())
                                .withHref(address.apply(option.getKey()))
                                .condAttr(option.getKey().equals(current), "aria-current", "true")))
                .withClass("choices")
                .attr("aria-label", label);
    }
}
