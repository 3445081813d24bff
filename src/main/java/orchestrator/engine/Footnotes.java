package orchestrator.engine;

import java.util.ArrayList;
import java.util.regex.Pattern;

/** Says where the things are that a notice asks a person to repair. */
final class Footnotes {
    private static final Pattern CHECKOUT = Pattern.compile("checkout|worktree|Put it back");

    private Footnotes() {}

    static String of(View view, Step.Parked parked) {
        var ownWords = parked.notice().lines().findFirst().orElse("") + " " + parked.wayOut();
        var notes = new ArrayList<String>();
        if (CHECKOUT.matcher(parked.wayOut()).find()) {
            notes.add("The checkout is the folder `%s/issue-%d` in `WORKTREES_DIR`, on the daemon's host."
                    .formatted(view.git().names().directory(), view.number()));
        }
        if (ownWords.contains("my pinned comment") || ownWords.contains("My pinned comment")) {
            notes.add(
                    "My pinned comment is the one with this issue's status. Edit it to see the state that is hidden there.");
        }
        return notes.isEmpty() ? "" : "<sub>" + String.join(" ", notes) + "</sub>";
    }
}
