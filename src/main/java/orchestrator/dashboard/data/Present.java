package orchestrator.dashboard.data;

import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import orchestrator.analytics.Board;
import orchestrator.analytics.Overview;

/**
 * Where issues are now. A daemon on this host knows that of its repositories. Of others, the last records must do.
 *
 * @param served the repositories of the daemons that run here
 */
public record Present(Overview overview, Set<String> served, Instant now) {
    /** The stage that it is in or ended in, up to now. Empty when it was deleted, or closed with no ending. */
    public Optional<IssueHistory.Stay> stay(IssueFacts issue) {
        var recorded = issue.lastStay();
        var card = served.contains(issue.repo()) ? overview.card(issue.key()) : Optional.<Board.Card>empty();
        return card.map(known -> recorded.filter(stay -> stay.stage().equals(known.stage()))
                        .orElseGet(() -> new IssueHistory.Stay(
                                known.stage(), known.since().getEpochSecond(), 0, true)))
                .or(() -> recorded.filter(stay -> stay.ending() || !served.contains(issue.repo())))
                .map(stay -> stay.until(Math.max(stay.from(), now.getEpochSecond())));
    }

    /** The same, unless the issue has ended. */
    public Optional<IssueHistory.Stay> openStay(IssueFacts issue) {
        return stay(issue).filter(stay -> !stay.ending());
    }
}
