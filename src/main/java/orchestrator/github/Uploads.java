package orchestrator.github;

import java.net.URI;
import java.util.Optional;
import java.util.regex.Pattern;
import orchestrator.text.Addresses;

/** Fetches what people attach to issues and comments. No request for a file carries the token. */
public final class Uploads {
    public static final int MAX_BYTES = 10 << 20;

    private static final int MAX_REDIRECTS = 3;
    private static final Pattern SOURCE = Pattern.compile("<img\\b[^>]*?\\ssrc=\"([^\"]+)\"");
    private static final Pattern UPLOAD_ID = Pattern.compile("/assets/(?:\\d+/)?([\\w-]+)$");

    private final Rest rest;
    private final Connector connector;

    /** The text that shows a file, as its path in the API. */
    public record Page(String path) {
        public static Page issue(int number) {
            return new Page("/issues/" + number);
        }

        public static Page comment(Comment comment) {
            return new Page((comment.place().isPresent() ? "/pulls" : "/issues") + "/comments/" + comment.id());
        }

        public static Page review(int pull, Comment summary) {
            return new Page("/pulls/" + pull + "/reviews/" + summary.id());
        }
    }

    /** The file can't be had. The message says why. */
    public static final class Missing extends RuntimeException {
        Missing(String why) {
            super(why, null, false, false);
        }
    }

    Uploads(Rest rest, Connector connector) {
        this.rest = rest;
        this.connector = connector;
    }

    /** Throws Missing, or Unavailable when no whole answer came. */
    public byte[] fetch(URI address, Page page, URI server) {
        var hosts = new ImageHosts(server, connector.api());
        var next = hosts.include(address) ? signed(address, page).orElse(address) : address;
        for (int hops = 0; hops <= MAX_REDIRECTS; hops++) {
            if (!hosts.include(next)) {
                throw new Missing("it is not on one of GitHub's own hosts");
            }
            var response = connector.unsigned(next, MAX_BYTES);
            if (response.statusCode() == 200) {
                return response.body();
            }
            next = Connector.location(response)
                    .orElseThrow(() -> new Missing("GitHub answered " + response.statusCode()));
        }
        throw new Missing("GitHub redirected it too often");
    }

    /** A private repository's upload is served only at the address in the rendered text, which expires in minutes. */
    private Optional<URI> signed(URI address, Page page) {
        var id = UPLOAD_ID.matcher(address.getPath());
        if (!id.find()) {
            return Optional.empty();
        }
        var html = Rest.unlessRefused(() -> rest.rendered(page.path)).orElse("");
        return SOURCE.matcher(html)
                .results()
                .flatMap(source -> Addresses.parse(source.group(1).replace("&amp;", "&")).stream())
                .filter(source -> source.getPath().contains(id.group(1)))
                .findFirst();
    }
}
