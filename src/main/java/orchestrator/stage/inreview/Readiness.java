package orchestrator.stage.inreview;

import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import orchestrator.conversation.Conversation;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.event.Wait;
import orchestrator.github.PullRequest;
import orchestrator.github.Review;
import orchestrator.review.DocsState;
import orchestrator.review.FixRound;
import orchestrator.review.Ping;
import orchestrator.review.PingState;
import orchestrator.review.VerifyGate;
import orchestrator.review.VerifyState;
import orchestrator.review.WhileApproved;
import orchestrator.run.Seat;
import orchestrator.run.Session;
import orchestrator.state.Park;
import orchestrator.text.Text;

/** Decides whether the pull request's head is ready to merge, and says so once. The daemon never merges. */
record Readiness(View view) {
    Step next() {

        var pull = view.pull();
        boolean pinged = PingState.of(view).standsFor(pull.head());
        if (pull.mergeable().isEmpty() && !pinged) {
            return askAgain(
                            view,
                            Session.of(view, Seat.DEVELOPER)
                                    .lastRun()
                                    .orElse(view.issue()
                                            .updatedAt()
                                            .minus(view.github().clockAhead())),
                            Duration.ofSeconds(1))
                    .waitingFor("GitHub to say whether it can be merged");
        }
        if (pull.mergeable().equals(Optional.of(false))) {
            return Step.parkOnce(
                    Park.UNMERGEABLE,
                    ":warning: #%d cannot be merged into `%s` at %s."
                            .formatted(pull.number(), view.target().baseBranch(), pull.head()),
                    "Resolve the conflict yourself, or change the label to `workflow:resolving_conflict` to have the developer do it.");
        }
        if (pull.draft()) {
            return Step.of(PingState.parkLifted())
                    .waitingFor(Wait.forPerson("its pull request to leave draft", "Mark it as ready for review.")
                            .onThePull());
        }
        var opinions = opinions(pull.head());
        boolean documented = DocsState.of(view).doneFor(pull.head());
        if (opinions.contains(Review.State.CHANGES_REQUESTED)
                || !(documented || opinions.contains(Review.State.APPROVED))) {
            return Step.of(PingState.parkLifted())
                    .waitingFor(Wait.forPerson(
                                    "a person's approval",
                                    "Approve the pull request, or comment on it to ask for changes.")
                            .onThePull());
        }
        return new VerifyGate(view)
                .pending(FixRound.askedAt(view.now()))
                .orElseGet(() -> view.after(
                        VerifyState.roundsReset(), verified -> new Readiness(verified).onceChecksPass(pinged)));
    }

    private Step onceChecksPass(boolean pinged) {
        return new CheckGate(view)
                .unlessHolding(note -> view.after(
                        PingState.parkLifted(),
                        next -> pinged || next.parked() ? Step.none() : ping(view.pull(), note.get())));
    }

    /** Looks again soon at first, and less often the longer the wait has been. */
    static Step askAgain(View view, Instant since, Duration soonest) {
        var wait = Duration.between(since, view.now()).dividedBy(4);
        return Step.none()
                .wakeAt(view.now()
                        .plus(Collections.min(
                                List.of(Collections.max(List.of(wait, soonest)), Duration.ofMinutes(1)))));
    }

    private Step ping(PullRequest pull, String note) {
        var text = Text.paragraphs(
                "%s #%d is ready to merge at %s.".formatted(view.mentions(), pull.number(), pull.head()), note);
        return Step.of(WhileApproved.of(view, pull.head(), Ping.of(view, text)));
    }

    /** Each trusted reviewer's last word on this head. */
    private Collection<Review.State> opinions(String head) {
        return Review.lastWords(view.reviews().stream()
                        .filter(review -> review.commit().equals(head)
                                && new Conversation(view)
                                        .trusts(review.summary().author())))
                .stream()
                .map(Review::state)
                .toList();
    }
}
