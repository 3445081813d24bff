package orchestrator.text;

import java.net.URI;
import java.net.URISyntaxException;
import java.util.Optional;

/** Web addresses as people write them. */
public final class Addresses {
    private Addresses() {}

    /** Empty unless it has a scheme and a host. */
    public static Optional<URI> parse(String text) {
        try {
            return Optional.of(new URI(text.strip().replace(" ", "%20")))
                    .filter(address -> address.getScheme() != null && address.getHost() != null);
        } catch (URISyntaxException e) {
            return Optional.empty();
        }
    }
}
