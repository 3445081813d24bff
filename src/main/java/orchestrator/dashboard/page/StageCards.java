package orchestrator.dashboard.page;

import static j2html.TagCreator.each;

import j2html.tags.DomContent;
import java.util.Comparator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import orchestrator.dashboard.data.Facet;
import orchestrator.dashboard.data.FlowFigures;
import orchestrator.dashboard.data.IssueList;

/** How long issues stay in each stage, and which are staying too long now. */
record StageCards(Visit visit, FlowFigures flow) {
    private static final int MAX_STUCK = 8;

    DomContent html() {
        return each(
                Parts.card(
                        6,
                        "Time in stage",
                        "Stays that ended in the period, and the issues that are there now",
                        times()),
                Parts.card(
                        6,
                        "Stuck now",
                        "In their stage for over an hour, and longer than 9 in 10 stays there",
                        stuck()));
    }

    private DomContent times() {
        var open = flow.open.stream()
                .collect(Collectors.groupingBy(issue -> issue.stay().stage(), Collectors.counting()));
        var stages = Stream.concat(flow.timeInStage.keySet().stream(), open.keySet().stream())
                .distinct()
                .sorted(Comparator.<String>comparingDouble(stage -> -flow.percentile(stage, 50))
                        .thenComparing(Comparator.naturalOrder()))
                .toList();
        return new DataTable<>(stages)
                .column(
                        "Stage",
                        stage -> Parts.link(
                                Parts.stage(stage),
                                visit.issues(
                                        flow.timeInStage.containsKey(stage)
                                                ? IssueList.Figure.STAYS
                                                : IssueList.Figure.OPEN,
                                        Facet.STAGE,
                                        stage)))
                .number("Median", stage -> flow.percentile(stage, 50), Shown::duration)
                .number("9 in 10", stage -> flow.percentile(stage, 90), Shown::duration)
                .linkedCount(
                        "There now",
                        stage -> open.getOrDefault(stage, 0L),
                        stage -> visit.issues(IssueList.Figure.OPEN, Facet.STAGE, stage))
                .html("Time in stage");
    }

    private DomContent stuck() {
        var stuck = flow.stuck();
        return each(
                stuck.isEmpty()
                        ? Parts.note("No issue is stuck.")
                        : new DataTable<>(stuck.stream().limit(MAX_STUCK).toList())
                                .column(
                                        "Issue",
                                        open -> visit.issueLink(
                                                open.issue().repo(),
                                                open.issue().number()))
                                .column("Stage", open -> Parts.stage(open.stay().stage()))
                                .number("For", open -> (double) open.stay().seconds(), Shown::duration)
                                .html("Stuck now"),
                Parts.when(
                        !flow.open.isEmpty(),
                        () -> Parts.box(
                                "under",
                                Parts.link(
                                        (stuck.size() > MAX_STUCK
                                                        ? (stuck.size() - MAX_STUCK) + " more are among the "
                                                        : "See the ")
                                                + Shown.count(flow.open.size(), "open issue"),
                                        visit.issues(IssueList.Figure.OPEN)))));
    }
}
