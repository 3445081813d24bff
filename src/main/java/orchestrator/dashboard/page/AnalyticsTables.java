package orchestrator.dashboard.page;

import static j2html.TagCreator.each;
import static j2html.TagCreator.text;

import j2html.tags.DomContent;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import orchestrator.dashboard.data.Facet;
import orchestrator.dashboard.data.Fact;
import orchestrator.dashboard.data.IssueList;
import orchestrator.dashboard.data.SkillFigures;
import orchestrator.dashboard.data.SpendFigures;
import orchestrator.text.Lists;

/** The tables of the analytics page. */
record AnalyticsTables(Visit visit, SpendFigures spend, SkillFigures skills) {
    private static final int TOP_ISSUES = 8;
    private static final int LATEST_RUNS = 100;
    private static final Set<String> SHOWN_ELSEWHERE =
            Set.of(Fact.RUN, Fact.STAGE_ENTER, Fact.PARK, Fact.SKILL_CATALOG);

    DomContent rest() {
        var latest = new ArrayList<>(Lists.last(spend.runs, LATEST_RUNS));
        Collections.reverse(latest);
        var runs = new DataTable<>(latest)
                .time("Ended", visit, Fact::at)
                .column(
                        "Issue",
                        run -> visit.issueLink(run.issue().repo(), run.issue().number()));
        return each(
                Parts.card(6, "Budgets, size gate and cleanup", "", happenings()),
                Parts.card(12, "Backends", "", rates(Facet.BACKEND, Fact.Traits::backend), coverage()),
                Parts.card(12, "Models", "By the first model of each run", rates(Facet.MODEL, Fact.Traits::model)),
                skillCards(),
                Parts.card(
                        12,
                        "Latest runs",
                        spend.runs.size() > LATEST_RUNS ? LATEST_RUNS + " of " + Shown.count(spend.runs.size()) : "",
                        runColumns(visit, runs).html("Latest runs")));
    }

    /** What every list of runs says of each. */
    static DataTable<Fact> runColumns(Visit visit, DataTable<Fact> table) {
        table.column("Stage", run -> Parts.stage(run.traits().stage()))
                .words(
                        "Agent",
                        run -> run.traits().role()
                                + (run.traits().backend().isEmpty()
                                        ? ""
                                        : " · " + run.traits().backend()))
                .words("Model", run -> run.traits().model())
                .number("Round", run -> run.traits().round(), Shown::count)
                .number("Took", run -> run.is(Fact.Kind.RUN) ? run.spend().seconds() : Double.NaN, Shown::duration)
                .number("Tokens", run -> (double) run.spend().tokens(), Shown::brief)
                .number("Cost", run -> run.spend().usd(), Shown::dollars)
                .words("Basis", run -> run.traits().costSource())
                .column("Exit", run -> exit(visit, run));
        return visit.sources().trajectories().isEmpty()
                ? table
                : table.column(
                        "Trajectory",
                        run -> Parts.when(
                                run.is(Fact.Kind.RUN), () -> Parts.link("Open", RunPage.address(visit, run))));
    }

    private static DomContent exit(Visit visit, Fact run) {
        if (!run.is(Fact.Kind.RUN)) {
            return Parts.badge("warn", "end not recorded");
        }
        var badge = Parts.exit(run.traits().exit());
        return run.traits().exit() == Fact.Exit.CLEAN ? badge : Parts.link(badge, RunPage.address(visit, run));
    }

    DomContent issues() {
        var issues = new DataTable<>(
                        spend.by(Fact::issue).stream().limit(TOP_ISSUES).toList())
                .column(
                        "Issue",
                        issue -> visit.issueLink(
                                issue.getKey().repo(), issue.getKey().number()))
                .number("Cost", issue -> issue.getValue().knownUsd(), Shown::dollars)
                .number("Runs", issue -> (double) issue.getValue().runs, Shown::count)
                .number("Review rounds", issue -> issue.getValue().rounds, Shown::count)
                .number("Retries", issue -> issue.getValue().retries, Shown::count)
                .number("Failures", issue -> (double) issue.getValue().failures, Shown::count);
        return Parts.card(
                6,
                "Costliest issues",
                "",
                issues.html("Costliest issues"),
                Parts.box("under", Parts.link("All issues with runs", visit.issues(IssueList.Figure.RUNS))));
    }

    private DomContent happenings() {
        var kinds = spend.happenings.entrySet().stream()
                .filter(kind -> !SHOWN_ELSEWHERE.contains(kind.getKey().event()))
                .sorted(Map.Entry.comparingByKey(Comparator.comparing(SpendFigures.Happening::event)
                        .thenComparing(SpendFigures.Happening::detail)))
                .toList();
        return new DataTable<>(kinds)
                .words("Event", kind -> Shown.event(kind.getKey().event()))
                .words("Detail", kind -> kind.getKey().detail().replace('_', ' '))
                .number("Count", kind -> kind.getValue().doubleValue(), Shown::count)
                .html("Other events");
    }

    private DomContent rates(Facet facet, Function<Fact.Traits, String> key) {
        return new DataTable<>(spend.byTrait(key))
                .column(
                        facet.title(),
                        group -> Parts.link(
                                Facet.named(group.getKey()),
                                visit.issues(IssueList.Figure.RUNS, facet, group.getKey())))
                .number("Runs", group -> (double) group.getValue().runs, Shown::count)
                .number("Failed", group -> group.getValue().failureRate(), Shown::percent)
                .number("Mean time", group -> group.getValue().seconds / group.getValue().runs, Shown::duration)
                .number("Tokens", group -> (double) group.getValue().tokens(), Shown::brief)
                .number("Cache hit", group -> group.getValue().cacheHit(), Shown::percent)
                .number("Cost", group -> group.getValue().knownUsd(), Shown::dollars)
                .number("Per run", group -> group.getValue().usdPerRun(), Shown::dollars)
                .number("Per 1M tokens", group -> group.getValue().usdPerMillionTokens(), Shown::dollars)
                .html(facet.title() + "s");
    }

    private DomContent coverage() {
        var total = spend.total;
        long idle = total.runs - total.reportedRuns - total.estimatedRuns - total.unpricedRuns;
        var series = List.of(
                share("reported", "c1", total.reportedRuns),
                share("estimated", "c2", total.estimatedRuns),
                share("with no price", "c4", total.unpricedRuns),
                share("with no usage", "c0", idle));
        return Parts.when(
                total.runs > 0,
                () -> Charts.bars(List.of(text("How cost is known")), series, row -> Shown.count(total.runs, "run")));
    }

    private static Charts.Series share(String words, String colour, long runs) {
        return Charts.Series.of(Shown.count((double) runs) + " " + words, colour, new long[] {runs});
    }

    private DomContent skillCards() {
        if (skills.skills.values().stream().allMatch(skill -> skill.offered == 0)) {
            return Parts.card(
                    12,
                    "Skills",
                    "",
                    Parts.note(
                            "No run in this selection met a skill. Set TRACK_SKILL_TRIGGERS=on to see which are offered and which get loaded."));
        }
        var casts = new DataTable<>(skills.casts.entrySet())
                .words("Agent", cast -> cast.getKey().toString())
                .number("Runs", cast -> (double) cast.getValue().runs, Shown::count)
                .number("Loading", cast -> (double) cast.getValue().loading / cast.getValue().runs, Shown::percent);
        var matrix = new DataTable<>(skills.skills.entrySet())
                .words("Skill", Map.Entry::getKey)
                .words("Level", skill -> skill.getValue().level.isEmpty() ? Shown.NOTHING : skill.getValue().level)
                .number("Offered", skill -> (double) skill.getValue().offered, Shown::count)
                .number(
                        "Adoption",
                        skill -> (double) skill.getValue().loaded / skill.getValue().offered,
                        Shown::percent);
        skills.casts.forEach((cast, loads) -> {
            if (loads.loading > 0) {
                matrix.number(
                        cast.toString(),
                        skill -> loads.bySkill.getOrDefault(skill.getKey(), 0L).doubleValue(),
                        Shown::count);
            }
        });
        return each(
                Parts.card(4, "Skill use", "Runs that loaded any skill", casts.html("Skill use")),
                Parts.card(
                        8,
                        "Skills",
                        "Sessions offered each, the share that loaded it, and the runs that did",
                        matrix.html("Skills")));
    }
}
