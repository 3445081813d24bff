package orchestrator.dashboard.page;

import static j2html.TagCreator.dl;
import static j2html.TagCreator.each;
import static j2html.TagCreator.p;
import static j2html.TagCreator.span;
import static j2html.TagCreator.text;

import j2html.tags.DomContent;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;
import orchestrator.dashboard.data.DatabaseRecords;
import orchestrator.dashboard.data.Facet;
import orchestrator.dashboard.data.Fact;
import orchestrator.dashboard.data.Facts;
import orchestrator.dashboard.data.FlowFigures;
import orchestrator.dashboard.data.IssueList;
import orchestrator.dashboard.data.Present;
import orchestrator.dashboard.data.RecordStore;
import orchestrator.dashboard.data.RunTally;
import orchestrator.dashboard.data.Selection;
import orchestrator.dashboard.data.SkillFigures;
import orchestrator.dashboard.data.SpendFigures;

/** What the agents cost and what came of it, over a period. */
public final class AnalyticsPage {

    private static final double WORRYING_SHARE = 0.1;

    /** A running daemon writes a record at every tick. */
    private static final Duration STALE_AFTER = Duration.ofHours(1);

    private final Visit visit;
    private final RecordStore store;
    private final Facts facts;
    private final Selection selection;
    private final Present present;
    private final SpendFigures spend;
    private final FlowFigures flow;

    private AnalyticsPage(Visit visit, RecordStore store, Facts facts) {
        this.visit = visit;
        this.store = store;
        this.facts = facts;
        selection = visit.filters().selection(facts, Filters.USUAL_RANGE, Facet.values());
        present = visit.sources().present();
        spend = new SpendFigures(facts, selection, visit.now());
        flow = new FlowFigures(facts.issues(), selection, present);
    }

    public static PageReply of(Visit visit) {
        var content = visit.sources()
                .analytics()
                .map(store ->
                        store.read(facts -> facts.all().isEmpty() ? noRecords(store) : content(visit, store, facts)))
                .orElseGet(AnalyticsPage::switchedOff);
        return PageFrame.page(visit, "Analytics", content);
    }

    static DomContent switchedOff() {
        return Parts.empty(
                "Analytics is switched off",
                "Unset `ANALYTICS_LOG_PATH` so that the daemon keeps records, or set `ANALYTICS_DB_URL` to read a database.");
    }

    private static DomContent noRecords(RecordStore store) {
        return Parts.empty(
                "No records yet",
                "There are none in " + store.source() + ". "
                        + (store instanceof DatabaseRecords
                                ? "Run `./run.sh analytics sync` on each host."
                                : "Start the daemon with `./run.sh`, and they appear with its first tick."));
    }

    private static DomContent content(Visit visit, RecordStore store, Facts facts) {
        var page = visit.filters().mistakes().isEmpty()
                ? Optional.of(new AnalyticsPage(visit, store, facts))
                : Optional.<AnalyticsPage>empty();
        return each(
                PageFrame.heading(
                        "Analytics",
                        text(page.map(AnalyticsPage::summary).orElse("")),
                        FilterForm.ranges(visit, Filters.USUAL_RANGE)),
                new FilterForm(visit)
                        .facets(facts, Facet.values())
                        .dates()
                        .issue()
                        .above(() -> page.orElseThrow().figures()));
    }

    private String summary() {
        var period = selection.period();
        return "%s to %s %d · %s · %s"
                .formatted(
                        Visit.day(period.first())
                                + (period.first().getYear() == period.last().getYear()
                                        ? ""
                                        : " " + period.first().getYear()),
                        Visit.day(period.last()),
                        period.last().getYear(),
                        Shown.count(spend.issues, "issue"),
                        Shown.count(spend.records, "record"));
    }

    private DomContent figures() {
        return each(
                PageFrame.warnings(visit, present.overview().warnings()),
                PageFrame.lostRuns(flow.lostRuns, Parts.link("See the issues", visit.issues(IssueList.Figure.LOST))),
                PageFrame.caveats(facts),
                warnings(),
                spend.records == 0
                        ? each(
                                Parts.empty(
                                        "Nothing in this selection", "Choose a longer period, or clear the filters."),
                                Parts.when(
                                        !flow.open.isEmpty(),
                                        () -> Parts.box("grid", new StageCards(visit, flow).html())))
                        : each(tiles(), stats(), cards()),
                p(
                                text(Shown.count(facts.all().size(), "record") + " from "),
                                visit.time(facts.oldest().orElseThrow().getEpochSecond()),
                                text(" to "),
                                visit.time(facts.newest().orElseThrow().getEpochSecond()),
                                text(" in " + store.source()))
                        .withClass("note foot"));
    }

    private DomContent cards() {
        var charts = new AnalyticsCharts(visit, selection.period(), spend, flow);
        var tables = new AnalyticsTables(visit, spend, new SkillFigures(facts, selection, spend.runs));
        return Parts.box("grid", charts.leading(), tables.issues(), charts.repositories(), tables.rest());
    }

    private DomContent warnings() {
        var total = spend.total;
        var newest = facts.newest().orElseThrow();
        double unpriced = (double) total.unpricedRuns / total.runs;
        return each(
                Parts.when(
                        newest.plus(STALE_AFTER).isBefore(visit.now()),
                        () -> Parts.banner(
                                "warn",
                                "The data is stale: the newest record is " + visit.since(newest) + " old.",
                                store instanceof DatabaseRecords
                                        ? "Check that the daemon and analytics sync are running."
                                        : "Check that the daemon is running.")),
                Parts.when(
                        total.failureRate() >= WORRYING_SHARE,
                        () -> Parts.banner(
                                "bad",
                                Shown.percent(total.failureRate()) + " of runs failed.",
                                "The figure “Failures” leads to their issues.")),
                Parts.when(
                        unpriced >= WORRYING_SHARE,
                        () -> Parts.banner(
                                "warn",
                                Shown.percent(unpriced) + " of runs have no price,",
                                "so the real spend is higher. Add their models to PRICES_FILE.")));
    }

    private DomContent tiles() {
        var total = spend.total;
        var days = spend.slots;
        var rework = spend.overTime(SpendFigures::rework);
        return Parts.box(
                "tiles",
                Parts.tile(
                        "Spend",
                        Shown.dollars(total.knownUsd()),
                        Shown.basis(total),
                        change(total.usd(), spend.before.usd()),
                        Charts.sparkline(days.stream().map(RunTally::usd).toList())),
                Parts.tile(
                        "Tokens",
                        Shown.brief((double) total.tokens()),
                        Shown.percent(total.cacheHit()) + " of input came from the cache",
                        change((double) total.tokens(), (double) spend.before.tokens()),
                        Charts.sparkline(
                                days.stream().map(day -> (double) day.tokens()).toList())),
                Parts.tile(
                        "Merged issues",
                        Shown.count(flow.leadTime.count()),
                        flow.leadTime.count() == 0
                                ? "None in this selection"
                                : Shown.dollars(flow.usdPerMerged()) + " each, over their whole life",
                        Parts.box("change", Parts.link("List", visit.issues(IssueList.Figure.MERGED))),
                        Charts.sparkline(Arrays.stream(flow.merged)
                                .asDoubleStream()
                                .boxed()
                                .toList())),
                Parts.tile(
                        "Lead time",
                        Shown.duration(flow.leadTime.percentile(50)),
                        "Median, from pickup to merge",
                        Parts.box(
                                "aside", Parts.note("9 in 10 within " + Shown.duration(flow.leadTime.percentile(90))))),
                Parts.tile(
                        "Rework",
                        Shown.percent(rework.stream().mapToDouble(RunTally::usd).sum() / total.usd()),
                        "of spend was on work sent back",
                        Charts.sparkline(rework.stream().map(RunTally::usd).toList())));
    }

    private DomContent change(double now, double before) {
        return Parts.when(
                before > 0 && Math.abs(now / before - 1) >= 0.005,
                () -> span((now >= before ? "▲ " : "▼ ") + Shown.percent(Math.abs(now / before - 1)))
                        .withClass("change")
                        .withTitle("Against the "
                                + Shown.count(selection.period().days(), "day") + " before, up to the same time"));
    }

    private DomContent stats() {
        var total = spend.total;
        return dl(
                        Parts.stat("Runs", Shown.count((double) total.runs), visit.issues(IssueList.Figure.RUNS)),
                        Parts.stat("Clean exits", Shown.percent(1 - total.failureRate())),
                        Parts.stat(
                                "Failures",
                                Shown.count((double) total.failures),
                                visit.issues(IssueList.Figure.FAILURES)),
                        Parts.stat(
                                "Timeouts",
                                Shown.count((double) total.timeouts),
                                visit.issues(IssueList.Figure.TIMEOUTS)),
                        Parts.stat(
                                "Parks",
                                Shown.count((double) spend.count(Fact.PARK)),
                                visit.issues(IssueList.Figure.PARKS)),
                        Parts.stat(
                                "Resolved",
                                Shown.count((double) flow.resolved()),
                                visit.issues(IssueList.Figure.RESOLVED)),
                        Parts.stat(
                                "Rejected",
                                Shown.count(
                                        (double) Arrays.stream(flow.rejected).sum()),
                                visit.issues(IssueList.Figure.REJECTED)),
                        Parts.stat("Cost per merged", Shown.dollars(flow.usdPerMerged())),
                        Parts.stat("Spend per resolved", Shown.dollars(total.knownUsd() / flow.resolved())))
                .withClass("stats card");
    }
}
