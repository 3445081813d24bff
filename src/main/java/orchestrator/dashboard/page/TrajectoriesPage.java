package orchestrator.dashboard.page;

import static j2html.TagCreator.a;
import static j2html.TagCreator.b;
import static j2html.TagCreator.div;
import static j2html.TagCreator.dl;
import static j2html.TagCreator.each;
import static j2html.TagCreator.li;
import static j2html.TagCreator.nav;
import static j2html.TagCreator.ol;
import static j2html.TagCreator.span;
import static j2html.TagCreator.text;

import j2html.tags.DomContent;
import java.util.List;
import orchestrator.dashboard.data.Facet;
import orchestrator.dashboard.data.Fact;
import orchestrator.dashboard.data.Facts;
import orchestrator.dashboard.data.RunTally;
import orchestrator.dashboard.data.TrajectoryFile;

/** Finds runs among the trajectories. */
public final class TrajectoriesPage {
    private static final String USUAL_RANGE = "all";
    private static final int PAGE_SIZE = 200;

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
        var address = visit.address();
        boolean failedOnly = !address.text("failed").isEmpty();
        boolean realOnly = !address.text("real").isEmpty();
        var found = file.find(
                visit.selection(facts, USUAL_RANGE),
                run -> !(failedOnly && run.fact().traits().exit() == Fact.Exit.CLEAN) && !(realOnly && run.fixture()),
                address.text("q"));
        return each(
                PageFrame.heading(
                        "Trajectories",
                        text("What each agent was asked, did and answered."),
                        FilterForm.ranges(visit, USUAL_RANGE)),
                new FilterForm(visit)
                        .search()
                        .facets(facts, Facet.REPO, Facet.STAGE, Facet.ROLE, Facet.BACKEND, Facet.MODEL)
                        .dates()
                        .issue()
                        .toggle("failed", "Failed only")
                        .toggle("real", "Hide fixtures")
                        .html(),
                PageFrame.caveats(facts),
                found.isEmpty()
                        ? Parts.empty("No run matches", "Try other words or a longer period, or clear the filters.")
                        : each(stats(found), list(visit, found)));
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

    private static DomContent list(Visit visit, List<TrajectoryFile.Entry> found) {
        int pages = (found.size() - 1) / PAGE_SIZE + 1;
        int page = Math.max(
                1,
                Math.min(
                        pages,
                        visit.address()
                                .parsed("page", "a number", Integer::parseInt)
                                .orElse(1)));
        var shown = found.subList((page - 1) * PAGE_SIZE, Math.min(found.size(), page * PAGE_SIZE));
        return each(
                ol(each(shown, run -> row(visit, run))).withClass("card runs").attr("aria-label", "Runs, newest first"),
                nav(
                                Parts.when(
                                        page > 1,
                                        () -> a("Newer")
                                                .withHref(visit.address()
                                                        .with("page", page - 1)
                                                        .toString())),
                                span("Page " + page + " of " + pages),
                                Parts.when(
                                        page < pages,
                                        () -> a("Older")
                                                .withHref(visit.address()
                                                        .with("page", page + 1)
                                                        .toString())))
                        .withClass("pager")
                        .attr("aria-label", "More runs"));
    }

    private static DomContent row(Visit visit, TrajectoryFile.Entry run) {
        var fact = run.fact();
        var traits = fact.traits();
        return li(
                div(
                        Parts.box(
                                "gist",
                                a(run.gist().isEmpty() ? "No answer" : run.gist())
                                        .withHref(visit.page("/run")
                                                .with("id", Long.toHexString(run.id()))
                                                .toString()),
                                Parts.when(traits.exit() != Fact.Exit.CLEAN, () -> Parts.exit(traits.exit())),
                                Parts.when(run.fixture(), () -> Parts.badge("plain", "fixture"))),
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
