package orchestrator.run;

import orchestrator.engine.Turn;

/** What an agent is run for. A stage tells its runs apart by this. */
public enum Task {
    DECOMPOSE(Seat.DECOMPOSER, "decompose"),
    IMPLEMENT(Seat.DEVELOPER, "dev_run"),
    /** A person answered a park. */
    REPLY(Seat.DEVELOPER, "dev_run"),
    /** The requirements changed. */
    DRIFT(Seat.DEVELOPER, "dev_drift_resume"),
    REVIEW(Seat.REVIEWER, "review"),
    /** The reviewer asked for changes. */
    FINDINGS(Seat.DEVELOPER, "dev_fix"),
    FEEDBACK(Seat.DEVELOPER, "dev_fix"),
    CHECKS(Seat.DEVELOPER, "dev_fix"),
    DOCS(Seat.DEVELOPER, "docs_pass"),
    /** A head that we rewrote needs a report of its own. */
    REFRESH(Seat.DEVELOPER, "report_refresh"),
    CONFLICT(Seat.DEVELOPER, "conflict_resume"),
    QUESTION(Seat.QUESTION, "question_round"),
    QUESTION_REPLY(Seat.QUESTION, "question_resume"),
    DISCUSS(Seat.DISCUSSION, "discussion_round"),
    DISCUSS_REPLY(Seat.DISCUSSION, "discussion_resume"),
    ADJUDICATE(Seat.ADJUDICATOR, "late_adjudication"),
    /** A person wants an oversized change reworked. */
    REVISE(Seat.DEVELOPER, "late_revision");

    private final Seat seat;
    private final String route;

    Task(Seat seat, String route) {
        this.seat = seat;
        this.route = route;
    }

    public Seat seat() {
        return seat;
    }

    /** Its name in events. */
    public String route() {
        return route;
    }

    Turn.Urgency urgency() {
        return switch (this) {
            case REPLY, DRIFT, FEEDBACK, QUESTION_REPLY, DISCUSS_REPLY, REVISE -> Turn.Urgency.PEOPLE;
            case REFRESH, CONFLICT -> Turn.Urgency.BASE_REFRESH;
            default -> Turn.Urgency.ORDINARY;
        };
    }
}
