package orchestrator.workflow.late;

import java.io.UncheckedIOException;
import java.util.Optional;
import java.util.function.Function;
import orchestrator.config.Setting;
import orchestrator.event.LateEvent;
import orchestrator.git.Changes;
import orchestrator.git.GitFailure;
import orchestrator.github.Comment;
import orchestrator.state.Keys;
import orchestrator.state.Label;
import orchestrator.state.Park;
import orchestrator.state.late.Late;
import orchestrator.state.late.LateCycle;
import orchestrator.text.Text;
import orchestrator.workflow.Candidate;
import orchestrator.workflow.Pass;
import orchestrator.workflow.Step;
import orchestrator.workflow.effect.MoveCheckout;

/** No pull request grows past MAX_ADDED_LINES unless an operator agrees. A count that can't be taken is never small. */
public record SizeGate(Pass pass) {
    private static final int MISSES_BEFORE_PARK = 3;

    /** The push, given what must be pinned once it has landed; or the hold or park that takes its place. */
    public Step admit(Candidate candidate, Function<Step, Step> push) {
        var state = pass.state();
        var authorized = state.get(Late.AUTHORIZATION)
                .filter(granted -> granted.fingerprintFormat() == Changes.FINGERPRINT_FORMAT
                        && state.holds(Late.EXEMPT, granted.candidateSha()));
        if (!pass.setting(Setting.DECOMPOSE) && !state.has(Late.MISSES)) {
            return push.apply(Step.none());
        }
        var step = "base_unreadable";
        try {
            var base = pass.checkouts().base();
            step = "diff_failed";
            var measured = measure(base, candidate.commit());
            state.clear(Late.MISSES);
            var event = new LateEvent.LateMeasurement(facts(Optional.of(measured), Optional.of(Late.Phase.MEASURING)));
            if (!measured.oversized()) {
                LateCycle.of(state).ifPresent(cycle -> LateCycle.retire(state));
                return push.apply(Step.none().emit(event));
            }
            return authorized
                    .flatMap(granted -> exempt(granted, candidate, base))
                    .map(push)
                    .orElseGet(() -> hold(candidate, measured).emit(event));
        } catch (GitFailure | UncheckedIOException e) {
            return unmeasured(step, String.valueOf(e.getMessage()));
        }
    }

    /** What the whole pull request would add with this commit at its head. */
    public Late.Frozen measure(String base, String commit) {
        return new Late.Frozen(
                commit,
                base,
                pass.setting(Setting.MAX_ADDED_LINES),
                new Changes(pass.project().git(), base, commit).addedLines());
    }

    /** The authorized commit passes, and so does our own rewrite of it while it contributes exactly the same. */
    private Optional<Step> exempt(Late.Authorization granted, Candidate candidate, String base) {
        boolean same = granted.candidateSha().equals(candidate.commit());
        if ((!same && !granted.candidateSha().equals(candidate.checkout()))
                || !new Changes(pass.project().git(), same ? granted.baseSha() : base, candidate.commit())
                        .fingerprint()
                        .equals(granted.fingerprint())) {
            return Optional.empty();
        }
        var rebase = pass.wears(Label.RESOLVING_CONFLICT) ? "conflict_rebase" : "auto_clean_rebase";
        var transfer = new LateEvent.LateTransfer(
                facts(Optional.of(new Late.Frozen(candidate.commit(), base, null, null)), Optional.empty()),
                candidate.onApproval() ? "squash" : rebase,
                "pushed",
                granted.candidateSha(),
                granted.baseSha());
        return Optional.of(
                same
                        ? Step.none()
                        : Step.none()
                                .pin(granted.movedTo(candidate.commit(), base)::grant)
                                .emit(transfer));
    }

    private Step hold(Candidate candidate, Late.Frozen measured) {
        var state = pass.state();
        var identity = identity();
        var publication = publication();
        LateCycle.retire(state);
        state.clear(Late.RETIRED, Late.AUTHORIZATION, Keys.VERDICT);
        state.set(Late.IDENTITY, identity);
        state.set(Late.FROZEN, measured);
        state.set(Late.PHASE, Late.Phase.MEASURING);
        state.put(Late.PUBLICATION, publication);
        state.set(Late.BASELINE, baseline(pass, state.mark(Keys.ISSUE_READ)));
        candidate.bookkeeping().accept(state);
        var where = publication
                .map(over -> " #%d stays at %s.".formatted(over.publishedPrNumber(), over.publishedSha()))
                .orElse("");
        return Step.none()
                .then(new MoveCheckout(candidate.checkout(), candidate.commit()))
                .say(
                        ":straight_ruler: With %s this change adds %d lines, and the ceiling is %d, so I have not pushed it.%s An adjudicator will now see whether it can be split."
                                .formatted(candidate.commit(), measured.additions(), measured.threshold(), where))
                .moveTo(Label.DECOMPOSING);
    }

    /** The title, the body and the comments up to a watermark, as a late cycle keeps them. */
    public static Late.Baseline baseline(Pass pass, long watermark) {
        var comments = pass.conversation().counted().stream()
                .filter(comment -> comment.id() <= watermark)
                .map(Comment::body)
                .toList();
        return Late.Baseline.of(pass.issue().title(), pass.issue().body(), comments, watermark);
    }

    /** A base that can't be fetched is tried a few times before a person hears of it. */
    private Step unmeasured(String step, String why) {
        var state = pass.state();
        var detail = Text.head(
                pass.quoting().secrets().redact(why).lines().findFirst().orElse(""), 200);
        var event = new LateEvent.LateFailure(
                facts(Optional.empty(), Optional.of(Late.Phase.MEASURING)), "measurement_failed", step, detail);
        state.set(Late.MISSES, Math.min(state.count(Late.MISSES), MISSES_BEFORE_PARK) + 1);
        if (step.equals("base_unreadable")
                && state.count(Late.MISSES) <= MISSES_BEFORE_PARK
                && !pass.parks().retrying()) {
            return Step.none().emit(event).retryLater();
        }
        return pass.parks()
                .park(
                        Park.LATE_MEASUREMENT_FAILED,
                        "I could not measure this change (`" + step + "`), so I have not pushed it.\n\n"
                                + pass.quoting().output(why))
                .emit(event);
    }

    private LateEvent.Of facts(Optional<Late.Frozen> frozen, Optional<Late.Phase> phase) {
        return LateEvents.of(identity(), frozen, publication(), phase);
    }

    private Late.Identity identity() {
        var state = pass.state();
        var ancestry = state.get(Late.ANCESTRY);
        var depth = state.damaged(Late.ANCESTRY)
                ? null
                : ancestry.map(Late.Ancestry::depth).orElse(0);
        return state.get(Late.IDENTITY)
                .map(Late.Identity::nextGeneration)
                .orElse(new Late.Identity(
                        state.count(Late.RETIRED) + 1,
                        1,
                        ancestry.map(Late.Ancestry::rootIssue).orElse(pass.number()),
                        pass.number(),
                        depth));
    }

    private Optional<Late.Publication> publication() {
        return pass.label()
                .filter(Label::published)
                .map(stage -> new Late.Publication(
                        true, stage, pass.pull().number(), pass.pull().head()));
    }
}
