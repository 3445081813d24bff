package orchestrator.split;

import orchestrator.state.Shapes;

/** Something that a cycle made outside the issue, and must account for before the issue ends. */
public record Resource(Kind kind, String target, State state) {
    public enum Kind {
        SNAPSHOT_REF,
        BRANCH,
        PLAN_PR,
        CHILD
    }

    public enum State {
        PENDING,
        RETAINED,
        RECLAIMING,
        FAILED,
        RECONCILED
    }

    public Resource {
        Shapes.present(kind, target, state);
    }

    public Resource in(State next) {
        return new Resource(kind, target, next);
    }

    /** Whether this is a branch or snapshot that has yet to be deleted. */
    public boolean undeleted() {
        return state != State.RECONCILED && (kind == Kind.BRANCH || kind == Kind.SNAPSHOT_REF);
    }
}
