package orchestrator.dashboard.page;

import static j2html.TagCreator.b;
import static j2html.TagCreator.div;
import static j2html.TagCreator.each;
import static j2html.TagCreator.ol;
import static j2html.TagCreator.pre;
import static j2html.TagCreator.span;
import static j2html.TagCreator.text;

import j2html.tags.DomContent;
import orchestrator.analytics.StepLog;
import orchestrator.event.IssueKey;
import orchestrator.text.Lists;
import orchestrator.text.Text;

/** An issue's steps as they come. */
public final class LivePage {
    private static final int MAX_STEPS = 300;

    private LivePage() {}

    public static PageReply of(Visit visit) {
        return visit.issue().map(issue -> page(visit, issue)).orElseGet(() -> BoardPage.of(visit.at(visit.page("/"))));
    }

    private static PageReply page(Visit visit, IssueKey issue) {
        var heading = new IssueHeading(visit, issue, visit.sources().overview());
        var all = visit.sources().steps(issue);
        var steps = all.isEmpty()
                ? Parts.empty("No steps yet", "They show here while an agent works on this host, and stay for a day.")
                : Parts.card(
                        12,
                        "Steps",
                        all.size() > MAX_STEPS ? "The latest " + MAX_STEPS : "",
                        ol(each(Lists.last(all, MAX_STEPS), line -> step(visit, line)))
                                .withClass("steps"));
        return PageFrame.page(
                visit,
                issue + " live",
                heading.html(false, Parts.link("Runs and cost", visit.page("/issue", issue))),
                PageFrame.live(div(steps).withId("steps"), heading.standing(doing -> text(""))));
    }

    private static DomContent step(Visit visit, StepLog.Line line) {
        var kind = switch (line.kind()) {
            case MESSAGE -> "assistant_message";
            case CALL -> "tool_call";
            case RESULT -> "tool_result";
            default -> Text.lower(line.kind().name());
        };
        var heading = each(b(line.label()), span(visit.timeOfDay(line.at())).withClass("note"));
        boolean open = line.kind() != StepLog.Kind.RESULT || line.text().lines().count() <= RunPage.MAX_OPEN_LINES;
        return Parts.step(kind, heading, Parts.when(!line.text().isEmpty(), () -> pre(line.text())), open)
                .withId(line.id());
    }
}
