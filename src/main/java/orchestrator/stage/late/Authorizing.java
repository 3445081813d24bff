package orchestrator.stage.late;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.Optional;
import java.util.function.Supplier;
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
import orchestrator.workflow.effect.ProveOpen;
import orchestrator.workflow.late.Exemption;
import orchestrator.workflow.late.LateEvents;
import orchestrator.workflow.late.SizeGate;
import orchestrator.workflow.report.RewriteDebts;

/** An oversized change that is one piece is published only on an operator's word, given for that very commit. */
record Authorizing(Pass pass, LateCycle cycle) {
    private static final int MAX_BLOCKER = 4000;

    Step await(Late.Ruling ruling) {
        var frozen = cycle.measured();
        if (pass.state().parked(Park.LATE_SINGLE_DECISION)) {
            return onCommand(pass, frozen.candidateSha(), "authorize-oversized-refused", () -> frozen, this::settle);
        }
        var blocker = requireNonNullElse(ruling.splitBlocker(), "(no reason was recorded)");
        return pass.parks()
                .park(
                        Park.LATE_SINGLE_DECISION,
                        Text.paragraphs(
                                ":straight_ruler: %s adds %d lines against a ceiling of %d, and the adjudicator sees no safe way to split it:"
                                        .formatted(cycle.candidate(), frozen.additions(), frozen.threshold()),
                                pass.quoting().output(Text.cut(blocker, MAX_BLOCKER))),
                        SizeGate.howToAuthorize(cycle.candidate()));
    }

    /**
     * Grants what an operator has asked for and goes onward, or refuses a command that names anything else.
     *
     * @param refusal the name of a refusal's marker
     */
    static Step onCommand(
            Pass pass, String commit, String refusal, Supplier<Late.Frozen> measurement, Supplier<Step> onward) {
        var state = pass.state();
        var input = pass.conversation().replies();
        var command = OperatorCommand.AUTHORIZE_OVERSIZED;
        var asked = input.with(command);
        if (asked.isEmpty() && !input.hasContinue()) {
            return Step.none();
        }
        Guidance.quoted(input).markRead(state);
        var granted = asked.stream()
                .filter(comment -> command.in(comment.body()).orElseThrow().equalsIgnoreCase(commit))
                .findFirst();
        if (granted.isEmpty()) {
            return PostComment.once(
                    pass,
                    pass.number(),
                    ":warning: That authorizes nothing: it takes the held commit's full id. "
                            + SizeGate.howToAuthorize(commit),
                    Markers.of("%s:issue=%d:read=%d".formatted(refusal, pass.number(), state.mark(Keys.ISSUE_READ))));
        }
        var frozen = measurement.get();
        new Late.Authorization(
                        commit,
                        frozen.baseSha(),
                        new Changes(pass.project().git(), frozen.baseSha(), commit).fingerprint(),
                        Changes.FINGERPRINT_FORMAT,
                        requireNonNull(frozen.additions()),
                        requireNonNull(frozen.threshold()),
                        granted.get().id())
                .grant(state);
        state.unpark();
        return onward.get();
    }

    /** Whether an authorization is on record for this very measurement, and its fingerprint still holds. */
    boolean granted() {
        var granted = pass.state()
                .get(Late.AUTHORIZATION)
                .filter(terms -> terms.covers(cycle.measured())
                        && new Exemption(pass).contributes(terms, terms.baseSha(), cycle.candidate()));
        granted.ifPresent(terms -> terms.grant(pass.state()));
        return granted.isPresent();
    }

    /** Over a pull request the commit is pushed here. Before there is one, implementing publishes it. */
    Step settle() {
        var over = cycle.publication();
        if (over.isEmpty()) {
            forgetEndedPull(pass);
            return handOn(Label.IMPLEMENTING);
        }
        var lost = new LostWorktree(pass, cycle.candidate())
                .park(Park.LATE_PR_UNRECONCILED, !pass.parks().retrying());
        if (lost.isPresent()) {
            return lost.get();
        }
        var obstacle = obstacle(over.get());
        if (obstacle.isPresent()) {
            LateEvents.failure(pass, "pr_reconcile_failed");
            return pass.parks()
                    .park(
                            Park.LATE_PR_UNRECONCILED,
                            obstacle.get() + ", so I have not pushed the authorized commit.",
                            "Put that right and I will carry on. Or reply with guidance for the developer, or close this issue.");
        }
        var head = over.get().publishedSha();
        var candidate = Candidate.of(cycle.candidate(), head).refusedAs(Park.LATE_PR_UNRECONCILED);
        if (!pass.state().holds(RewriteDebts.HELD_REBASE, cycle.candidate())) {
            return pass.publisher()
                    .publishUnmeasured(candidate, handOn(over.get().sourceStage()));
        }
        // A rebase onto the base is reported and reviewed again, wherever it was made.
        var debts = new RewriteDebts(pass);
        var debt = debts.forRebase(head, cycle.candidate());
        return debts.fit(debt)
                ? pass.publisher().publishUnmeasured(candidate.owing(debt), handOn(Label.VALIDATING))
                : pass.parks()
                        .park(
                                Park.LATE_PR_UNRECONCILED,
                                "My pinned comment has no room to note that the authorized rebase needs a new report, so I have not pushed it. Make room in that comment.");
    }

    /** Ends a cycle whose label has been handed on. It is a step of its own, so that a close until now cancels it. */
    Optional<Step> retireIfHandedOn() {
        var state = pass.state();
        boolean published = cycle.publication().isPresent();
        if ((published ? !state.holds(Keys.PUSHED, cycle.candidate()) : !pass.wears(Label.IMPLEMENTING))
                || !state.holds(Late.EXEMPT, cycle.candidate())
                || !state.has(Late.AUTHORIZATION)) {
            return Optional.empty();
        }
        var retired = ProveOpen.thenRetire(pass);
        return Optional.of(
                published
                        ? retired.goOn(pass)
                        : retired.pin(later -> {
                                    later.set(Late.OWED_PUSH, cycle.candidate());
                                    later.set(Late.OWED_PUSH_BASIS, "authorization");
                                })
                                .again());
    }

    private Optional<String> obstacle(Late.Publication over) {
        var state = pass.state();
        var pull = pass.pull(over.publishedPrNumber());
        boolean pushed = pull.head().equals(cycle.candidate())
                && (state.holds(Keys.PUSHED, cycle.candidate()) || state.holds(Late.OWED_PUSH, cycle.candidate()));
        if (!pull.open()
                || pull.fork()
                || !pull.branch().equals(pass.branch())
                || !state.holds(Keys.PULL, pull.number())
                || !(pushed || pull.head().equals(over.publishedSha()))) {
            return Optional.of("#%d is no longer this issue's open pull request at %s"
                    .formatted(pull.number(), over.publishedSha()));
        }
        return Unpublished.cleanOn(pass, cycle.candidate())
                ? Optional.empty()
                : Optional.of("The checkout is no longer clean on " + cycle.candidate());
    }

    /** Implementing would take an ended pull request for the end of the issue. */
    static void forgetEndedPull(Pass pass) {
        if (pass.findPull().filter(pull -> !pull.open()).isPresent()) {
            pass.state().set(Keys.BRANCH, pass.branch());
            pass.state().clear(Keys.PULL);
        }
    }

    private Step handOn(Label onward) {
        var state = pass.state();
        var granted = state.get(Late.AUTHORIZATION).orElseThrow();
        var operator = pass.thread(pass.number()).stream()
                .filter(comment -> comment.id() == granted.commentId())
                .map(comment -> comment.author().login())
                .findFirst();
        var rationale = state.get(Late.RULING)
                .map(Late.Ruling::rationale)
                .filter(text -> !text.isBlank() && Text.length(text) <= Adjudicator.MAX_RATIONALE)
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
                .again();
    }
}
