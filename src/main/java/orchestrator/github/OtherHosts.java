package orchestrator.github;

import java.time.Duration;
import java.util.List;

/** What requests to GitHub must heed when several hosts serve the same repositories. */
public interface OtherHosts {
    OtherHosts NONE = new OtherHosts() {
        @Override
        public int sharing() {
            return 1;
        }

        @Override
        public Duration reserveCreation(String account, List<Allowance> allowances) {
            return Duration.ZERO;
        }

        @Override
        public void beforeWrite() {}
    };

    /** So many units in any span of time. */
    record Allowance(int units, Duration span) {}

    /** How many daemons are polling, this one included. */
    int sharing();

    /** Takes one unit of each of the account's allowances and gives zero, or gives the wait until there is one. */
    Duration reserveCreation(String account, List<Allowance> allowances);

    /** The last thing before a write or a push is sent. Throws Unavailable when this host may have lost its issues. */
    void beforeWrite();
}
