package orchestrator.github;

import com.fasterxml.jackson.databind.JsonNode;
import orchestrator.text.Json;

/** The text of one list as it is read. Outsiders' words stop being kept once there are many, so they cannot fill it. */
final class KeptText {
    private static final int MAX_SPARE = 1_000_000;
    private static final int MAX_WHOLE = 8_000_000;

    private final String list;
    private final Abridgement abridgement;
    private long spare;
    private long whole;
    private int rows;

    KeptText(String list, Abridgement abridgement) {
        this.list = list;
        this.abridgement = abridgement;
    }

    /** The row as it is kept. Throws TooLong when the list has more than may be. */
    JsonNode of(JsonNode row) {
        rows++;
        var members = abridgement.spare(row);
        for (var member : members) {
            spare += Json.text(row, member).length();
            if (spare > MAX_SPARE) {
                Abridgement.replace(row, member, Abridgement::stub);
            }
        }
        whole += members.contains("body") ? 0 : Json.text(row, "body").length();
        if (whole > MAX_WHOLE) {
            throw new LongLists.TooLong(list, MAX_WHOLE, "characters from the team and the daemon", rows);
        }
        LongLists.require(list, rows, rows);
        return row;
    }
}
