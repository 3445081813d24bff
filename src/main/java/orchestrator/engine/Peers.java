package orchestrator.engine;

import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** The other hosts that serve one repository. A host that is alone has {@link #NONE}, and every answer is yes. */
public interface Peers {
    Peers NONE = new Peers() {};

    /** What needs one host at a time. */
    enum Purpose {
        /** A pass, which only the issue's owner may take, if it has one. */
        PASS,
        /** Other work on the issue, such as its parent's. Any host may do that between two passes. */
        VISIT,
        /** Saying that an issue was closed, which cannot wait for a pass to end. */
        CLOSE_NOTICE,
        /** Creating the repository's labels. */
        LABELS
    }

    /** An issue's place in the queue for a slot. The smaller goes first. */
    record Place(Turn.Urgency urgency, int issue) {}

    /** This host's scheduler, as the others need it. */
    interface Listener {
        /** The first issue in the queue, if only the repository's limit keeps it waiting. */
        Optional<Place> firstWaiting();

        /** How many of the repository's slots other hosts have, or are ahead in the queue for. */
        void slotsElsewhere(int count);

        /** An issue that this host was refused may now be had. */
        void available(int issue);

        /** The host is back from a pause. */
        void resumed();
    }

    /** The name under which pinned states know this host; empty when it is alone. */
    default Optional<String> self() {
        return Optional.empty();
    }

    /** From now on this host counts as serving the repository, and owns these issues unless another does. */
    default void serve(Listener listener, Supplier<List<Integer>> checkedOut) {}

    /** Runs the work while no other host does the same. Never waits: throws Claims.Taken. */
    default <T> T exclusively(Purpose purpose, int issue, Supplier<T> work) {
        return work.get();
    }

    /** During a pass: throws Claims.Elsewhere unless the host that the pinned state names is gone. */
    default void deferTo(int issue, String host) {}

    /** During a pass: whether the issue stays with this host afterwards. */
    default void own(int issue, boolean stays) {}

    /** During a pass. False when the repository's limit is reached by all hosts together. */
    default boolean takeSlot(int issue) {
        return true;
    }

    default void releaseSlot(int issue) {}
}
