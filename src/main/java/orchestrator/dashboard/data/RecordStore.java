package orchestrator.dashboard.data;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Function;

/** Keeps the facts of one source up to date. Every figure is worked out from those, and so once for all sources. */
public abstract class RecordStore implements AutoCloseable {
    final Facts facts = new Facts();

    /** The source cannot be read just now. */
    public static final class Unreadable extends RuntimeException {
        Unreadable(String source, Exception cause) {
            super(source + " cannot be read: " + (cause instanceof SQLException ? cause.getMessage() : cause), cause);
        }
    }

    /** Where the records are, for a person to read. */
    public abstract String source();

    abstract void catchUp() throws IOException, SQLException;

    abstract List<JsonNode> fetch(List<Fact> wanted) throws IOException, SQLException;

    /** Takes in what is new, then lets the reader have the facts to itself. */
    public final synchronized <T> T read(Function<Facts, T> reader) {
        try {
            catchUp();
        } catch (IOException | SQLException e) {
            throw new Unreadable(source(), e);
        }
        return reader.apply(facts);
    }

    /** The whole records, in the same order. Only for a reader. */
    public final synchronized List<JsonNode> records(List<Fact> wanted) {
        try {
            return fetch(wanted);
        } catch (IOException | SQLException e) {
            throw new Unreadable(source(), e);
        }
    }

    @Override
    public void close() {}
}
