package orchestrator.dashboard.page;

import static j2html.TagCreator.code;
import static j2html.TagCreator.each;
import static j2html.TagCreator.i;
import static j2html.TagCreator.p;
import static j2html.TagCreator.span;
import static j2html.TagCreator.text;

import j2html.tags.DomContent;
import orchestrator.analytics.Board;
import orchestrator.state.Label;

/** What an issue is doing or waiting for, as the board, its own page and the live view all say it. */
record Doing(Visit visit, Board.Card card) {
    String tone() {
        var running = card.running();
        if (running != null) {
            return running.silent(visit.now()) ? "bad" : "good";
        }
        return card.needsPerson() ? "warn" : "plain";
    }

    DomContent html() {
        var running = card.running();
        return running == null ? waiting() : running(running);
    }

    DomContent watchLink() {
        return Parts.when(card.running() != null, () -> Parts.link("Watch it live", visit.page("/live", card.key())));
    }

    private DomContent waiting() {
        if (card.finished()) {
            return p((card.stage().equals(Label.DONE.stage()) ? "Done " : "Ended without a merge ")
                            + visit.since(card.since()) + " ago.")
                    .withClass("why");
        }
        var standing = card.standing();
        var wait = standing.waiting();
        int where = standing.actOn(card.issue());
        return each(
                p(wait.reason().isEmpty() ? "Waits for its next step." : wait.reason())
                        .withClass("why"),
                Parts.when(
                        !wait.wayOut().isEmpty(),
                        () -> Parts.prose(wait.wayOut()).withClass("way")),
                Parts.when(
                        wait.needsPerson(),
                        () -> Parts.box(
                                "act",
                                where == card.issue()
                                        ? visit.gitHubLink("Reply on the issue", card.repo(), "issues", where)
                                        : visit.gitHubLink(
                                                "Open pull request #" + where, card.repo(), "pull", where))));
    }

    private DomContent running(Board.Running running) {
        boolean silent = running.silent(visit.now());
        return each(
                p(
                                i().withClass(silent ? "pulse still" : "pulse"),
                                text(running.who() + ", for " + visit.since(running.since())
                                        + (silent ? ". Silent for " + visit.since(running.activeAt()) : "")))
                        .withClass("why"),
                Parts.when(
                        !running.activity().isEmpty(),
                        () -> Parts.box(
                                "activity", code(running.activity()), span(visit.since(running.activeAt()) + " ago"))));
    }
}
