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
import orchestrator.dashboard.data.Fact;
import orchestrator.dashboard.data.TrajectoryFile;
import orchestrator.text.Json;

/** One run: its prompt, its steps as they were, and its answer. */
public final class RunPage {
    /** Longer results start folded. */
    private static final int MAX_OPEN_LINES = 12;

    private final Visit visit;
    private final Fact fact;
    private final JsonNode record;

    private RunPage(Visit visit, Fact fact, JsonNode record) {
        this.visit = visit;
        this.fact = fact;
        this.record = record;
    }

    public static PageReply of(Visit visit) {
        return visit.sources()
                .trajectories()
                .map(
                        file -> file.read(
                                facts -> find(visit.address(), file)
                                        .map(run -> new RunPage(
                                                        visit,
                                                        run.fact(),
                                                        file.records(List.of(run.fact()))
                                                                .get(0))
                                                .page())
                                        .orElseGet(
                                                () -> PageFrame.problem(
                                                        visit,
                                                        404,
                                                        "This run has no trajectory here",
                                                        "It may have been pruned, made on another host, or made before `TRAJECTORY_LOG_PATH` was set."))))
                .orElseGet(() -> PageFrame.page(visit, "Run", TrajectoriesPage.switchedOff()));
    }

    private static Optional<TrajectoryFile.Entry> find(PageAddress address, TrajectoryFile file) {
        var id = address.parsed("id", "a run's id", text -> Long.parseUnsignedLong(text, 16));
        return id.isPresent()
                ? file.withId(id.get())
                : address.parsed("at", "a number of seconds", Long::parseLong)
                        .flatMap(at ->
                                file.ofRun(address.text("repo"), address.issue().orElse(0), address.text("role"), at));
    }

    private PageReply page() {
        var issue = fact.issue();
        var traits = fact.traits();
        var name = "The " + Shown.words(traits.role()) + " on " + traits.backend();
        var answer = Json.text(record, "output");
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
                                Parts.card(
                                        12,
                                        "Answer",
                                        "",
                                        answer.isEmpty()
                                                ? Parts.note("The run ended without one.")
                                                : AgentMarkdown.html(answer)),
                                Parts.card(
                                        12,
                                        "Prompt",
                                        "",
                                        Parts.when(
                                                record.has("system_prompt"),
                                                () -> details(
                                                        summary("System prompt"),
                                                        pre(Json.text(record, "system_prompt")))),
                                        verbatim(Json.text(record, "user_input"))),
                                Parts.card(12, "Steps", "", steps())),
                        Parts.card(4, "This run", "", about())));
    }

    private DomContent about() {
        var spend = fact.spend();
        var usage = record.path("run_usage");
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
                    step, Optional.ofNullable(turns.remove(step.path("turn").asInt(-1)))));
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

    private static DomContent step(JsonNode step, Optional<JsonNode> turn) {
        var kind = Json.text(step, "kind");
        var content = Json.text(step, "content");
        var label = switch (kind) {
            case "assistant_message" -> "Agent";
            case "user_message" -> "User";
            case "tool_result" -> "Result";
            default -> step.path("name").asText(Shown.words(kind));
        };
        boolean open = !kind.equals("tool_result") || content.lines().count() <= MAX_OPEN_LINES;
        return li(details(
                                summary(b(label), each(turn.map(RunPage::usage).stream())),
                                kind.equals("tool_call") ? arguments(content) : pre(content))
                        .condAttr(open, "open", "open"))
                .attr("data-kind", kind);
    }

    /** Member by member, since JSON would hide a script's or a patch's line breaks. */
    private static DomContent arguments(String content) {
        var members = Json.parse(content).properties();
        return members.isEmpty()
                ? pre(content)
                : pre(each(members, member -> div(b(member.getKey() + ": "), text(Shown.value(member.getValue())))));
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

    private static DomContent verbatim(String words) {
        return pre(words).withClass("long").attr("tabindex", 0);
    }

    private static String names(JsonNode array) {
        return Json.items(array).map(JsonNode::asText).collect(joining(", "));
    }
}
