package orchestrator.dashboard.page;

import static j2html.TagCreator.article;
import static j2html.TagCreator.b;
import static j2html.TagCreator.div;
import static j2html.TagCreator.each;
import static j2html.TagCreator.h2;
import static j2html.TagCreator.h3;
import static j2html.TagCreator.p;
import static j2html.TagCreator.section;
import static j2html.TagCreator.span;
import static j2html.TagCreator.text;
import static java.util.stream.Collectors.joining;

import j2html.tags.DomContent;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Collectors;
import orchestrator.analytics.Board;
import orchestrator.analytics.Overview;
import orchestrator.dashboard.data.Facet;
import orchestrator.state.Label;

/** What needs a person, what is running, what waits and what has just finished, as the daemons tell it. */
public final class BoardPage {
    private static final Comparator<String> IN_WORKFLOW_ORDER = Comparator.<String>comparingInt(
                    stage -> Label.of(List.of(stage))
                            .map(Arrays.asList(Label.values())::indexOf)
                            .orElse(-1))
            .thenComparing(Comparator.naturalOrder());

    private final Visit visit;
    private final Overview overview;

    private BoardPage(Visit visit) {
        this.visit = visit;
        overview = visit.sources().overview();
    }

    public static PageReply of(Visit visit) {
        var page = new BoardPage(visit);
        var cards = page.overview.cards().values();
        var filters = new FilterForm(visit)
                .facet(Facet.REPO, cards.stream().map(Board.Card::repo).toList())
                .facet(Facet.STAGE, cards.stream().map(Board.Card::stage).toList())
                .issue();
        return PageFrame.page(
                visit,
                "Board",
                PageFrame.heading("Board", text("What needs you, what is running and what waits.")),
                filters.above(() -> PageFrame.live(
                        div(PageFrame.warnings(visit, page.overview.warnings())).withId("warnings"),
                        new HostsPanel(
                                        page.overview.roster(),
                                        visit.sources().clock().instant())
                                .html(),
                        page.content(),
                        page.quota())));
    }

    private DomContent content() {
        if (!visit.sources().findsBoards()) {
            return Parts.empty(
                    "No daemon is set up here",
                    "Give the dashboard the daemon's `REPOS` or `WORKTREES_DIR`, and this page follows it live. Analytics works without them.");
        }
        if (overview.deserted()) {
            return overview.warnings().isEmpty()
                    ? Parts.empty(
                            "The daemon is not running", "Start it with `./run.sh`. This page fills in by itself.")
                    : Parts.empty("No daemon has reported", "It is not running, or cannot write its board.");
        }
        if (overview.cards().isEmpty()) {
            return overview.warnings().isEmpty()
                    ? Parts.empty(
                            "Nothing is in progress",
                            "The daemon is running. Open an issue in one of its repositories, and it shows here.")
                    : Parts.empty(
                            "No issue is known",
                            "The warning above says why. This page fills in by itself once that is over.");
        }
        var shown = overview.cards().values().stream()
                .filter(this::chosen)
                .sorted(Comparator.comparing(Board.Card::since)
                        .thenComparing(Board.Card::repo)
                        .thenComparing(Board.Card::issue))
                .toList();
        var live = shown.stream().filter(card -> !card.finished()).toList();
        var waiting = live.stream()
                .filter(card -> card.running() == null && !card.needsPerson())
                .sorted(Comparator.comparing(Board.Card::stage, IN_WORKFLOW_ORDER)
                        .thenComparing(Board.Card::repo));
        var finished = shown.stream()
                .filter(Board.Card::finished)
                .sorted(Comparator.comparing(Board.Card::since).reversed())
                .toList();
        int hidden = overview.cards().size() - shown.size();
        return each(
                Parts.when(
                        hidden > 0,
                        () -> Parts.banner("plain", "The filters hide " + Shown.count(hidden, "issue") + ".", "")),
                counts(live),
                div(
                                lane(
                                        "Needs you",
                                        "warn",
                                        live.stream()
                                                .filter(Board.Card::needsPerson)
                                                .toList(),
                                        "Nothing waits for a person."),
                                lane(
                                        "Running",
                                        "good",
                                        live.stream()
                                                .filter(card -> card.running() != null)
                                                .toList(),
                                        "Nothing is running."),
                                lane("Waiting", "plain", waiting.toList(), "Nothing is queued or paused."),
                                Parts.when(
                                        !finished.isEmpty(),
                                        () -> lane("Finished in the last day", "plain wide", finished, "")))
                        .withClass("lanes")
                        .withId("lanes"));
    }

    private DomContent counts(List<Board.Card> cards) {
        var stages = cards.stream()
                .collect(Collectors.groupingBy(
                        Board.Card::stage, () -> new TreeMap<>(IN_WORKFLOW_ORDER), Collectors.counting()));
        return Parts.box(
                        "counts",
                        each(
                                stages.entrySet(),
                                stage -> Parts.link(
                                        each(
                                                Parts.stage(stage.getKey()),
                                                b(stage.getValue().toString())),
                                        visit.address().with("stage", stage.getKey()))))
                .withId("counts");
    }

    private boolean chosen(Board.Card card) {
        return chosen(Facet.REPO, card.repo())
                && chosen(Facet.STAGE, card.stage())
                && visit.address().issue().orElse(card.issue()) == card.issue();
    }

    private boolean chosen(Facet facet, String value) {
        var values = visit.address().all(facet.parameter());
        return values.isEmpty() || values.contains(value);
    }

    private DomContent lane(String title, String classes, List<Board.Card> cards, String otherwise) {
        return section(
                        h2(text(title), Parts.badge(cards.isEmpty() ? "plain" : "", Shown.count(cards.size()))),
                        cards.isEmpty() ? p(otherwise).withClass("vacant") : each(cards, this::card))
                .withClass("lane " + classes)
                .attr("aria-label", title);
    }

    private DomContent card(Board.Card card) {
        var standing = card.standing();
        var doing = new Doing(visit, card);
        var pull = standing.prNumber();
        var cost = standing.costUsd() == null ? "cost unknown" : Shown.dollars(standing.costUsd());
        return article(
                        Parts.box("spread", visit.issueLink(card.repo(), card.issue()), Parts.stage(card.stage())),
                        h3(Parts.link(
                                standing.title(), visit.page(card.running() == null ? "/issue" : "/live", card.key()))),
                        doing.html(),
                        Parts.box(
                                "spread note",
                                span((card.finished() ? "" : visit.since(card.since()) + " in stage · ")
                                        + Shown.count(standing.runs(), "run") + " · " + cost
                                        + overview.roster()
                                                .ownerOf(card.key())
                                                .map(host -> " · on " + host)
                                                .orElse("")),
                                doing.watchLink(),
                                pull == null
                                        ? visit.gitHubLink("GitHub", card.repo(), "issues", card.issue())
                                        : visit.gitHubLink("PR #" + pull, card.repo(), "pull", pull)))
                .withClass("card " + doing.tone())
                .withId(card.key().toString());
    }

    private DomContent quota() {
        return Parts.when(
                !overview.quota().isEmpty(),
                () -> p(overview.quota().entrySet().stream()
                                .map(repo -> repo.getKey() + " "
                                        + Shown.count((double) repo.getValue().remaining()) + " of "
                                        + Shown.count((double) repo.getValue().limit()))
                                .collect(joining(" · ", "GitHub requests left this hour: ", "")))
                        .withClass("note foot")
                        .withId("quota"));
    }
}
