package orchestrator.text;

import java.util.List;

/** What the JDK's lists lack. */
public final class Lists {
    private Lists() {}

    /** A view of the end of a list, or of all of a shorter one. */
    public static <T> List<T> last(List<T> items, int most) {
        return items.subList(Math.max(0, items.size() - most), items.size());
    }
}
