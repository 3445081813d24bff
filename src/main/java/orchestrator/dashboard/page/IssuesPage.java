package orchestrator.dashboard.page;

import static j2html.TagCreator.dl;
import static j2html.TagCreator.each;
import static j2html.TagCreator.span;
import static j2html.TagCreator.text;

import j2html.tags.DomContent;
import java.util.stream.Stream;
import orchestrator.dashboard.data.Facet;
import orchestrator.dashboard.data.Facts;
import orchestrator.dashboard.data.IssueList;

/** The issues behind a figure. */
public record IssuesPage(Visit visit) {
    public static PageReply of(Visit visit) {
        var page = new IssuesPage(visit);
        return PageFrame.page(
                visit,
                "Issues",
                visit.sources()
                        .analytics()
                        .map(store -> store.read(page::content))
                        .orElseGet(AnalyticsPage::switchedOff));
    }

    private DomContent content(Facts facts) {
        var figure = Stream.of(IssueList.Figure.values())
                .filter(known -> known.parameter().equals(visit.address().text("with")))
                .findFirst()
                .orElse(IssueList.Figure.ALL);
        var reason = visit.address().text("reason");
        var summary = each(
                span("Those " + figure.words() + (reason.isEmpty() ? "" : " for “" + Shown.words(reason) + "”")
                        + (figure == IssueList.Figure.OPEN ? "" : " in the period")),
                Parts.when(figure != IssueList.Figure.ALL, () -> Parts.link("Show all", visit.page("/issues"))));
        return each(
                PageFrame.heading("Issues", summary, FilterForm.ranges(visit, Filters.USUAL_RANGE)),
                new FilterForm(visit)
                        .facets(facts, Facet.values())
                        .dates()
                        .issue()
                        .above(() -> each(
                                PageFrame.caveats(facts),
                                list(
                                        new IssueList(
                                                visit.filters().selection(facts, Filters.USUAL_RANGE, Facet.values()),
                                                visit.sources().present(),
                                                figure,
                                                reason),
                                        facts))));
    }

    private DomContent list(IssueList list, Facts facts) {
        var rows = list.rows(facts);
        if (rows.isEmpty()) {
            return Parts.empty("No such issue", "Choose a longer period, or clear the filters.");
        }
        var present = list.present();
        var pager = new Pager<>(visit, rows);
        var table = new DataTable<>(pager.shown())
                .column(
                        "Issue",
                        row -> visit.issueLink(row.issue().repo(), row.issue().number()))
                .column(
                        "Stage now",
                        row -> present.stay(row.issue())
                                .map(stay -> Parts.stage(stay.stage()))
                                .orElse(text("not in progress")))
                .number(
                        "For",
                        row -> present.stay(row.issue())
                                .map(stay -> (double) stay.seconds())
                                .orElse(Double.NaN),
                        Shown::duration);
        if (list.figure() == IssueList.Figure.STAYS) {
            table.number("Stayed", row -> (double) row.seconds(), Shown::duration);
        }
        table.number("Runs", row -> (double) row.runs().runs, Shown::count)
                .number("Failures", row -> (double) row.runs().failures, Shown::count)
                .number("Parks", row -> (double) row.parks(), Shown::count)
                .number("Cost", row -> row.runs().knownUsd(), Shown::dollars)
                .time("Last record", visit, row -> row.issue().lastAt());
        return each(
                dl(
                                Parts.stat("Issues", Shown.count(rows.size())),
                                Parts.stat(
                                        "Runs",
                                        Shown.count(rows.stream()
                                                .mapToDouble(row -> (double) row.runs().runs)
                                                .sum())),
                                Parts.stat(
                                        "Parks",
                                        Shown.count(rows.stream()
                                                .mapToDouble(row -> (double) row.parks())
                                                .sum())),
                                Parts.stat(
                                        "Known cost",
                                        Shown.dollars(rows.stream()
                                                .mapToDouble(row -> row.runs().usd())
                                                .sum())))
                        .withClass("stats card"),
                Parts.box("card whole", table.html("Issues")),
                pager.html("Previous", "Next"));
    }
}
