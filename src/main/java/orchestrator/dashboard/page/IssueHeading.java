package orchestrator.dashboard.page;

import static j2html.TagCreator.div;
import static j2html.TagCreator.each;
import static j2html.TagCreator.section;
import static j2html.TagCreator.span;

import j2html.tags.DomContent;
import java.util.function.Function;
import orchestrator.analytics.Board;
import orchestrator.analytics.Overview;
import orchestrator.event.Event;
import orchestrator.event.IssueKey;

/** The top of a page about one issue: its name, its links, and where it stands. */
record IssueHeading(Visit visit, IssueKey issue, Overview overview) {
    DomContent html(boolean sample, DomContent... links) {
        var standing = overview.card(issue).map(Board.Card::standing);
        return each(
                PageFrame.heading(
                        standing.map(Event.Standing::title).orElse(issue.toString()),
                        each(
                                Parts.when(standing.isPresent(), () -> span(issue.toString())),
                                Parts.when(
                                        !sample,
                                        () -> visit.gitHubLink(
                                                "Issue on GitHub", issue.repo(), "issues", issue.number())),
                                each(standing
                                        .map(Event.Standing::prNumber)
                                        .map(pull -> visit.gitHubLink("PR #" + pull, issue.repo(), "pull", pull))
                                        .stream()),
                                each(links))),
                new FilterForm(visit).mistakes());
    }

    /** With whatever warning concerns it. */
    DomContent standing(Function<Doing, DomContent> more) {
        var warnings = overview.warningsAbout(issue);
        return div(
                        PageFrame.warnings(visit, warnings),
                        each(overview
                                .card(issue)
                                .map(card -> new Doing(visit, card))
                                .<DomContent>map(doing -> section(
                                                Parts.box(
                                                        "spread",
                                                        Parts.stage(doing.card().stage()),
                                                        more.apply(doing)),
                                                doing.html())
                                        .withClass("card standing " + doing.tone())
                                        .attr("aria-label", "Where it stands"))
                                .stream()))
                .withId("standing");
    }
}
