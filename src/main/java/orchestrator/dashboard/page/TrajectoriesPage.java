package orchestrator.dashboard.page;

import static j2html.TagCreator.a;
import static j2html.TagCreator.b;
import static j2html.TagCreator.div;
import static j2html.TagCreator.dl;
import static j2html.TagCreator.each;
import static j2html.TagCreator.li;
import static j2html.TagCreator.ol;
import static j2html.TagCreator.p;
import static j2html.TagCreator.span;
import static j2html.TagCreator.text;

import j2html.tags.DomContent;
import java.util.List;
import java.util.Optional;
import orchestrator.dashboard.data.Facet;
import orchestrator.dashboard.data.Fact;
import orchestrator.dashboard.data.Facts;
import orchestrator.dashboard.data.RunTally;
import orchestrator.dashboard.data.Search;
import orchestrator.dashboard.data.TrajectoryFile;

/** Finds runs among the trajectories. */
public final class TrajectoriesPage {
    private static final String USUAL_RANGE = "all";
    private static final Facet[] FACETS = {Facet.REPO, Facet.STAGE, Facet.ROLE, Facet.BACKEND, Facet.MODEL};

    private TrajectoriesPage() {}

    public static PageReply of(Visit visit) {
        var content = visit.sources()
                .trajectories()
                .map(file -> file.read(facts -> content(visit, file, facts)))
                .orElseGet(TrajectoriesPage::switchedOff);
        return PageFrame.page(visit, "Trajectories", content);
    }

    static DomContent switchedOff() {
        return Parts.empty(
                "Trajectories are not being kept",
                "Set `TRAJECTORY_LOG_PATH` to a file and restart the daemon and the dashboard. Each run's prompt, steps and answer then show here.");
    }

    private static DomContent content(Visit visit, TrajectoryFile file, Facts facts) {
        if (facts.all().isEmpty()) {
            return Parts.empty(
                    "No trajectories yet", "The daemon adds one to " + file.source() + " when an agent's run ends.");
        }
        return each(
                PageFrame.heading(
                        "Trajectories",
                        text("What each agent was asked, did and answered."),
                        FilterForm.ranges(visit, USUAL_RANGE)),
                new FilterForm(visit)
                        .search()
                        .facets(facts, FACETS)
                        .dates()
                        .issue()
                        .toggle("failed", "Failed only")
                        .toggle("real", "Hide fixtures")
                        .above(() -> each(PageFrame.caveats(facts), results(visit, file, facts))));
    }

    private static DomContent results(Visit visit, TrajectoryFile file, Facts facts) {
        var address = visit.address();
        boolean failedOnly = !address.text("failed").isEmpty();
        boolean realOnly = !address.text("real").isEmpty();
        var search = new Search(address.text("q"));
        var found = file.find(
                visit.filters().selection(facts, USUAL_RANGE, FACETS),
                run -> !(failedOnly && run.fact().traits().exit() == Fact.Exit.CLEAN) && !(realOnly && run.fixture()),
                search);
        if (found.isEmpty()) {
            return Parts.empty("No run matches", "Try other words or a longer period, or clear the filters.");
        }
        var pager = new Pager<>(visit, found);
        var marks = new Marks(search);
        var rows = each(
                pager.shown(),
                run -> row(
                        visit,
                        run,
                        search.blank()
                                ? Optional.empty()
                                : search.quote(file.records(List.of(run.fact())).get(0)),
                        marks));
        return each(
                stats(found),
                ol(rows).withClass("card runs").attr("aria-label", "Runs, newest first"),
                pager.html("Newer", "Older"));
    }

    private static DomContent stats(List<TrajectoryFile.Entry> found) {
        var runs = found.stream().map(TrajectoryFile.Entry::fact).toList();
        return dl(
                        Parts.stat("Runs", Shown.count(runs.size())),
                        Parts.stat("Issues", Shown.count((double)
                                runs.stream().map(Fact::issue).distinct().count())),
                        Parts.stat("Repositories", Shown.count((double) runs.stream()
                                .map(run -> run.issue().repo())
                                .distinct()
                                .count())),
                        Parts.stat(
                                "Tool calls",
                                Shown.count(found.stream()
                                        .mapToDouble(TrajectoryFile.Entry::toolCalls)
                                        .sum())),
                        Parts.stat("Cost", Shown.dollars(RunTally.of(runs).knownUsd())))
                .withClass("stats card");
    }

    private static DomContent row(Visit visit, TrajectoryFile.Entry run, Optional<Search.Quote> quote, Marks marks) {
        var fact = run.fact();
        var traits = fact.traits();
        return li(
                div(
                        Parts.box(
                                "gist",
                                a(run.gist().isEmpty() ? "No answer" : run.gist())
                                        .withHref(visit.page("/run").with("id", Long.toHexString(run.id()))
                                                + (quote.isPresent() ? "#match" : "")),
                                Parts.when(traits.exit() != Fact.Exit.CLEAN, () -> Parts.exit(traits.exit())),
                                Parts.when(run.fixture(), () -> Parts.badge("plain", "fixture"))),
                        each(quote
                                .<DomContent>map(match -> p(b(match.where() + ": "), marks.in(match.text()))
                                        .withClass("quote"))
                                .stream()),
                        Parts.box(
                                "summary",
                                visit.issueLink(
                                        fact.issue().repo(), fact.issue().number()),
                                Parts.stage(traits.stage()),
                                span(traits.role() + " · " + traits.backend()))),
                Parts.box(
                        "summary",
                        span(Shown.count(run.toolCalls(), "tool call")),
                        b(Shown.dollars(fact.spend().usd())),
                        visit.time(fact.at())));
    }
}
