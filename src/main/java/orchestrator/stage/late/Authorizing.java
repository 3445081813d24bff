package orchestrator.stage.late;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import orchestrator.git.Changes;
import orchestrator.state.Keys;
import orchestrator.state.Label;
import orchestrator.state.Markers;
import orchestrator.state.Park;
import orchestrator.state.late.Late;
import orchestrator.state.late.LateCycle;
import orchestrator.text.Text;
import orchestrator.workflow.Candidate;
import orchestrator.workflow.Pass;
import orchestrator.workflow.Step;
import orchestrator.workflow.conversation.OperatorCommand;
import orchestrator.workflow.effect.HoldPull;
import orchestrator.workflow.effect.PostComment;
import orchestrator.workflow.late.LateEvents;

/** An oversized change that is one piece is published only on an operator's word, given for that very commit. */
record Authorizing(Pass pass, LateCycle cycle) {
    Step await(Late.Ruling ruling) {
        var state = pass.state();
        var frozen = cycle.measured();
        var wayOut =
                "To publish it whole, reply with this line alone:\n\n`/orchestrator authorize-oversized %s`\n\nOr reply with guidance, and the developer will revise it."
                        .formatted(cycle.candidate());
        if (!state.parked(Park.LATE_SINGLE_DECISION)) {
            return pass.parks()
                    .park(
                            Park.LATE_SINGLE_DECISION,
                            Text.paragraphs(
                                    ":straight_ruler: %s adds %d lines against a ceiling of %d, and the adjudicator sees no safe way to split it:"
                                            .formatted(cycle.candidate(), frozen.additions(), frozen.threshold()),
                                    pass.quoting()
                                            .output(Text.head(
                                                    requireNonNullElse(
                                                            ruling.splitBlocker(), "(no reason was recorded)"),
                                                    4000))),
                            wayOut);
        }
        var input = pass.conversation().unread();
        var command = OperatorCommand.AUTHORIZE_OVERSIZED;
        var asked = input.with(command);
        if (asked.isEmpty() && !input.hasContinue()) {
            return Step.none();
        }
        Guidance.quoted(input).markRead(state);
        var granted = asked.stream()
                .filter(comment -> command.in(comment.body()).orElseThrow().equalsIgnoreCase(cycle.candidate()))
                .findFirst();
        if (granted.isEmpty()) {
            var receipt = Markers.of("authorize-oversized-refused:issue=%d:read=%d"
                    .formatted(pass.number(), state.mark(Keys.ISSUE_READ)));
            return PostComment.once(
                    pass,
                    pass.number(),
                    ":warning: That authorizes nothing: it takes the held commit's full id. " + wayOut,
                    receipt);
        }
        var fingerprint = new Changes(pass.project().git(), frozen.baseSha(), frozen.candidateSha()).fingerprint();
        new Late.Authorization(
                        frozen.candidateSha(),
                        frozen.baseSha(),
                        fingerprint,
                        Changes.FINGERPRINT_FORMAT,
                        requireNonNull(frozen.additions()),
                        requireNonNull(frozen.threshold()),
                        granted.get().id())
                .grant(state);
        state.unpark();
        return settle();
    }

    /** Over a pull request the commit is pushed here. Before there is one, implementing publishes it. */
    Step settle() {
        var state = pass.state();
        var over = cycle.publication();
        if (over.isEmpty()) {
            forgetEndedPull(pass);
            return finish(Label.IMPLEMENTING).again();
        }
        var pull = pass.pull(over.get().publishedPrNumber());
        boolean pushed = pull.head().equals(cycle.candidate()) && state.holds(Keys.PUSHED, cycle.candidate());
        if (!pull.open()
                || !state.holds(Keys.PULL, pull.number())
                || !(pushed || pull.head().equals(over.get().publishedSha()))) {
            LateEvents.failure(pass, "pr_reconcile_failed");
            return pass.parks()
                    .park(
                            Park.LATE_PR_UNRECONCILED,
                            "#%d is no longer open at %s, so I have not pushed the authorized commit. Put it back, or reply with guidance for the developer."
                                    .formatted(pull.number(), over.get().publishedSha()));
        }
        var source = over.get().sourceStage();
        var onward = state.has(Keys.REWRITE_DEBT) && source != Label.RESOLVING_CONFLICT ? Label.VALIDATING : source;
        return pass.publisher()
                .publishUnmeasured(
                        Candidate.of(cycle.candidate(), over.get().publishedSha())
                                .refusedAs(Park.LATE_PR_UNRECONCILED),
                        finish(onward));
    }

    /** Implementing would take an ended pull request for the end of the issue. */
    static void forgetEndedPull(Pass pass) {
        if (pass.findPull().filter(pull -> !pull.open()).isPresent()) {
            pass.state().set(Keys.BRANCH, pass.branch());
            pass.state().clear(Keys.PULL);
        }
    }

    private Step finish(Label onward) {
        var state = pass.state();
        var granted = state.get(Late.AUTHORIZATION).orElseThrow();
        var operator = pass.thread(pass.number()).stream()
                .filter(comment -> comment.id() == granted.commentId())
                .map(comment -> comment.author().login())
                .findFirst();
        var rationale = state.get(Late.RULING)
                .map(Late.Ruling::rationale)
                .map(text -> "Decomposer rationale:\n\n" + pass.quoting().output(text));
        return Step.none()
                .then(new HoldPull(false))
                .say(Text.paragraphs(
                        ":unlock: %s authorized %s, which adds %d lines against a ceiling of %d. Only that commit is exempt: any further change is measured again."
                                .formatted(
                                        operator.map(login -> "@" + login).orElse("An operator"),
                                        granted.candidateSha(),
                                        granted.additions(),
                                        granted.threshold()),
                        rationale.orElse("Decomposer rationale was not recorded.")))
                .moveTo(onward)
                .pin(LateCycle::retire);
    }
}
