package orchestrator.dashboard.page;

import static j2html.TagCreator.each;
import static j2html.TagCreator.span;
import static j2html.TagCreator.text;

import j2html.tags.DomContent;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import orchestrator.dashboard.data.DayRange;
import orchestrator.dashboard.data.Facet;
import orchestrator.dashboard.data.Fact;
import orchestrator.dashboard.data.FlowFigures;
import orchestrator.dashboard.data.IssueList;
import orchestrator.dashboard.data.RunTally;
import orchestrator.dashboard.data.SpendFigures;

/** The charts of the analytics page. */
record AnalyticsCharts(Visit visit, DayRange period, SpendFigures spend, FlowFigures flow) {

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
                        6,
                        "Cost by stage",
                        "",
                        cost(
                                spend.byTrait(Fact.Traits::stage),
                                stage -> Parts.link(
                                        Parts.stage(stage), visit.issues(IssueList.Figure.RUNS, Facet.STAGE, stage)))),
                Parts.card(6, "Why issues were parked", "", parks()),
                new StageCards(visit, flow).html(),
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
                        "Developers and reviewers",
                        cost(
                                spend.byRound(),
                                key -> text("Round " + key.round() + (key.round() == SpendFigures.LAST_ROUND ? "+" : "")
                                        + " · " + key.role()))));
    }

    DomContent repositories() {
        var tallies = new LinkedHashMap<String, RunTally>();
        spend.by(run -> run.issue().repo()).forEach(repo -> tallies.put(repo.getKey(), repo.getValue()));
        spend.repositories.forEach(repo -> tallies.putIfAbsent(repo, new RunTally()));
        return Parts.card(
                6,
                "Cost by repository",
                "",
                cost(
                        List.copyOf(tallies.entrySet()),
                        repo -> Parts.link(
                                span(repo).withClass("repo").withTitle(repo),
                                visit.issues(IssueList.Figure.ALL, Facet.REPO, repo))));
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
            for (var backend : spend.byTrait(Fact.Traits::backend).stream()
                    .map(Map.Entry::getKey)
                    .sorted()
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

        var tallies = groups.stream().map(Map.Entry::getValue).toList();
        return Charts.bars(
                groups.stream().map(group -> label.apply(group.getKey())).toList(),
                List.of(
                        Charts.Series.of("Fresh tokens' share", "c1", tallies, tally -> tally.usd() - tally.cacheUsd),
                        Charts.Series.of("Cached tokens' share", "c2", tallies, tally -> tally.cacheUsd)),
                row -> Double.isNaN(tallies.get(row).knownUsd())
                        ? "no price"
                        : Shown.dollars(tallies.get(row).usd()));
    }

    private DomContent parks() {
        var reasons = spend.happenings.entrySet().stream()
                .filter(kind -> kind.getKey().event().equals(Fact.PARK))
                .sorted(Map.Entry.<SpendFigures.Happening, Long>comparingByValue()
                        .reversed()
                        .thenComparing(kind -> kind.getKey().detail()))
                .toList();
        return Charts.bars(
                reasons.stream()
                        .<DomContent>map(kind -> Parts.link(
                                Shown.words(kind.getKey().detail()),
                                visit.issues(IssueList.Figure.PARKS)
                                        .with(
                                                "reason",
                                                Facet.named(kind.getKey().detail()))))
                        .toList(),
                List.of(Charts.Series.of(
                        "Parks", "c4", reasons, kind -> kind.getValue().doubleValue())),
                row -> Shown.count(reasons.get(row).getValue().doubleValue()));
    }
}
