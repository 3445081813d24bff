package orchestrator.dashboard.page;

import static j2html.TagCreator.dd;
import static j2html.TagCreator.details;
import static j2html.TagCreator.div;
import static j2html.TagCreator.dl;
import static j2html.TagCreator.dt;
import static j2html.TagCreator.each;
import static j2html.TagCreator.li;
import static j2html.TagCreator.ol;
import static j2html.TagCreator.summary;
import static j2html.TagCreator.text;

import com.fasterxml.jackson.databind.JsonNode;
import j2html.tags.DomContent;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import orchestrator.dashboard.data.Fact;
import orchestrator.dashboard.data.IssueFacts;
import orchestrator.dashboard.data.RecordStore;
import orchestrator.text.Lists;
import orchestrator.text.Text;

/** An issue's records, oldest first. */
record Timeline(Visit visit, RecordStore store, IssueFacts issue) {
    static final int MAX_EVENTS = 500;
    private static final Set<String> ENVELOPE = Set.of("ts", "repo", "issue", "event", "stage", "sample");
    private static final Set<String> ROUTINE_PHASES = Set.of("reserved", "started");

    DomContent html() {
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
                        Parts.when(
                                traits.exit() != Fact.Exit.CLEAN,
                                () -> Parts.link(Parts.exit(traits.exit()), RunPage.address(visit, fact))));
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
        return (fact.is(Fact.Kind.EVALUATION) && !fact.traits().detail().equals("error"))
                || (fact.is("agent_run_budget")
                        && ROUTINE_PHASES.contains(fact.traits().detail()));
    }
}
