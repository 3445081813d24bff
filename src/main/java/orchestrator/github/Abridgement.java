package orchestrator.github;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.net.URI;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import orchestrator.config.Setting;
import orchestrator.config.Settings;
import orchestrator.text.Digest;
import orchestrator.text.Json;
import orchestrator.text.Text;

/**
 * What is kept of the long texts in a list. Anyone can fill a public repository with more than the heap holds, so a
 * large page is shortened row by row as it arrives, before it is parsed or cached.
 *
 * @param name differs whenever the result would
 * @param whole whose words are needed as they were written
 */
record Abridgement(String name, Predicate<Author> whole, UnaryOperator<String> shorten) {
    static final Abridgement NONE = new Abridgement("", author -> true, text -> text);

    /** A pass reads its issue anew, so a listing only has to show that the body has changed. */
    private static final Abridgement ISSUES = new Abridgement("issues", author -> false, Abridgement::stub);

    private static final int STUB = 120;

    /** As much of an outsider's comment as a prompt ever quotes. */
    private static final int QUOTED = 6_000;

    /** Only an answer that is as GitHub sent it can be confirmed under a new token, so little is not worth saving. */
    private static final int WORTH_SAVING = 256 << 10;

    private static final ObjectReader ROWS =
            Json.MAPPER.reader().without(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

    /** For comments and reviews. Those of the accounts that a stage listens to stay whole. */
    static Abridgement ofComments(Settings settings, Author us, FormerAccounts former) {
        boolean bots = !settings.get(Setting.REVIEW_BOTS).isEmpty();
        return new Abridgement(
                Digest.sha256(List.of(us, former.logins(), settings.get(Setting.ALLOWED_ISSUE_AUTHORS), bots)
                        .toString()),
                author -> us.sameAccount(author)
                        || former.include(author)
                        || settings.trusts(author.login())
                        || (bots && author.bot()),
                text -> Text.cut(text, QUOTED));
    }

    /** The one for a request. Our own issues are listed to find a receipt in their bodies. */
    static Abridgement of(String method, URI uri, Abridgement comments) {
        if (!method.equals("GET") || uri.getQuery() == null || uri.getQuery().contains("creator=")) {
            return NONE;
        }
        if (uri.getPath().endsWith("/issues")) {
            return ISSUES;
        }
        return uri.getPath().matches(".*/(comments|reviews)") ? comments : NONE;
    }

    /** A long text's beginning, and a hash by which an edit shows. The stub of a stub is itself. */
    static String stub(String text) {
        return Text.length(text) <= STUB
                ? text
                : Text.head(text, STUB - 20) + " [cut " + Integer.toHexString(text.hashCode()) + "]";
    }

    /** What the answer is cached under. */
    URI key(URI uri) {
        return name.isEmpty() ? uri : URI.create(uri + "#" + name);
    }

    /** The page, with its texts shortened if they are many. No bytes when it is no JSON list. */
    byte[] page(InputStream in) throws IOException {
        var start = in.readNBytes(4 * WORTH_SAVING);
        if (start.length <= WORTH_SAVING) {
            return start;
        }
        var shortened = shortened(new SequenceInputStream(new ByteArrayInputStream(start), in));
        return start.length < 4 * WORTH_SAVING && start.length - shortened.length < WORTH_SAVING ? start : shortened;
    }

    private byte[] shortened(InputStream in) throws IOException {
        var bytes = new ByteArrayOutputStream();
        try (var rows = ROWS.createParser(in);
                var out = Json.MAPPER.createGenerator(bytes)) {
            if (rows.nextToken() != JsonToken.START_ARRAY) {
                return new byte[0];
            }
            out.writeStartArray();
            while (rows.nextToken() != JsonToken.END_ARRAY) {
                JsonNode row = ROWS.readTree(rows);
                spare(row).forEach(member -> replace(row, member, shorten));
                out.writeTree(row);
            }
            out.writeEndArray();
            // A connection is used again only once its answer has been read to the end.
            rows.nextToken();
        } catch (JsonProcessingException notJson) {
            return new byte[0];
        }
        return bytes.toByteArray();
    }

    /** The members of a row that need not be whole. */
    List<String> spare(JsonNode row) {
        return whole.test(Author.of(row)) ? List.of("diff_hunk") : List.of("diff_hunk", "body");
    }

    static void replace(JsonNode row, String member, UnaryOperator<String> change) {
        if (row instanceof ObjectNode object && row.path(member).isTextual()) {
            object.put(member, change.apply(Json.text(row, member)));
        }
    }
}
