package orchestrator.dashboard.page;

import static j2html.TagCreator.each;
import static j2html.TagCreator.mark;
import static j2html.TagCreator.text;

import j2html.tags.DomContent;
import java.util.ArrayList;
import orchestrator.dashboard.data.Search;

/** Shows text with the matches of a search marked. The first on a page is where a link to "#match" lands. */
final class Marks {
    private final Search search;
    private boolean anchored;

    Marks(Search search) {
        this.search = search;
    }

    boolean any(String text) {
        return !search.matches(text).isEmpty();
    }

    DomContent in(String words) {
        var parts = new ArrayList<DomContent>();
        int from = 0;
        for (var match : search.matches(words)) {
            parts.add(text(words.substring(from, match.start())));
            parts.add(mark(match.group()).withCondId(!anchored, "match"));
            anchored = true;
            from = match.end();
        }
        parts.add(text(words.substring(from)));
        return each(parts.stream());
    }
}
