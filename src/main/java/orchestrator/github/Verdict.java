package orchestrator.github;

import java.util.Comparator;
import java.util.stream.Stream;

/** What to make of a reading, given what we have just written. The later the constant, the worse. */
enum Verdict {
    /** It shows our write, or what a person has done since. */
    BELIEVE,
    /** It may come from a server that lags, and it is soon enough to wait for that. */
    READ_AGAIN,
    /** It is surely older than our write, and has been for too long to go on waiting. */
    GIVE_UP;

    static Verdict worst(Stream<Verdict> verdicts) {
        return verdicts.max(Comparator.naturalOrder()).orElse(BELIEVE);
    }

    Verdict and(Verdict other) {
        return worst(Stream.of(this, other));
    }
}
