package orchestrator.config;

import java.util.Optional;

/** What a request to GitHub is signed with. */
public interface Credential {
    /** An App's own account, whose login ends in [bot]. */
    record AppAccount(String login, long id) {}

    /** The secret as it is now. Empty for a request that is not signed. */
    String value();

    /** Values with equal keys share one rate limit. */
    default String rateLimitKey(String value) {
        return value;
    }

    /** Hears that GitHub did not accept this value. True when asking again will give another. */
    default boolean discard(String refused) {
        return false;
    }

    /** Known from an App's first value on. Always empty for a token that a person made. */
    default Optional<AppAccount> app() {
        return Optional.empty();
    }
}
