package orchestrator.dashboard.page;

import static j2html.TagCreator.nav;
import static j2html.TagCreator.span;

import j2html.tags.DomContent;
import java.util.List;

/** The part of a long list that one page has room for. */
record Pager<T>(Visit visit, List<T> all) {
    private static final int SIZE = 200;

    List<T> shown() {
        return all.subList((page() - 1) * SIZE, Math.min(all.size(), page() * SIZE));
    }

    DomContent html(String back, String on) {
        int page = page();
        return Parts.when(
                pages() > 1,
                () -> nav(
                                Parts.when(
                                        page > 1,
                                        () -> Parts.link(back, visit.address().with("page", page - 1))),
                                span("Page " + page + " of " + pages()),
                                Parts.when(
                                        page < pages(),
                                        () -> Parts.link(on, visit.address().with("page", page + 1))))
                        .withClass("pager")
                        .attr("aria-label", "More"));
    }

    private int pages() {
        return Math.max(0, all.size() - 1) / SIZE + 1;
    }

    private int page() {
        return Math.max(
                1,
                Math.min(
                        pages(),
                        visit.address()
                                .parsed("page", "a page's number", Integer::parseInt)
                                .orElse(1)));
    }
}
