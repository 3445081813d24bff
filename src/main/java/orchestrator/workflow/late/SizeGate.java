package orchestrator.workflow.late;

import java.io.UncheckedIOException;
import java.util.Optional;
import java.util.function.Function;
import orchestrator.config.Setting;
import orchestrator.event.LateEvent;
import orchestrator.git.Changes;
import orchestrator.git.GitFailure;
import orchestrator.github.Comment;
import orchestrator.process.Unavailable;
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
import orchestrator.workflow.effect.MoveCheckout;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** No pull request grows past MAX_ADDED_LINES unless an operator agrees. A count that can't be taken is never small. */
public record SizeGate(Pass pass) {
    private static final Logger LOG = LoggerFactory.getLogger(SizeGate.class);
    private static final int MISSES_BEFORE_PARK = 3;

    /** The push, given what must be pinned once it has landed; or the hold or park that takes its place. */
    public Step admit(Candidate candidate, Function<Step, Step> push) {
        var state = pass.state();
        boolean begun =
                state.has(Late.MISSES) || state.has(Late.STUMBLE) || state.holds(Late.CANDIDATE, candidate.commit());
        var unmeasured = exempt(candidate)
                .or(() -> Optional.of(Step.none()).filter(step -> !begun && !pass.setting(Setting.DECOMPOSE)));
        if (unmeasured.isPresent()) {
            LateCycle.retire(state);
            return push.apply(unmeasured.get());
        }
        String base;
        try {
            base = pass.checkouts().base();
        } catch (GitFailure e) {
            return stumbled(Late.Stumble.BASE_UNREADABLE, e);
        }
        state.clear(Late.MISSES);
        Late.Frozen measured;
        try {
            measured = measure(base, candidate.commit());
        } catch (Unavailable | UncheckedIOException e) {
            return stumbled(Late.Stumble.DIFF_FAILED, e);
        }
        var event = new LateEvent.LateMeasurement(facts(Optional.of(measured), Optional.of(Late.Phase.MEASURING)));
        if (measured.oversized()) {
            boolean unauthorized = state.holds(Late.EXEMPT, candidate.commit()) && !state.has(Late.AUTHORIZATION);
            return (unauthorized ? askOperator(measured) : hold(candidate, measured)).emit(event);
        }
        int cycle = identity().cycleId();
        LateCycle.retire(state);
        state.set(Late.RETIRED, cycle);
        return push.apply(Step.none().emit(event));
    }

    /** Parks on a candidate that cannot be measured as it stands. Nothing is pushed or discarded. */
    public Step refuse(String notice, String wayOut) {
        return pass.parks().park(Park.LATE_MEASUREMENT_FAILED, notice, wayOut).emit(failure(null, null));
    }

    /** What a notice says about letting a commit through. */
    public static String howToAuthorize(String commit) {
        return "To publish it whole, reply with this line alone:\n\n`/orchestrator authorize-oversized %s`\n\nOr reply with guidance, and the developer will revise it."
                .formatted(commit);
    }

    /** Whether a commit adds to this base exactly what was authorized. What cannot be read does not. */
    public boolean contributes(Late.Authorization granted, String base, String commit) {
        try {
            return granted.fingerprintFormat() == Changes.FINGERPRINT_FORMAT
                    && new Changes(pass.project().git(), base, commit)
                            .fingerprint()
                            .equals(granted.fingerprint());
        } catch (GitFailure e) {
            LOG.warn("{}: {} has no fingerprint: {}", pass, commit, e.getMessage());
            return false;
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

    /** The authorized commit passes, and so does a rewrite of it while it contributes exactly the same. */
    private Optional<Step> exempt(Candidate candidate) {
        return pass.state()
                .get(Late.AUTHORIZATION)
                .filter(granted -> pass.state().holds(Late.EXEMPT, granted.candidateSha()))
                .flatMap(granted -> granted.candidateSha().equals(candidate.commit())
                        ? Optional.of(Step.none())
                                .filter(step -> contributes(granted, granted.baseSha(), candidate.commit()))
                        : rewriteKind(granted, candidate).flatMap(kind -> transfer(granted, candidate.commit(), kind)));
    }

    /** Empty for anything but our own squash, rewording or rebase of the authorized commit. */
    private Optional<String> rewriteKind(Late.Authorization granted, Candidate candidate) {
        var exempt = granted.candidateSha();
        if (pass.wears(Label.RESOLVING_CONFLICT)) {
            // This stage may have rebased the checkout itself by now.
            return Optional.of("conflict_rebase")
                    .filter(kind -> candidate.builtOn().equals(exempt)
                            && !pass.history().contains(candidate.commit(), exempt));
        }
        return Optional.of(candidate.refusal() == Park.AUTO_BASE_REBASE_PUSH_FAILED ? "auto_clean_rebase" : "squash")
                .filter(kind -> candidate.checkout().equals(exempt));
    }

    private Optional<Step> transfer(Late.Authorization granted, String commit, String kind) {
        var base = pass.checkouts().base();
        if (!contributes(granted, base, commit)) {
            return Optional.empty();
        }
        var facts = facts(Optional.of(new Late.Frozen(commit, base, null, null)), Optional.empty());
        return Optional.of(Step.none()
                .pin(granted.movedTo(commit, base)::grant)
                .emit(new LateEvent.LateTransfer(facts, kind, "pushed", granted.candidateSha(), granted.baseSha())));
    }

    /** Older versions of the original exempted a commit on the adjudicator's word alone. */
    private Step askOperator(Late.Frozen measured) {
        return pass.parks()
                .park(
                        Park.LATE_UNAUTHORIZED_EXEMPTION,
                        ":straight_ruler: %s adds %d lines against a ceiling of %d. It was ruled one change, but no operator has authorized it."
                                .formatted(measured.candidateSha(), measured.additions(), measured.threshold()),
                        Text.paragraphs(
                                howToAuthorize(measured.candidateSha()),
                                Markers.of("unauthorized-exemption-parked:issue=%d:candidate=%s"
                                        .formatted(pass.number(), measured.candidateSha()))));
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
    private Step stumbled(Late.Stumble step, RuntimeException cause) {
        var state = pass.state();
        var why = pass.quoting().secrets().redact(String.valueOf(cause.getMessage()));
        var event =
                failure(LateEvents.name(step), Text.head(why.lines().findFirst().orElse(""), 200));
        boolean retrying = pass.parks().retrying();
        if (step == Late.Stumble.BASE_UNREADABLE && state.count(Late.MISSES) <= MISSES_BEFORE_PARK) {
            state.increment(Late.MISSES);
            if (state.count(Late.MISSES) <= MISSES_BEFORE_PARK && !retrying) {
                LOG.warn("{}: its change is not measured yet: {}", pass, why);
                return Step.none().emit(event).retryLater();
            }
        }
        boolean anotherStep = retrying && state.has(Late.STUMBLE) && !state.holds(Late.STUMBLE, step);
        state.set(Late.STUMBLE, step);
        var notice = "I could not measure this change, so I have not pushed it: %s (`%s`).\n\n%s"
                .formatted(
                        step == Late.Stumble.BASE_UNREADABLE
                                ? "the base branch cannot be fetched"
                                : "git cannot compare it with the base",
                        LateEvents.name(step),
                        pass.quoting().output(why));
        return pass.parks()
                .park(Park.LATE_MEASUREMENT_FAILED, notice)
                .then(anotherStep ? Step.none().say(notice) : Step.none())
                .emit(event);
    }

    private LateEvent failure(@Nullable String step, @Nullable String detail) {
        return new LateEvent.LateFailure(
                facts(Optional.empty(), Optional.of(Late.Phase.MEASURING)), "measurement_failed", step, detail);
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
