package orchestrator.dashboard.page;

import static j2html.TagCreator.a;
import static j2html.TagCreator.article;
import static j2html.TagCreator.b;
import static j2html.TagCreator.code;
import static j2html.TagCreator.div;
import static j2html.TagCreator.each;
import static j2html.TagCreator.h2;
import static j2html.TagCreator.h3;
import static j2html.TagCreator.i;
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
import orchestrator.dashboard.data.Facet;
import orchestrator.event.Event;
import orchestrator.state.Label;

/** What needs a person, what is running and what waits, from the boards that the daemons keep on this host. */
public final class BoardPage {
    private static final Comparator<String> IN_WORKFLOW_ORDER = Comparator.<String>comparingInt(
                    stage -> Label.of(List.of(stage))
                            .map(Arrays.asList(Label.values())::indexOf)
                            .orElse(-1))
            .thenComparing(Comparator.naturalOrder());

    private final Visit visit;

    private BoardPage(Visit visit) {
        this.visit = visit;
    }

    public static PageReply of(Visit visit) {
        var boards = visit.sources().boards();
        var cards = boards.stream().flatMap(board -> board.cards().stream()).toList();
        var filters = new FilterForm(visit)
                .facet(Facet.REPO, cards.stream().map(Board.Card::repo).toList())
                .facet(Facet.STAGE, cards.stream().map(Board.Card::stage).toList());
        return PageFrame.page(
                visit,
                "Board",
                PageFrame.heading(
                        "Board",
                        text("What needs you, what is running and what waits."),
                        Parts.when(!cards.isEmpty(), filters::html)),
                div(Parts.banner("bad", "The dashboard does not answer.", "This is how things last stood."))
                        .withId("offline")
                        .attr("hidden"),
                div(new BoardPage(visit).live(boards, cards)).withId("live"));
    }

    private DomContent live(List<Board.Snapshot> boards, List<Board.Card> cards) {
        if (!visit.sources().findsBoards()) {
            return Parts.empty(
                    "No daemon is set up here",
                    "Give the dashboard the daemon's `REPOS` or `WORKTREES_DIR`, and this page follows it live. Analytics works without them.");
        }
        if (boards.isEmpty()) {
            return Parts.empty("The daemon is not running", "Start it with `./run.sh`. This page fills in by itself.");
        }
        if (cards.isEmpty()) {
            return each(
                    Parts.empty(
                            "Nothing is in progress",
                            "The daemon is running. Open an issue in one of its repositories, and it shows here."),
                    quota(boards));
        }
        var shown = cards.stream()
                .filter(card -> chosen(Facet.REPO, card.repo()) && chosen(Facet.STAGE, card.stage()))
                .sorted(Comparator.comparing(Board.Card::since)
                        .thenComparing(Board.Card::repo)
                        .thenComparing(Board.Card::issue))
                .toList();
        var idle = shown.stream()
                .filter(card -> card.running() == null)
                .collect(Collectors.partitioningBy(card -> card.standing().needsPerson()));
        var waiting = idle.getOrDefault(false, List.of()).stream()
                .sorted(Comparator.comparing(Board.Card::stage, IN_WORKFLOW_ORDER)
                        .thenComparing(Board.Card::repo));
        var stages = shown.stream()
                .collect(Collectors.groupingBy(
                        Board.Card::stage, () -> new TreeMap<>(IN_WORKFLOW_ORDER), Collectors.counting()));
        return each(
                Parts.box(
                        "counts",
                        each(
                                stages.entrySet(),
                                stage -> a(
                                                Parts.stage(stage.getKey()),
                                                b(stage.getValue().toString()))
                                        .withHref(visit.address()
                                                .with("stage", stage.getKey())
                                                .toString()))),
                Parts.box(
                        "lanes",
                        lane("Needs you", "warn", idle.getOrDefault(true, List.of()), "Nothing waits for a person."),
                        lane(
                                "Running",
                                "good",
                                shown.stream()
                                        .filter(card -> card.running() != null)
                                        .toList(),
                                "No agent is running."),
                        lane("Waiting", "plain", waiting.toList(), "Nothing is queued or held.")),
                quota(boards));
    }

    private boolean chosen(Facet facet, String value) {
        var values = visit.address().all(facet.parameter());
        return values.isEmpty() || values.contains(value);
    }

    private DomContent lane(String title, String tone, List<Board.Card> cards, String otherwise) {
        return section(
                        h2(text(title), Parts.badge(cards.isEmpty() ? "plain" : tone, Shown.count(cards.size()))),
                        cards.isEmpty() ? p(otherwise).withClass("vacant") : each(cards, this::card))
                .withClass("lane " + tone)
                .attr("aria-label", title);
    }

    private DomContent card(Board.Card card) {
        var standing = card.standing();
        var pull = standing.prNumber();
        var cost = standing.costUsd() == null ? "cost unknown" : Shown.dollars(standing.costUsd());
        return article(
                        Parts.box("spread", visit.issueLink(card.repo(), card.issue()), Parts.stage(card.stage())),
                        h3(standing.title()),
                        doing(card),
                        Parts.box(
                                "spread note",
                                span(visit.since(card.since()) + " in stage · " + Shown.count(standing.runs(), "run")
                                        + " · " + cost),
                                pull == null
                                        ? visit.gitHubLink("GitHub", card.repo(), "issues", card.issue())
                                        : visit.gitHubLink("PR #" + pull, card.repo(), "pull", pull)))
                .withClass("card");
    }

    private DomContent doing(Board.Card card) {
        var running = card.running();
        if (running == null) {
            var reason = card.standing().waiting().reason();
            return p(reason.isEmpty() ? "Waits for its next step." : reason).withClass("why");
        }
        return each(
                p(i().withClass("pulse"), text(running.who() + ", for " + visit.since(running.since())))
                        .withClass("why"),
                Parts.when(
                        !running.activity().isEmpty(),
                        () -> Parts.box(
                                "activity", code(running.activity()), span(visit.since(running.activeAt()) + " ago"))));
    }

    private DomContent quota(List<Board.Snapshot> boards) {
        var left = new TreeMap<String, Event.Quota>();
        boards.forEach(board -> left.putAll(board.quota()));
        return Parts.when(
                !left.isEmpty(),
                () -> p(left.entrySet().stream()
                                .map(repo -> repo.getKey() + " "
                                        + Shown.count((double) repo.getValue().remaining()) + " of "
                                        + Shown.count((double) repo.getValue().limit()))
                                .collect(joining(" · ", "GitHub requests left this hour: ", "")))
                        .withClass("note foot"));
    }
}
