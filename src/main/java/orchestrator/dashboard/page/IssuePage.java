package orchestrator.dashboard.page;

import static j2html.TagCreator.a;
import static j2html.TagCreator.dd;
import static j2html.TagCreator.details;
import static j2html.TagCreator.div;
import static j2html.TagCreator.dl;
import static j2html.TagCreator.dt;
import static j2html.TagCreator.each;
import static j2html.TagCreator.li;
import static j2html.TagCreator.ol;
import static j2html.TagCreator.span;
import static j2html.TagCreator.summary;
import static j2html.TagCreator.text;

import com.fasterxml.jackson.databind.JsonNode;
import j2html.tags.DomContent;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import orchestrator.dashboard.data.Fact;
import orchestrator.dashboard.data.IssueFacts;
import orchestrator.dashboard.data.RecordStore;
import orchestrator.dashboard.data.RunTally;
import orchestrator.text.Lists;
import orchestrator.text.Text;

/** One issue's way through the stages, with its runs, parks and cost. */
public final class IssuePage {
    private static final int MAX_EVENTS = 500;
    private static final Set<String> ENVELOPE = Set.of("ts", "repo", "issue", "event", "stage", "sample");
    private static final Set<String> ROUTINE_PHASES = Set.of("reserved", "started");

    private final Visit visit;
    private final RecordStore store;
    private final IssueFacts issue;

    private IssuePage(Visit visit, RecordStore store, IssueFacts issue) {
        this.visit = visit;
        this.store = store;
        this.issue = issue;
    }

    public static PageReply of(Visit visit) {
        var repo = visit.address().text("repo");
        int number = visit.address()
                .issue()
                .filter(any -> !repo.isEmpty())
                .orElseThrow(() ->
                        new PageAddress.Mistaken("It must name an issue, as in `/issue?repo=owner/name&issue=123`."));
        var name = repo + "#" + number;
        var card = visit.sources()
                .cards()
                .filter(live -> live.repo().equals(repo) && live.issue() == number)
                .findFirst();
        Function<Boolean, DomContent> heading = sample -> PageFrame.heading(
                card.map(live -> live.standing().title()).orElse(name),
                each(
                        Parts.when(card.isPresent(), () -> span(name)),
                        Parts.when(!sample, () -> visit.gitHubLink("Issue on GitHub", repo, "issues", number)),
                        each(card
                                .map(live -> live.standing().prNumber())
                                .map(pull -> visit.gitHubLink("PR #" + pull, repo, "pull", pull))
                                .stream()),
                        a("Trajectories")
                                .withHref(visit.page("/trajectories")
                                        .with("repo", repo)
                                        .with("issue", number)
                                        .toString())));
        var content = visit.sources()
                .analytics()
                .map(store -> store.read(facts -> facts.issue(repo, number)
                        .map(issue -> each(heading.apply(issue.sample()), new IssuePage(visit, store, issue).content()))
                        .orElseGet(() -> each(
                                heading.apply(false),
                                Parts.empty(
                                        "No records of this issue",
                                        "They may be older than the retention, or not synced yet.")))))
                .orElseGet(() -> each(heading.apply(false), AnalyticsPage.switchedOff()));
        return PageFrame.page(visit, name, content);
    }

    private DomContent content() {
        var runs = issue.facts().stream().filter(fact -> fact.is(Fact.RUN)).toList();
        var total = RunTally.of(runs);
        var stays = issue.stays();
        var stage = stays.isEmpty() ? "" : stays.get(stays.size() - 1).stage();
        boolean ended = IssueFacts.ENDINGS.contains(stage);
        long end = ended ? stays.get(stays.size() - 1).from() : visit.now().getEpochSecond();
        long parks = issue.facts().stream().filter(fact -> fact.is(Fact.PARK)).count();
        var basis = total.unpricedRuns > 0
                ? "and " + Shown.count(total.unpricedRuns, "run") + " with no price"
                : Shown.basis(total);
        return each(
                Parts.when(issue.sample(), PageFrame::sampleNotice),
                Parts.box(
                        "tiles",
                        Parts.tile(
                                "Stage",
                                Shown.words(stage),
                                total.rounds == 0 ? "No rework" : Shown.count(total.rounds, "round") + " of rework"),
                        Parts.tile("Cost", Shown.dollars(total.knownUsd()), basis),
                        Parts.tile(
                                ended ? "Lead time" : "Age",
                                Shown.duration(
                                        (double) (end - issue.facts().get(0).at())),
                                "Agents worked for " + Shown.duration(total.seconds)),
                        Parts.tile(
                                "Runs",
                                Shown.count((double) total.runs),
                                Shown.brief((double) total.tokens()) + " tokens, "
                                        + Shown.count(total.failures, "failure")),
                        Parts.tile("Parks", Shown.count((double) parks), "Times that it waited for a person")),
                Parts.box(
                        "grid",
                        Parts.card(
                                12,
                                "Runs",
                                "",
                                AnalyticsTables.runColumns(
                                                visit,
                                                new DataTable<>(Lists.last(runs, MAX_EVENTS))
                                                        .time("Ended", visit, Fact::at))
                                        .html("Runs")),
                        timeline(),
                        Parts.card(4, "Time in stage", "", timeInStage(stays, end))));
    }

    private static DomContent timeInStage(List<IssueFacts.Stay> stays, long end) {
        var seconds = new LinkedHashMap<String, Long>();
        for (int i = 0; i < stays.size(); i++) {
            var stay = stays.get(i);
            seconds.merge(stay.stage(), i + 1 < stays.size() ? stay.seconds() : end - stay.from(), Long::sum);
        }
        seconds.keySet().removeAll(IssueFacts.ENDINGS);
        var series = Charts.Series.of("Time", "c1", seconds.values(), Long::doubleValue);
        return Charts.bars(
                seconds.keySet().stream().map(Parts::stage).toList(),
                List.of(series),
                row -> Shown.duration(series.values().get(row)));
    }

    private DomContent timeline() {
        boolean everything = !visit.address().text("all").isEmpty();
        var wanted = issue.facts().stream()
                .filter(fact -> everything || !routine(fact))
                .toList();
        var shown = Lists.last(wanted, MAX_EVENTS);
        var records = store.records(shown);
        return Parts.card(
                8,
                "Timeline",
                shown.size() < wanted.size()
                        ? "The latest " + MAX_EVENTS + " of " + Shown.count(wanted.size(), "event")
                        : "",
                Parts.choices(
                        "Events shown",
                        everything ? "1" : "",
                        List.of(Map.entry("", "Main events"), Map.entry("1", "All")),
                        choice -> visit.address().with("all", choice).toString()),
                ol(each(IntStream.range(0, shown.size()).mapToObj(i -> event(shown.get(i), records.get(i)))))
                        .withClass("timeline"));
    }

    private DomContent event(Fact fact, JsonNode record) {
        var traits = fact.traits();
        var headline = switch (traits.event()) {
            case Fact.STAGE_ENTER -> each(text("Entered "), Parts.stage(traits.stage()));
            case Fact.PARK -> each(text("Parked "), Parts.badge("warn", Shown.words(traits.detail())));
            case Fact.RUN ->
                each(
                        text("The %s ran for %s, at %s "
                                .formatted(
                                        traits.role(),
                                        Shown.duration(fact.spend().seconds()),
                                        Double.isNaN(fact.spend().usd())
                                                ? "an unknown cost"
                                                : Shown.dollars(fact.spend().usd()))),
                        Parts.when(traits.exit() != Fact.Exit.CLEAN, () -> Parts.exit(traits.exit())));
            case "late_measurement" ->
                text("Measured %s added, against a limit of %s"
                        .formatted(
                                Shown.count(record.path("additions").asLong(), "line"),
                                Shown.count(record.path("threshold").asDouble())));
            default ->
                text(Shown.event(traits.event())
                        + (traits.detail().isEmpty() ? "" : ": " + Shown.words(traits.detail())));
        };
        var fields = record.propertyStream()
                .filter(field ->
                        !ENVELOPE.contains(field.getKey()) && !field.getValue().isNull())
                .sorted(Map.Entry.comparingByKey())
                .toList();
        var more =
                dl(each(fields, field -> each(dt(field.getKey()), dd(Text.cut(Shown.value(field.getValue()), 1000)))));
        return li(
                        visit.time(fact.at()),
                        fields.isEmpty() ? div(headline) : details(summary(headline), more.withClass("fields")))
                .attr("data-event", traits.event());
    }

    private static boolean routine(Fact fact) {
        return (fact.is("stage_evaluation") && !fact.traits().detail().equals("error"))
                || (fact.is("agent_run_budget")
                        && ROUTINE_PHASES.contains(fact.traits().detail()));
    }
}
