package orchestrator.stage.oversized;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import orchestrator.conversation.Conversation;
import orchestrator.conversation.OperatorCommand;
import orchestrator.conversation.ReadState;
import orchestrator.conversation.Surface;
import orchestrator.engine.Branch;
import orchestrator.engine.Parking;
import orchestrator.engine.PostComment;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.git.Changes;
import orchestrator.github.Comment;
import orchestrator.publish.Candidate;
import orchestrator.publish.WaitingPush;
import orchestrator.review.Reports;
import orchestrator.review.ReviewState;
import orchestrator.sizegate.Authorization;
import orchestrator.sizegate.Cycle;
import orchestrator.sizegate.Exemption;
import orchestrator.sizegate.ExemptionState;
import orchestrator.sizegate.GateEvents;
import orchestrator.sizegate.GateState;
import orchestrator.sizegate.HoldPull;
import orchestrator.sizegate.Measurement;
import orchestrator.sizegate.ProveOpen;
import orchestrator.sizegate.Publication;
import orchestrator.sizegate.Ruling;
import orchestrator.sizegate.SizeGate;
import orchestrator.state.Change;
import orchestrator.state.Label;
import orchestrator.state.Markers;
import orchestrator.state.Park;
import orchestrator.text.Text;

/** An oversized change that is one piece is published only on an operator's word, given for that very commit. */
record Authorizing(View view, Cycle cycle) {
    private static final int MAX_BLOCKER = 4000;

    Step await(Ruling ruling) {
        var measured = cycle.measured();
        if (view.parked(Park.LATE_SINGLE_DECISION)) {
            return onCommand(
                    view,
                    cycle.candidate(),
                    "authorize-oversized-refused",
                    () -> measured,
                    next -> new Authorizing(next, cycle).publish());
        }
        return Step.park(
                Park.LATE_SINGLE_DECISION,
                Text.paragraphs(
                        ":straight_ruler: %s adds %d lines, the limit is %d, and the planner sees no safe way to split it:"
                                .formatted(cycle.candidate(), measured.additions(), measured.threshold()),
                        view.quoting()
                                .output(Text.cut(
                                        requireNonNullElse(ruling.splitBlocker(), "(no reason was recorded)"),
                                        MAX_BLOCKER))),
                SizeGate.howToAuthorize(cycle.candidate()));
    }

    /**
     * Grants what an operator has asked for and goes onward, or refuses a command that names anything else.
     *
     * @param refusal the name of a refusal's marker
     */
    static Step onCommand(
            View view, String commit, String refusal, Supplier<Measurement> measurement, Function<View, Step> onward) {
        var input = new Conversation(view).replies();
        var command = OperatorCommand.AUTHORIZE_OVERSIZED;
        var asked = input.with(command);
        if (asked.isEmpty() && !input.hasContinue()) {
            return Step.none();
        }
        return view.after(
                input.quoted().commentsOnly().markedRead(),
                read -> asked.stream()
                        .filter(comment ->
                                command.in(comment.body()).orElseThrow().equalsIgnoreCase(commit))
                        .findFirst()
                        .map(comment -> read.after(
                                ExemptionState.granted(terms(view, measurement.get(), comment))
                                        .and(Parking.lifted()),
                                onward))
                        .orElseGet(() -> PostComment.once(
                                view,
                                view.number(),
                                ":warning: That authorizes nothing: it takes the oversized commit's full id. "
                                        + SizeGate.howToAuthorize(commit),
                                Markers.of("%s:issue=%d:read=%d"
                                        .formatted(
                                                refusal,
                                                view.number(),
                                                ReadState.of(read).upTo(Surface.ISSUE))))));
    }

    /** The authorization that is on record for this very measurement, if its fingerprint still holds. */
    Optional<Authorization> granted() {
        return ExemptionState.of(view)
                .authorization()
                .filter(terms -> terms.covers(cycle.measured())
                        && new Exemption(view).contributes(terms, terms.baseSha(), cycle.candidate()));
    }

    /** Over a pull request the commit is pushed here. Before there is one, implementing publishes it. */
    Step publish() {
        return cycle.publication()
                .map(over -> new LostWorktree(view, cycle.candidate())
                        .park(Park.LATE_PR_UNRECONCILED, !view.retrying())
                        .or(() -> obstacle(over).map(this::parkOn))
                        .orElseGet(() -> push(over)))
                .orElseGet(() -> handOn(Label.IMPLEMENTING).with(endedPullForgotten(view)));
    }

    /** Ends a cycle whose label has been handed on. It is a step of its own, so that a close until now cancels it. */
    Optional<Step> retireIfHandedOn() {
        var exemption = ExemptionState.of(view);
        boolean published = cycle.publication().isPresent();
        if (!(published ? Branch.of(view).wePushed(cycle.candidate()) : view.wears(Label.IMPLEMENTING))
                || !exemption.names(cycle.candidate())
                || exemption.authorization().isEmpty()) {
            return Optional.empty();
        }
        var retired = ProveOpen.thenRetire(view);
        return Optional.of(
                published
                        ? retired.continueSoon()
                        : retired.onceLanded(WaitingPush.authorized(cycle.candidate()))
                                .continueNow());
    }

    /** Implementing would take an ended pull request for the end of the issue. */
    static Change endedPullForgotten(View view) {
        return Branch.named(view.git().branch())
                .and(Branch.withoutPull())
                .onlyIf(view.findPull().filter(pull -> !pull.open()).isPresent());
    }

    private static Authorization terms(View view, Measurement measured, Comment command) {
        return new Authorization(
                measured.candidateSha(),
                measured.baseSha(),
                view.git().changes(measured.baseSha(), measured.candidateSha()).fingerprint(),
                Changes.FINGERPRINT_FORMAT,
                requireNonNull(measured.additions()),
                requireNonNull(measured.threshold()),
                command.id());
    }

    private Step push(Publication over) {
        var candidate = Candidate.of(Candidate.Kind.AUTHORIZED, cycle.candidate(), over.publishedSha());
        if (!GateState.of(view).heldRebase().equals(Optional.of(cycle.candidate()))) {
            return new SizeGate(view).publish(candidate, handOn(over.sourceStage()));
        }
        // A rebase onto the base is reported and reviewed again, wherever it was made.
        var reports = new Reports(view);
        var needsReport =
                reports.rewritten(over.publishedSha(), cycle.candidate()).and(ReviewState.afresh());
        return reports.roomFor(needsReport)
                ? new SizeGate(view).publish(candidate.recording(needsReport), handOn(Label.VALIDATING))
                : Step.park(
                        Park.LATE_PR_UNRECONCILED,
                        "My pinned comment has no room to note that the authorized rebase needs a new report, so I have not pushed it. Make room in that comment.");
    }

    private Optional<String> obstacle(Publication over) {
        var branch = Branch.of(view);
        var pull = view.pull(over.publishedPrNumber());
        boolean pushed = pull.head().equals(cycle.candidate())
                && (branch.wePushed(cycle.candidate()) || WaitingPush.of(view).is(cycle.candidate()));
        if (!pull.open()
                || pull.fork()
                || !pull.branch().equals(view.git().branch())
                || !branch.hasPull(pull.number())
                || !(pushed || pull.head().equals(over.publishedSha()))) {
            return Optional.of("#%d is no longer this issue's open pull request at %s"
                    .formatted(pull.number(), over.publishedSha()));
        }
        return view.git().cleanOn(cycle.candidate())
                ? Optional.empty()
                : Optional.of("The checkout is no longer clean on " + cycle.candidate());
    }

    private Step parkOn(String obstacle) {
        return GateEvents.failed(
                view,
                "pr_reconcile_failed",
                Step.park(
                        Park.LATE_PR_UNRECONCILED,
                        obstacle + ", so I have not pushed the authorized commit.",
                        "Put that right and I will carry on. Or reply with guidance for the developer, or close this issue."));
    }

    private Step handOn(Label onward) {
        var granted = ExemptionState.of(view).authorization().orElseThrow();
        var operator = view.thread(view.number()).stream()
                .filter(comment -> comment.id() == granted.commentId())
                .map(comment -> "@" + comment.author().login())
                .findFirst();
        var rationale = GateState.of(view)
                .ruling()
                .map(Ruling::rationale)
                .filter(text -> !text.isBlank() && Text.length(text) <= Adjudicator.MAX_RATIONALE)
                .map(text -> "The planner's reason for not splitting it:\n\n"
                        + view.quoting().output(text));
        return Step.of(new HoldPull(false))
                .say(Text.paragraphs(
                        ":unlock: %s authorized %s, which adds %d lines where the limit is %d. Only that commit is exempt: any further change is measured again."
                                .formatted(
                                        operator.orElse("An operator"),
                                        granted.candidateSha(),
                                        granted.additions(),
                                        granted.threshold()),
                        rationale.orElse("The planner gave no reason for not splitting it.")))
                .moveTo(onward)
                .continueNow();
    }
}
