package orchestrator.dashboard.page;

import static j2html.TagCreator.b;
import static j2html.TagCreator.each;
import static j2html.TagCreator.ol;
import static j2html.TagCreator.span;
import static j2html.TagCreator.text;

import com.fasterxml.jackson.databind.JsonNode;
import j2html.tags.DomContent;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import orchestrator.analytics.Overview;
import orchestrator.dashboard.data.Fact;
import orchestrator.dashboard.data.IssueFacts;
import orchestrator.dashboard.data.IssueHistory;
import orchestrator.dashboard.data.Present;
import orchestrator.dashboard.data.RecordStore;
import orchestrator.dashboard.data.RunMark;
import orchestrator.dashboard.data.RunTally;
import orchestrator.event.IssueKey;
import orchestrator.text.Lists;

/** Where one issue stands, and its way through the stages, with its runs, failures, parks and cost. */
public final class IssuePage {
    private static final int MAX_FAILURES = 10;

    private final Visit visit;
    private final RecordStore store;
    private final IssueFacts issue;
    private final IssueHistory history;
    private final List<Fact> runs;

    private IssuePage(Visit visit, RecordStore store, IssueFacts issue) {
        this.visit = visit;
        this.store = store;
        this.issue = issue;
        history = issue.history();
        runs = issue.facts().stream().filter(fact -> fact.is(Fact.Kind.RUN)).toList();
    }

    /** An issue is also named by the two filters that leave only it. Any other choice gets the list. */
    public static PageReply of(Visit visit) {
        var address = visit.address();
        var filtered = IssueKey.parse(
                        address.text("repo") + "#" + address.text("issue").replaceFirst("^#", ""))
                .filter(key -> !key.repo().isEmpty());
        return visit.issue()
                .map(key -> page(visit, key))
                .or(() -> filtered.map(
                        key -> page(visit.at(address.without("repo", "issue").with("name", key)), key)))
                .orElseGet(() -> IssuesPage.of(visit.at(visit.page("/issues"))));
    }

    private static PageReply page(Visit visit, IssueKey key) {
        var present = visit.sources().present();
        var heading = new IssueHeading(visit, key, present.overview());
        Function<Boolean, DomContent> top = sample -> each(
                heading.html(
                        sample,
                        Parts.when(
                                !visit.sources().steps(key).isEmpty(),
                                () -> Parts.link("Latest steps", visit.page("/live", key))),
                        Parts.when(
                                visit.sources().trajectories().isPresent(),
                                () -> Parts.link(
                                        "Trajectories",
                                        visit.page("/trajectories")
                                                .with("repo", key.repo())
                                                .with("issue", key.number())))),
                Parts.when(
                        !present.overview().equals(Overview.NONE) && !sample,
                        () -> PageFrame.live(heading.standing(Doing::watchLink))));
        var content = visit.sources()
                .analytics()
                .map(store -> store.read(facts -> facts.issue(key)
                        .map(issue -> each(
                                top.apply(issue.sample()),
                                Parts.when(issue.sample(), PageFrame::sampleNotice),
                                PageFrame.gaps(facts),
                                new IssuePage(visit, store, issue).content(present)))
                        .orElseGet(() -> each(
                                top.apply(false),
                                PageFrame.gaps(facts),
                                Parts.empty(
                                        "No records of this issue",
                                        "They may be older than the retention, or not synced yet.")))))
                .orElseGet(() -> each(top.apply(false), AnalyticsPage.switchedOff()));
        return PageFrame.page(visit, key.toString(), content);
    }

    private DomContent content(Present present) {
        var stay = present.stay(issue);
        long end = stay.map(last -> last.ending() ? last.from() : last.to()).orElse(issue.lastAt());
        var listed = Stream.concat(runs.stream(), history.lostRuns().stream())
                .sorted(Comparator.comparingLong(Fact::at))
                .toList();
        var table = new DataTable<>(Lists.last(listed, Timeline.MAX_EVENTS)).time("When", visit, Fact::at);
        return each(
                PageFrame.lostRuns(history.lostRuns().size(), text("")),
                tiles(stay, end),
                Parts.box(
                        "grid",
                        failures(),
                        Parts.card(
                                12,
                                "Runs",
                                "",
                                AnalyticsTables.runColumns(visit, table).html("Runs")),
                        new Timeline(visit, store, issue).html(),
                        Parts.card(4, "Time in stage", "", timeInStage(end))));
    }

    private DomContent tiles(Optional<IssueHistory.Stay> stay, long end) {
        var total = RunTally.of(runs);
        long rework = Math.max(total.rounds, history.timesSentBack());
        long parks =
                issue.facts().stream().filter(fact -> fact.is(Fact.Kind.PARK)).count();
        var basis = total.unpricedRuns > 0
                ? "and " + Shown.count(total.unpricedRuns, "run") + " with no price"
                : Shown.basis(total);
        return Parts.box(
                "tiles",
                Parts.tile(
                        "Stage",
                        stay.map(last -> Shown.words(last.stage())).orElse("not in progress"),
                        rework == 0 ? "No rework" : Shown.count(rework, "round") + " of rework"),
                Parts.tile("Cost", Shown.dollars(total.knownUsd()), basis),
                Parts.tile(
                        stay.filter(IssueHistory.Stay::ending).isPresent() ? "Lead time" : "Age",
                        Shown.duration(
                                (double) Math.max(0, end - issue.facts().get(0).at())),
                        "Agents worked for " + Shown.duration(total.seconds)),
                Parts.tile(
                        "Runs",
                        Shown.count((double) (total.runs + history.lostRuns().size())),
                        Shown.brief((double) total.tokens()) + " tokens, " + Shown.count(total.failures, "failure")),
                Parts.tile("Parks", Shown.count((double) parks), "Times that it stopped and said why"));
    }

    /** The latest first, and only that one unfolded. */
    private DomContent failures() {
        var failed = runs.stream()
                .filter(run -> run.traits().exit() != Fact.Exit.CLEAN)
                .toList();
        var shown = new ArrayList<>(Lists.last(failed, MAX_FAILURES));
        Collections.reverse(shown);
        return Parts.when(
                !failed.isEmpty(),
                () -> Parts.card(
                        12,
                        "Failed runs",
                        failed.size() > MAX_FAILURES ? "The latest " + MAX_FAILURES + " of " + failed.size() : "",
                        ol(each(
                                        shown,
                                        run -> Parts.step(
                                                "failed",
                                                each(
                                                        b("The " + run.traits().role() + " on "
                                                                + run.traits().backend()),
                                                        span(visit.time(run.at()))
                                                                .withClass("note")),
                                                each(
                                                        Failure.of(run, fullest(run)),
                                                        Parts.link("Open the run", RunPage.address(visit, run))),
                                                run.equals(shown.get(0)))))
                                .withClass("steps")));
    }

    private JsonNode fullest(Fact run) {
        return visit.sources()
                .runFiles()
                .flatMap(file -> file
                        .read(facts -> file.ofRun(issue.key(), RunMark.of(run))
                                .map(entry ->
                                        file.records(List.of(entry.fact())).get(0)))
                        .stream())
                .findFirst()
                .orElseGet(() -> store.records(List.of(run)).get(0));
    }

    private DomContent timeInStage(long end) {
        var stays = history.stays();
        var seconds = new LinkedHashMap<String, Long>();
        for (int i = 0; i < stays.size(); i++) {
            var stay = stays.get(i);
            if (!stay.ending()) {
                seconds.merge(
                        stay.stage(),
                        i + 1 < stays.size() ? stay.seconds() : Math.max(0, end - stay.from()),
                        Long::sum);
            }
        }
        var series = Charts.Series.of("Time", "c1", seconds.values(), Long::doubleValue);
        return Charts.bars(
                seconds.keySet().stream().map(Parts::stage).toList(),
                List.of(series),
                row -> Shown.duration(series.values().get(row)));
    }
}
