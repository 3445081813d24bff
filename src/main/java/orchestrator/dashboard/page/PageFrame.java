package orchestrator.dashboard.page;

import static j2html.TagCreator.a;
import static j2html.TagCreator.body;
import static j2html.TagCreator.div;
import static j2html.TagCreator.document;
import static j2html.TagCreator.each;
import static j2html.TagCreator.h1;
import static j2html.TagCreator.head;
import static j2html.TagCreator.header;
import static j2html.TagCreator.html;
import static j2html.TagCreator.img;
import static j2html.TagCreator.link;
import static j2html.TagCreator.main;
import static j2html.TagCreator.meta;
import static j2html.TagCreator.nav;
import static j2html.TagCreator.p;
import static j2html.TagCreator.script;
import static j2html.TagCreator.span;
import static j2html.TagCreator.strong;
import static j2html.TagCreator.text;
import static j2html.TagCreator.title;

import j2html.tags.DomContent;
import java.util.List;
import java.util.Map;
import orchestrator.analytics.Warning;
import orchestrator.dashboard.data.Facts;

/** What surrounds every page. */
public final class PageFrame {
    private static final List<Map.Entry<String, String>> PLACES = List.of(
            Map.entry("/", "Board"),
            Map.entry("/analytics", "Analytics"),
            Map.entry("/issues", "Issues"),
            Map.entry("/trajectories", "Trajectories"));

    private static final int MAX_WARNINGS = 8;

    private PageFrame() {}

    public static PageReply problem(Visit visit, int status, String headline, String advice) {
        return new PageReply(
                status,
                "text/html",
                page(visit, headline, Parts.empty(headline, advice)).body());
    }

    static PageReply page(Visit visit, String name, DomContent... content) {
        var places = each(
                PLACES,
                place -> a(place.getValue())
                        .withHref(visit.page(place.getKey()).toString())
                        .condAttr(place.getKey().equals(visit.address().path()), "aria-current", "page"));
        var head = head(
                meta().withCharset("utf-8"),
                meta().withName("viewport").withContent("width=device-width, initial-scale=1"),
                title(name + " · orchestrator"),
                link().withRel("icon").withHref("/icon.svg"),
                link().withRel("stylesheet").withHref("/dashboard.css"),
                script().withSrc("/dashboard.js"));
        var body = body(
                a("Skip to the content").withHref("#content").withClass("skip"),
                header(div(
                                a(img().withSrc("/icon.svg").withAlt(""), span("orchestrator"))
                                        .withHref(visit.page("/").toString())
                                        .withClass("brand")
                                        .attr("aria-label", "orchestrator"),
                                nav(places).attr("aria-label", "Pages"),
                                span("Times in " + visit.zone()).withClass("zone")))
                        .withClass("top"),
                main(content).withId("content"));
        return new PageReply(
                visit.filters().mistakes().isEmpty() ? 200 : 400,
                "text/html",
                document(html(head, body).withLang("en").attr("data-zone", visit.zone())));
    }

    static DomContent heading(String name, DomContent summary, DomContent... beside) {
        return Parts.box("heading", div(h1(name), Parts.box("summary", summary)))
                .with(beside);
    }

    /** What the viewer must know about the records before trusting a figure. */
    static DomContent caveats(Facts facts) {
        return each(Parts.when(facts.hasSamples(), PageFrame::sampleNotice), gaps(facts));
    }

    static DomContent gaps(Facts facts) {
        return each(
                Parts.when(
                        facts.skipped() > 0,
                        () -> Parts.banner(
                                "warn",
                                Shown.count(facts.skipped(), "line") + " could not be read.",
                                "Runs and cost may be missing from what is shown.")),
                Parts.when(
                        facts.forgotten() > 0,
                        () -> Parts.banner(
                                "warn",
                                "The earliest " + Shown.count(facts.forgotten(), "record") + " did not fit in memory.",
                                "Give the dashboard a larger heap (-Xmx) to see them.")));
    }

    /** A part of the page that our script keeps up to date, with what it shows when it cannot. */
    static DomContent live(DomContent... content) {
        return each(
                div(Parts.banner("bad", "The dashboard does not answer.", "This is how things last stood."))
                        .withId("offline")
                        .attr("hidden"),
                div(content).withId("live"));
    }

    static DomContent warnings(Visit visit, List<Warning> warnings) {
        return each(
                each(warnings.stream()
                        .limit(MAX_WARNINGS)
                        .map(warning -> Parts.banner(
                                "bad",
                                warning.headline(),
                                warning.cause()
                                        + (warning.kind() == Warning.Kind.DISK_FULL
                                                ? ""
                                                : " (for " + visit.since(warning.since()) + ")")))),
                Parts.when(
                        warnings.size() > MAX_WARNINGS,
                        () -> Parts.banner(
                                "bad",
                                Shown.count(warnings.size() - MAX_WARNINGS, "more warning") + ".",
                                "./run.sh status lists them all.")));
    }

    static DomContent lostRuns(long count, DomContent more) {
        return Parts.when(
                count > 0,
                () -> p(
                                strong("The end of " + Shown.count(count, "run") + " was not recorded."),
                                text(" The daemon was stopped or a line was damaged, so the real cost is higher. "),
                                more)
                        .withClass("banner warn"));
    }

    static DomContent sampleNotice() {
        return Parts.banner("plain", "Sample data.", "The history of the repositories under sample/ is made up.");
    }
}
