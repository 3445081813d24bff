package orchestrator.dashboard.page;

import static j2html.TagCreator.a;
import static j2html.TagCreator.each;
import static j2html.TagCreator.text;

import j2html.tags.DomContent;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import orchestrator.dashboard.data.DayRange;
import orchestrator.dashboard.data.Fact;
import orchestrator.dashboard.data.FlowFigures;
import orchestrator.dashboard.data.RunTally;
import orchestrator.dashboard.data.SpendFigures;

/** The charts of the analytics page. */
record AnalyticsCharts(Visit visit, DayRange period, SpendFigures spend, FlowFigures flow) {
    private static final int MAX_BARS = 8;
    private static final List<Map.Entry<String, String>> TOKEN_VIEWS =
            List.of(Map.entry("type", "By type"), Map.entry("cache", "With cache"), Map.entry("backend", "By backend"));

    DomContent leading() {
        var days = spend.slots;
        var per = period.daysPerSlot() == 1 ? " per day" : " per " + period.daysPerSlot() + " days";
        var sources = List.of(
                Charts.Series.of("Reported by the CLI", "c1", days, day -> day.reportedUsd),
                Charts.Series.of("Estimated from tokens", "c2", days, day -> day.estimatedUsd));
        var endings = List.of(
                Charts.Series.of("Merged", "c3", flow.merged),
                Charts.Series.of("Done otherwise", "c2", flow.doneOtherwise),
                Charts.Series.of("Rejected", "c5", flow.rejected));
        return each(
                Parts.card(
                        6,
                        "Spend" + per,
                        "",
                        Charts.columns(period, sources, Shown::dollars, Charts::dollarsOnAxis, Optional.empty())),
                tokens("Tokens" + per, days),
                Parts.card(
                        4,
                        "Cost by stage",
                        "",
                        cost(spend.by(run -> run.traits().stage()), Parts::stage)),
                Parts.card(4, "Time in stage", "", timeInStage()),
                Parts.card(4, "Why issues were parked", "", parks()),
                Parts.card(
                        6,
                        "Issues ended" + per,
                        "",
                        Charts.columns(
                                period,
                                endings,
                                Shown::count,
                                count -> count % 1 == 0 ? Shown.brief(count) : "",
                                Optional.empty())),
                Parts.card(
                        6,
                        "When agents work",
                        "Input and output tokens, " + visit.zone() + " time",
                        Charts.heatmap(spend.byHour())),
                Parts.card(
                        6,
                        "Cost by review round",
                        "",
                        cost(
                                spend.byRound(),
                                key -> text("Round " + key.round() + (key.round() == SpendFigures.LAST_ROUND ? "+" : "")
                                        + " · " + key.role()))));
    }

    DomContent repositories() {
        return Parts.card(
                6,
                "Cost by repository",
                "",
                cost(
                        spend.by(run -> run.issue().repo()),
                        repo -> a(repo).withHref(
                                        visit.address().with("repo", repo).toString())));
    }

    /** Cached tokens outnumber the rest many times, so they show only on request. */
    private DomContent tokens(String title, List<RunTally> days) {
        var asked = visit.address().text("tokens");
        var view = TOKEN_VIEWS.stream()
                .map(Map.Entry::getKey)
                .filter(asked::equals)
                .findFirst()
                .orElse("type");
        var series = new ArrayList<Charts.Series>();
        if (view.equals("backend")) {
            for (var backend : spend.by(run -> run.traits().backend()).stream()
                    .map(Map.Entry::getKey)
                    .sorted()
                    .limit(MAX_BARS)
                    .toList()) {
                var own = spend.overTime(run -> run.traits().backend().equals(backend));
                series.add(Charts.Series.of(Shown.words(backend), "c" + (1 + series.size() % 5), own, day ->
                        (double) (day.input + day.output)));
            }
        } else {
            series.add(Charts.Series.of("Input", "c1", days, day -> (double) day.input));
            series.add(Charts.Series.of("Output", "c3", days, day -> (double) day.output));
        }
        if (view.equals("cache")) {
            series.add(Charts.Series.of("Cache write", "c5", days, day -> (double) day.cacheWrite));
            series.add(Charts.Series.of("Cache read", "c2", days, day -> (double) day.cacheRead));
        }
        return Parts.card(
                6,
                title,
                "",
                Parts.choices(
                        "Tokens shown",
                        view,
                        TOKEN_VIEWS,
                        choice -> visit.address().with("tokens", choice).toString()),
                Charts.columns(
                        period,
                        series,
                        Shown::brief,
                        Shown::brief,
                        Optional.of(Charts.Series.of("Spend", "stroke", days, RunTally::usd))));
    }

    private static <K> DomContent cost(List<Map.Entry<K, RunTally>> groups, Function<K, DomContent> label) {
        var costly = groups.stream().filter(group -> group.getValue().usd() > 0).toList();
        var tallies = costly.stream().map(Map.Entry::getValue).toList();
        return Charts.bars(
                costly.stream().map(group -> label.apply(group.getKey())).toList(),
                List.of(
                        Charts.Series.of("Fresh tokens' share", "c1", tallies, tally -> tally.usd() - tally.cacheUsd),
                        Charts.Series.of("Cached tokens' share", "c2", tallies, tally -> tally.cacheUsd)),
                row -> Shown.dollars(tallies.get(row).usd()));
    }

    private DomContent timeInStage() {
        var stages = flow.timeInStage.entrySet().stream()
                .sorted(Map.Entry.<String, FlowFigures.Spread>comparingByValue(
                                Comparator.comparingDouble(spread -> -spread.percentile(50)))
                        .thenComparing(Map.Entry::getKey))
                .toList();
        return new DataTable<>(stages)
                .column("Stage", stage -> Parts.stage(stage.getKey()))
                .number("Median", stage -> stage.getValue().percentile(50), Shown::duration)
                .number("9 in 10", stage -> stage.getValue().percentile(90), Shown::duration)
                .html("Time in stage");
    }

    private DomContent parks() {
        var reasons = spend.happenings.entrySet().stream()
                .filter(kind -> kind.getKey().event().equals(Fact.PARK))
                .sorted(Map.Entry.<SpendFigures.Happening, Long>comparingByValue()
                        .reversed()
                        .thenComparing(kind -> kind.getKey().detail()))
                .limit(MAX_BARS)
                .toList();
        return Charts.bars(
                reasons.stream()
                        .<DomContent>map(kind -> text(Shown.words(kind.getKey().detail())))
                        .toList(),
                List.of(Charts.Series.of(
                        "Parks", "c4", reasons, kind -> kind.getValue().doubleValue())),
                row -> Shown.count(reasons.get(row).getValue().doubleValue()));
    }
}
