package orchestrator.stage.inreview;

import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import orchestrator.github.PullRequest;
import orchestrator.github.Review;
import orchestrator.state.Keys;
import orchestrator.state.Park;
import orchestrator.text.Text;
import orchestrator.workflow.Pass;
import orchestrator.workflow.Step;
import orchestrator.workflow.effect.Ping;
import orchestrator.workflow.effect.Provided;

/** Decides whether the pull request's head is ready to merge, and says so once. The daemon never merges. */
record Readiness(Pass pass) {
    Step next() {
        var state = pass.state();
        var pull = pass.pull();
        boolean pinged = state.holds(Keys.PINGED, pull.head());
        if (pull.mergeable().isEmpty() && !pinged) {
            return askAgain(
                            pass,
                            state.get(Keys.LAST_AGENT_ACTION_AT)
                                    .orElse(pass.issue().updatedAt()),
                            Duration.ofSeconds(1))
                    .waitingFor("GitHub to say whether it can be merged");
        }
        if (pull.mergeable().equals(Optional.of(false))) {
            return pass.parks()
                    .parkOnce(
                            Park.UNMERGEABLE,
                            ":warning: #%d cannot be merged into `%s` at %s."
                                    .formatted(
                                            pull.number(),
                                            pass.project().target().baseBranch(),
                                            pull.head()),
                            "Resolve the conflict yourself, or change the label to `workflow:resolving_conflict` to have the developer do it.");
        }
        if (pull.draft()) {
            state.unparkPing();
            return Step.none().waitingFor("a person to mark its draft as ready for review");
        }
        var opinions = opinions(pull.head());
        boolean documented = state.holds(Keys.DOCS_CHECKED, pull.head()) && state.has(Keys.DOCS_VERDICT);
        if (opinions.contains(Review.State.CHANGES_REQUESTED)
                || !(documented || opinions.contains(Review.State.APPROVED))) {
            state.unparkPing();
            return Step.none().waitingFor("a person's approval of its head");
        }
        return new CheckGate(pass).unlessHolding(note -> {
            state.unparkPing();
            return pinged || state.parked() ? Step.none() : ping(pull, note.get());
        });
    }

    /** Looks again soon at first, and less often the longer the wait has been. */
    static Step askAgain(Pass pass, Instant since, Duration soonest) {
        var wait = Duration.between(since, pass.now()).dividedBy(4);
        return Step.none()
                .wakeAt(pass.now()
                        .plus(Collections.min(
                                List.of(Collections.max(List.of(wait, soonest)), Duration.ofMinutes(1)))));
    }

    private Step ping(PullRequest pull, String note) {
        var text = Text.paragraphs(
                "%s #%d is ready to merge at %s."
                        .formatted(pass.project().target().settings().mentions(), pull.number(), pull.head()),
                note);
        return Step.none().then(Provided.unchanged(pass, Ping.of(pass, text)));
    }

    /** Each trusted reviewer's last word on this head. */
    private Collection<Review.State> opinions(String head) {
        return Review.lastWords(pass.view().reviews(pass.pull()).stream()
                        .filter(review -> review.commit().equals(head)
                                && pass.conversation().trusts(review.summary().author())))
                .stream()
                .map(Review::state)
                .toList();
    }
}
