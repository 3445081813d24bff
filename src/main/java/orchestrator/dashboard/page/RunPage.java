package orchestrator.dashboard.page;

import static j2html.TagCreator.b;
import static j2html.TagCreator.dd;
import static j2html.TagCreator.details;
import static j2html.TagCreator.div;
import static j2html.TagCreator.dl;
import static j2html.TagCreator.dt;
import static j2html.TagCreator.each;
import static j2html.TagCreator.li;
import static j2html.TagCreator.ol;
import static j2html.TagCreator.pre;
import static j2html.TagCreator.span;
import static j2html.TagCreator.summary;
import static j2html.TagCreator.text;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import j2html.tags.DomContent;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import orchestrator.analytics.StepText;
import orchestrator.dashboard.data.Fact;
import orchestrator.dashboard.data.RunMark;
import orchestrator.dashboard.data.RunStep;
import orchestrator.dashboard.data.Search;
import orchestrator.dashboard.data.TrajectoryFile;
import orchestrator.event.Transcript;
import orchestrator.text.Json;
import orchestrator.text.Text;

/** One run: its prompt, its steps as they were, and its answer. */
public final class RunPage {
    /** Longer results start folded. */
    static final int MAX_OPEN_LINES = 12;

    private final Visit visit;
    private final Fact fact;
    private final JsonNode record;
    private final Marks marks;

    private RunPage(Visit visit, Fact fact, JsonNode record) {
        this.visit = visit;
        this.fact = fact;
        this.record = record;
        marks = new Marks(new Search(visit.address().text("q")));
    }

    /** The page of a run that analytics has a record of. */
    static PageAddress address(Visit visit, Fact run) {
        return visit.page("/run", run.issue().key())
                .with("by", run.traits().role())
                .with("at", run.at())
                .with("took", run.spend().seconds());
    }

    public static PageReply of(Visit visit) {
        return visit.sources()
                .runFiles()
                .flatMap(file -> file
                        .read(facts -> find(visit, file)
                                .map(run -> new RunPage(
                                        visit,
                                        run.fact(),
                                        file.records(List.of(run.fact())).get(0))))
                        .stream())
                .findFirst()
                .or(() -> fromAnalytics(visit))
                .map(RunPage::page)
                .orElseGet(
                        () -> PageFrame.problem(
                                visit,
                                404,
                                "This run has no trajectory here",
                                "It may have been pruned, made on another host, or made before `TRAJECTORY_LOG_PATH` was set."));
    }

    private static Optional<TrajectoryFile.Entry> find(Visit visit, TrajectoryFile file) {
        var id = visit.address().parsed("id", "a run's id", text -> Long.parseUnsignedLong(text, 16));
        return id.isPresent() ? file.withId(id.get()) : visit.issue().flatMap(issue -> file.ofRun(issue, mark(visit)));
    }

    /** Of a run on another host there is only this. */
    private static Optional<RunPage> fromAnalytics(Visit visit) {
        return visit.sources()
                .analytics()
                .flatMap(store -> store.read(facts -> visit.issue().flatMap(facts::issue).stream()
                        .flatMap(issue -> issue.facts().stream())
                        .filter(run -> run.is(Fact.Kind.RUN) && RunMark.of(run).equals(mark(visit)))
                        .findFirst()
                        .map(run -> new RunPage(
                                visit, run, store.records(List.of(run)).get(0)))));
    }

    private static RunMark mark(Visit visit) {
        var address = visit.address();
        return new RunMark(
                address.text("by"),
                address.parsed("at", "a number of seconds", Long::parseLong).orElse(0L),
                address.parsed("took", "a number of seconds", Float::parseFloat).orElse(0f));
    }

    private PageReply page() {
        var issue = fact.issue();
        var traits = fact.traits();
        var name = "The " + Shown.words(traits.role()) + " on " + traits.backend();

        return PageFrame.page(
                visit,
                name,
                PageFrame.heading(
                        name,
                        each(
                                visit.issueLink(issue.repo(), issue.number()),
                                Parts.stage(traits.stage()),
                                visit.time(fact.at()),
                                Parts.when(record.has("exit_code"), () -> Parts.exit(traits.exit())),
                                Parts.when(
                                        !issue.sample(),
                                        () -> visit.gitHubLink(
                                                "Issue on GitHub", issue.repo(), "issues", issue.number())))),
                new FilterForm(visit).mistakes(),
                Parts.when(issue.sample(), PageFrame::sampleNotice),
                Parts.when(
                        record.path("truncated").asBoolean(),
                        () -> Parts.banner(
                                "warn",
                                "This run was too long to keep whole.",
                                record.has("steps_omitted")
                                        ? "Steps from its middle are missing."
                                        : "Its later details are missing.")),
                Parts.box(
                        "grid",
                        Parts.box(
                                "w8 stack",
                                Parts.when(
                                        traits.exit() != Fact.Exit.CLEAN,
                                        () -> Parts.card(12, "Why it failed", "", Failure.of(fact, record))),
                                record.has("steps")
                                        ? transcript()
                                        : Parts.empty(
                                                "Its prompt, steps and answer are not here",
                                                "They are kept on the host that ran it, once `TRAJECTORY_LOG_PATH` is set.")),
                        Parts.card(4, "This run", "", about())));
    }

    private DomContent transcript() {
        var system = part("system_prompt");
        return each(
                Parts.card(12, "Answer", "", answer()),
                Parts.card(
                        12,
                        "Prompt",
                        "",
                        Parts.when(
                                !system.isEmpty(),
                                () -> details(summary("System prompt"), pre(marks.in(system)))
                                        .condAttr(marks.any(system), "open", "open")),
                        pre(marks.in(part("user_input"))).withClass("long").attr("tabindex", 0)),
                Parts.card(12, "Steps", "", steps()));
    }

    /** An answer with a match is shown as it was written, since that is what was searched. */
    private DomContent answer() {
        var answer = part("output");
        if (answer.isEmpty()) {
            return Parts.note("The run ended without one.");
        }
        return marks.any(answer) ? pre(marks.in(answer)) : AgentMarkdown.html(answer);
    }

    private String part(String name) {
        return StepText.plain(Json.text(record, name));
    }

    private DomContent about() {
        var spend = fact.spend();
        var usage = record.has("run_usage") ? record.path("run_usage") : record;
        var rows = List.of(
                Map.entry(
                        "Cost", Shown.dollars(spend.usd()) + " " + fact.traits().costSource()),
                Map.entry("Models", names(usage.path("models"))),
                Map.entry("Took", record.has("duration_s") ? Shown.duration(spend.seconds()) : ""),
                Map.entry("Turns", usage.path("turns").asText("")),
                Map.entry("Input", Shown.count(spend.input(), "token")),
                Map.entry("Output", Shown.count(spend.output(), "token")),
                Map.entry("Cache read", Shown.count(spend.cacheRead(), "token")),
                Map.entry("Cache write", Shown.count(spend.cacheWrite(), "token")),
                Map.entry("Review round", record.path("review_round").asText("")),
                Map.entry("Session", Json.text(record, "session_id")),
                Map.entry("Skills loaded", names(record.path("skills_triggered"))),
                Map.entry("Skills offered", names(record.path("skills_available"))),
                Map.entry("Tools", names(record.path("tools"))));
        return dl(each(rows.stream()
                        .filter(row -> !row.getValue().isEmpty())
                        .map(row -> each(dt(row.getKey()), dd(row.getValue())))))
                .withClass("fields");
    }

    private DomContent steps() {
        var turns = new HashMap<Integer, JsonNode>();
        Json.items(record.path("turns"))
                .forEach(turn -> turns.put(turn.path("turn").asInt(), turn));
        var steps = new ArrayList<DomContent>();
        for (var step : record.path("steps")) {
            steps.add(step(
                    RunStep.of(step),
                    Optional.ofNullable(turns.remove(step.path("turn").asInt(-1)))));
        }
        var gap = record.path("steps_omitted");
        if (gap.isObject()) {
            steps.add(
                    Math.max(0, Math.min(steps.size(), gap.path("after").asInt())),
                    li(Parts.badge("warn", Shown.count(gap.path("count").asLong(), "step") + " not kept")));
        }
        return steps.isEmpty()
                ? Parts.note("None were recorded.")
                : ol().with(steps).withClass("steps");
    }

    private DomContent step(RunStep step, Optional<JsonNode> turn) {
        var texts = step.pieces().stream().map(StepText.Piece::text).toList();
        boolean open = step.kind() != Transcript.MoveKind.TOOL_RESULT
                || texts.stream().flatMap(String::lines).count() <= MAX_OPEN_LINES
                || texts.stream().anyMatch(marks::any);
        return Parts.step(
                Text.lower(step.kind().name()),
                each(b(step.label()), each(turn.map(RunPage::usage).stream())),
                pre(each(
                        step.pieces(),
                        piece -> div(
                                Parts.when(!piece.label().isEmpty(), () -> b(piece.label() + ": ")),
                                marks.in(piece.text())))),
                open);
    }

    private static DomContent usage(JsonNode turn) {
        long cached = turn.path("cache_read_tokens").asLong();
        return span(
                        text("turn %d · %s in · %s out · %s "
                                .formatted(
                                        turn.path("turn").asInt() + 1,
                                        Shown.brief((double)
                                                (turn.path("input_tokens").asLong()
                                                        + cached
                                                        + turn.path("cache_write_tokens")
                                                                .asLong())),
                                        Shown.brief(turn.path("output_tokens").asDouble()),
                                        Shown.dollars(
                                                turn.path("cost_usd").isNumber()
                                                        ? turn.path("cost_usd").asDouble()
                                                        : Double.NaN))),
                        Parts.when(cached > 0, () -> Parts.badge("good", "cache hit")))
                .withClass("note");
    }

    private static String names(JsonNode array) {
        return Json.items(array).map(JsonNode::asText).collect(joining(", "));
    }
}
