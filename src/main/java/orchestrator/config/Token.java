package orchestrator.config;

import java.nio.file.Path;
import java.util.Set;

/** A repository's GitHub token: one that a person stored, or an App's. Its text names it for a message. */
public interface Token extends Credential {
    /** Throws UncheckedIOException, saying why, when this host lacks what it takes. GitHub is not asked. */
    void check();

    /** Where the secret is kept on this host, or would be. */
    Path file();

    /** Every secret that this token has used and that may still work. */
    Set<String> seen();
}
