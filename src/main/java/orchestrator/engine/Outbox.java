package orchestrator.engine;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import orchestrator.event.Wait;
import orchestrator.github.Refused;
import orchestrator.process.Unavailable;
import orchestrator.state.Change;
import orchestrator.state.Key;
import orchestrator.state.Label;
import orchestrator.state.Park;
import orchestrator.state.PinnedCodec;
import orchestrator.state.PinnedState;
import orchestrator.text.Digest;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The only way in which an issue changes on GitHub. A commit writes the state together with the effects that are to
 * follow, then performs them in order. Every pass first drains what a dead pass left: that is all of crash recovery.
 */
public final class Outbox {
    private static final Logger LOG = LoggerFactory.getLogger(Outbox.class);
    private static final Key<JsonNode> PENDING =
            Key.of("outbox", JsonNode.class).removable();

    /**
     * Effects, with the label and open state that they were decided on.
     *
     * @param effects null when they did not fit the comment and are in the spool
     */
    record Pending(
            String id,
            @Nullable Label label,
            boolean open,
            @Nullable List<Effect> effects) {}

    /** What came of a commit. */
    public enum Result {
        /** It calls for no new reading: it had no effects, or only a last one that took its own. */
        QUIET,
        LANDED,
        /** A person changed what the effects assumed, and the rest were dropped. */
        OVERTAKEN,
        /** An effect must wait, and the rest were dropped. */
        POSTPONED,
        /** An effect was refused: the rest were dropped and the issue is parked. */
        PARKED
    }

    private record Premises(Optional<Label> label, boolean paused, boolean open, String requirements) {}

    private final Pass pass;
    private final Spool spool;

    /** The state as the last effects left it, which a drain would arrive at again. */
    private String recoverable = "";

    public Outbox(Pass pass) {
        this.pass = pass;
        spool = pass.project().spool();
    }

    static boolean isIn(PinnedState state) {
        return state.has(PENDING);
    }

    /** Finishes what an earlier pass left undone. */
    public Result drain() {
        if (!isIn(pass.state())) {
            return Result.QUIET;
        }
        var pending = pass.state()
                .get(PENDING)
                .flatMap(codec()::read)
                .flatMap(pinned -> pinned.effects != null
                        ? Optional.of(pinned)
                        : spool.get(pass.number(), Spool.Item.EFFECTS, JsonNode.class)
                                .flatMap(codec()::read)
                                .filter(spooled -> spooled.id.equals(pinned.id)));
        pass.record(PENDING.clear());
        if (pending.isEmpty()) {
            return park(
                    List.of(),
                    Park.GITHUB_REFUSED,
                    "I was stopped halfway through a step, and my notes on the rest of it are lost. Check that nothing is missing here.");
        }
        LOG.info("{}: finishing what an earlier pass left undone", pass);
        var effects = requireNonNull(pending.get().effects);
        boolean assumptionsHold = assumptionsHold(pending.get(), effects);
        // A label that a later move has taken off again says nothing of the move that put it on.
        var moves =
                effects.stream().filter(effect -> effect.movesTo().isPresent()).toList();
        int reached =
                moves.stream().map(Effect::movesTo).toList().indexOf(pass.view().label());
        var passedThrough = moves.subList(0, Math.max(0, reached));
        return perform(effects, effect -> {
            if (!passedThrough.contains(effect) && !effect.landed(pass)) {
                if (!assumptionsHold) {
                    throw new Effect.Overtaken("a person moved the label, or opened or closed the issue");
                }
                effect.performLate(pass);
            }
        });
    }

    /** Writes the state if it changed. What the effects return rides the next write. */
    public Result commit(Step step) {
        var commit = new Commit(pass, step);
        var effects = commit.effects;
        var origin = pass.origin();
        pass.record(earlier -> commit.state);
        boolean needsOutbox = !effects.stream().allMatch(effect -> effect.askedAgainIfLost(pass.view()));
        if (needsOutbox) {
            write(stateWith(effects), () -> status(step, effects), false);
        } else if (effects.isEmpty() || !PinnedCodec.render(pass.state()).equals(recoverable)) {
            write(pass.state(), () -> status(step, effects), false);
        }
        commit.eventsAtOnce.forEach(event -> pass.emit(origin, event));
        var result = Result.QUIET;
        if (!effects.isEmpty()) {
            pass.readings().beforeEffects();
            var lastWrite = effects.stream()
                    .filter(effect -> !(effect instanceof Bookkeeping))
                    .reduce((earlier, later) -> later);
            result = perform(effects, effect -> {
                pass.readings().readsNext(lastWrite.equals(Optional.of(effect)));
                effect.perform(pass);
            });
        }
        if (result == Result.QUIET || result == Result.LANDED) {
            commit.eventsOnceLanded.forEach(event -> pass.emit(origin, event));
        }
        return result == Result.LANDED
                        && !needsOutbox
                        && pass.knowsIssue()
                        && !step.sequel().continues(pass.turn())
                ? Result.QUIET
                : result;
    }

    /**
     * The last write of a pass: what its effects returned. The status rides the writes of the state, and only here does
     * it get one of its own, where it would otherwise go on saying what is no longer true.
     */
    public void rest(Wait wait) {
        var view = pass.view();
        write(
                pass.state(),
                () -> status(Step.none().waitingFor(wait), List.of()),
                view.issue().open() && view.label().isPresent());
    }

    /** For an effect that leaves its own receipt, where the pinned comment is absent or not ours to write now. */
    public void performAlone(Effect effect) {
        if (!effect.landed(pass)) {
            effect.perform(pass);
        }
    }

    private EffectCodec codec() {
        return EffectCodec.of(pass.features());
    }

    private PinnedState stateWith(List<Effect> effects) {
        var view = pass.view();
        var pending = new Pending(
                Digest.random(16), view.label().orElse(null), view.issue().open(), effects);
        var whole = PENDING.set(codec().write(pending)).apply(view.state());
        if (whole.excess(0) <= 0) {
            return whole;
        }
        spool.put(pass.number(), Spool.Item.EFFECTS, codec().write(pending));
        return PENDING.set(codec().write(new Pending(pending.id, pending.label, pending.open, null)))
                .apply(view.state());
    }

    /** It is written before the effects, and tells how things stand after them. */
    private String status(Step step, List<Effect> effects) {
        var view = pass.view();
        var label = effects.stream()
                .flatMap(effect -> effect.movesTo().stream())
                .reduce((earlier, later) -> later)
                .or(view::label);
        return pass.features().status(view.with(pinnedBy(effects)), label, step);
    }

    private static Change pinnedBy(List<Effect> effects) {
        return Change.each(effects, effect -> effect instanceof Pin pin ? pin.changes() : Change.NONE);
    }

    private void write(PinnedState wanted, Supplier<String> status, boolean forStatusAlone) {
        var readings = pass.readings();
        var next = wanted.fitted();
        var stored = PinnedComment.stateOf(readings.pinned()).orElseThrow();
        var shown = readings.pinned()
                .map(comment -> PinnedCodec.status(comment.body()))
                .orElse("");
        boolean sameState = PinnedCodec.render(next).equals(PinnedCodec.render(stored));
        if (sameState && (!forStatusAlone || shown.isEmpty())) {
            return;
        }
        var body = PinnedCodec.render(next, status.get());
        if (sameState && PinnedCodec.status(body).equals(shown)) {
            return;
        }
        if (body.length() > PinnedCodec.LIMIT) {
            throw new Unavailable("the pinned comment would be %d characters too long".formatted(next.excess(0)));
        }
        checkPremises();
        readings.notePinned(readings.pinned()
                .map(comment -> pass.github().editComment(comment.id(), body))
                .orElseGet(() -> pass.github().comment(pass.number(), body)));
        if (isIn(stored)
                && next.get(PENDING)
                        .map(pending -> pending.hasNonNull("effects"))
                        .orElse(true)) {
            spool.discard(pass.number(), Spool.Item.EFFECTS);
        }
    }

    /** Never writes over what someone else wrote, or on a label, state or text that has changed since the decision. */
    private void checkPremises() {
        if (!pass.readings().fresh()) {
            var before = premises();
            pass.reread();
            if (!before.equals(premises())) {
                throw new Superseded("the issue changed");
            }
        }
    }

    private Premises premises() {
        var view = pass.view();
        return new Premises(
                view.label(),
                view.paused(),
                view.issue().open(),
                pass.features().requirements(view));
    }

    private boolean assumptionsHold(Pending pending, List<Effect> effects) {
        var view = pass.view();
        var expected = new HashSet<>(Set.of(Optional.ofNullable(pending.label)));
        effects.stream().map(Effect::movesTo).filter(Optional::isPresent).forEach(expected::add);
        boolean closesIt = effects.stream().anyMatch(CloseIssue.class::isInstance);
        return expected.contains(view.label()) && (view.issue().open() == pending.open || (closesIt && pending.open));
    }

    private Result perform(List<Effect> effects, Consumer<Effect> action) {
        try {
            recoverable = "";
            effects.forEach(action);
            recoverable = PinnedCodec.render(pass.state());
            return Result.LANDED;
        } catch (Effect.Overtaken e) {
            LOG.info("{}: the rest of the step is dropped: {}", pass, e.getMessage());
            return Result.OVERTAKEN;
        } catch (Effect.Postponed e) {
            LOG.warn("{}: will be tried again: {}", pass, e.getMessage());
            return Result.POSTPONED;
        } catch (Effect.Blocked e) {
            return park(effects, e.park(), String.valueOf(e.getMessage()));
        } catch (Refused e) {
            return park(
                    effects,
                    Park.GITHUB_REFUSED,
                    "GitHub refused a request, so I have stopped here.\n\n"
                            + pass.view().quoting().output(String.valueOf(e.getMessage())));
        }
    }

    /**
     * A park that stands is kept and not announced again, since its own notice may be what was refused. But where the
     * effects were to lift it, its cause is gone, and people must hear of the new one.
     */
    private Result park(List<Effect> effects, Park park, String notice) {
        var view = pass.view();
        var hadTheyLanded = view.with(pinnedBy(effects));
        if (view.parked() && (hadTheyLanded.parked() || Parking.of(view).isLike(park))) {
            LOG.warn("{}: {}", pass, notice);
        } else {
            commit(Step.park(park, notice));
        }
        return Result.PARKED;
    }
}
