package orchestrator.dashboard.page;

import static j2html.TagCreator.article;
import static j2html.TagCreator.code;
import static j2html.TagCreator.div;
import static j2html.TagCreator.each;
import static j2html.TagCreator.p;
import static j2html.TagCreator.strong;
import static j2html.TagCreator.text;

import j2html.tags.DomContent;
import java.time.Duration;
import java.time.Instant;
import orchestrator.analytics.Roster;
import orchestrator.text.Text;

/** The board's row of hosts, where there are several. */
record HostsPanel(Roster roster, Instant now) {
    DomContent html() {
        return Parts.when(
                !roster.members().isEmpty(),
                () -> div(each(roster.members(), this::host)).withClass("hosts").withId("hosts"));
    }

    private DomContent host(Roster.Member host) {
        var tone = switch (host.state()) {
            case RUNNING -> "good";
            case STOPPED -> "plain";
            case SILENT, GONE -> "warn";
        };
        return article(
                        Parts.box(
                                "spread",
                                strong(host.name() + (host.thisHost() ? " (this host)" : "")),
                                Parts.badge(tone, Text.lower(host.state().name()))),
                        Parts.note(host.summary(
                                now,
                                (from, to) -> Shown.duration((double)
                                        Math.max(0, Duration.between(from, to).toSeconds())))),
                        each(
                                host.kept(),
                                ref -> p(text("Keeps unpushed commits as "), code(ref))
                                        .withClass("note")))
                .withClass("card");
    }
}
