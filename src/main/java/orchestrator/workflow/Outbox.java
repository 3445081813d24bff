package orchestrator.workflow;

import static java.util.Objects.requireNonNull;

import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import orchestrator.github.Refused;
import orchestrator.process.Unavailable;
import orchestrator.state.Key;
import orchestrator.state.Label;
import orchestrator.state.Park;
import orchestrator.state.PinnedCodec;
import orchestrator.state.PinnedState;
import orchestrator.text.Digest;
import orchestrator.workflow.effect.CloseIssue;
import orchestrator.workflow.effect.Effect;
import orchestrator.workflow.effect.Pin;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The only way in which an issue changes on GitHub. A commit writes the state together with the effects that it owes,
 * then performs them in order. Every pass first drains what a dead pass left, and that is the whole of crash recovery.
 */
final class Outbox {
    private static final Logger LOG = LoggerFactory.getLogger(Outbox.class);
    private static final Key<Owed> OWED = Key.of("outbox", Owed.class).removable();

    /**
     * Effects, with the label and open state that they were decided on.
     *
     * @param effects null when they did not fit the comment and are in the spool
     */
    record Owed(
            String id,
            @Nullable Label label,
            boolean open,
            @Nullable List<Effect> effects) {}

    /** What came of a commit. */
    enum Result {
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

    private final Pass pass;
    private final PinnedState state;
    private final Spool spool;

    /** The state as the last effects left it, which a drain would arrive at again. */
    private String recoverable = "";

    Outbox(Pass pass) {
        this.pass = pass;
        state = pass.state();
        spool = pass.project().spool();
    }

    boolean owes() {
        return state.has(OWED);
    }

    /** Finishes what an earlier pass owed. */
    Result drain() {
        if (!state.has(OWED)) {
            return Result.QUIET;
        }
        var owed = state.get(OWED)
                .flatMap(pinned -> pinned.effects != null
                        ? Optional.of(pinned)
                        : spool.get(pass.number(), Spool.Item.EFFECTS, Owed.class)
                                .filter(spooled -> spooled.id.equals(pinned.id)));
        state.clear(OWED);
        if (owed.isEmpty()) {
            return park(
                    Park.GITHUB_REFUSED,
                    "I was stopped halfway through a step, and my notes on the rest of it are lost. Check that nothing is missing here.");
        }
        LOG.info("{}: finishing what an earlier pass owed", pass);
        var effects = requireNonNull(owed.get().effects);
        boolean assumptionsHold = assumptionsHold(owed.get(), effects);
        // A label that a later move has taken off again says nothing of the move that put it on.
        var moves =
                effects.stream().filter(effect -> effect.movesTo().isPresent()).toList();
        int reached = moves.stream().map(Effect::movesTo).toList().indexOf(pass.label());
        var passedThrough = moves.subList(0, Math.max(0, reached));
        return perform(effects, effect -> {
            if (!passedThrough.contains(effect) && !effect.landed(pass)) {
                if (!assumptionsHold && !(effect instanceof Pin)) {
                    throw new Effect.Overtaken("a person moved the label, or opened or closed the issue");
                }
                effect.perform(pass);
            }
        });
    }

    /** Writes the state if it changed. What the effects return rides the next write. */
    Result commit(Step step) {
        var effects = step.effects(pass);
        if (effects.isEmpty()) {
            write(state);
            step.events().forEach(pass::emit);
            return Result.QUIET;
        }
        boolean onRecord = effects.stream().allMatch(effect -> effect.onRecord(pass));
        if (!onRecord) {
            write(stateOwing(effects));
        } else if (!PinnedCodec.render(state).equals(recoverable)) {
            write(state);
        }
        // Even where nothing had to be written, an effect that looks again must get a new reading.
        pass.noteWrite();
        var origin = pass.origin();
        var result = perform(effects, effect -> effect.perform(pass));
        if (result == Result.LANDED) {
            step.events().forEach(event -> pass.project().services().events().emit(origin, event));
        }
        return result == Result.LANDED
                        && onRecord
                        && pass.justLooked()
                        && !step.sequel().again()
                ? Result.QUIET
                : result;
    }

    private PinnedState stateOwing(List<Effect> effects) {
        var owed = new Owed(
                Digest.random(16), pass.label().orElse(null), pass.issue().open(), effects);
        var owing = state.copy();
        owing.set(OWED, owed);
        if (PinnedCodec.render(owing).length() > PinnedCodec.LIMIT) {
            spool.put(pass.number(), Spool.Item.EFFECTS, owed);
            owing.set(OWED, new Owed(owed.id, owed.label, owed.open, null));
        }
        return owing;
    }

    private void write(PinnedState next) {
        var body = PinnedCodec.render(next);
        var stored = PinnedComment.stateOf(pass.view().pinned()).orElseThrow();
        if (body.equals(PinnedCodec.render(stored))) {
            return;
        }
        if (body.length() > PinnedCodec.LIMIT) {
            throw new Unavailable(
                    "the pinned comment would be %d characters too long".formatted(body.length() - PinnedCodec.LIMIT));
        }
        guard();
        var github = pass.project().github();
        pass.view()
                .notePinned(pass.view()
                        .pinned()
                        .map(comment -> github.editComment(comment.id(), body))
                        .orElseGet(() -> github.comment(pass.number(), body)));
        if (stored.has(OWED) && next.get(OWED).map(owed -> owed.effects != null).orElse(true)) {
            spool.discard(pass.number(), Spool.Item.EFFECTS);
        }
    }

    /** Never writes over what someone else wrote, or on a label, state or text that has changed since the decision. */
    private void guard() {
        if (!pass.view().fresh()) {
            var before = premises();
            pass.reread();
            if (!before.equals(premises())) {
                throw new Superseded("the issue changed");
            }
        }
    }

    private record Premises(Optional<Label> label, boolean held, boolean open, String requirements) {}

    private Premises premises() {
        return new Premises(
                pass.label(),
                pass.held(),
                pass.issue().open(),
                pass.conversation().requirements().hash());
    }

    private boolean assumptionsHold(Owed owed, List<Effect> effects) {
        var expected = new HashSet<>(Set.of(Optional.ofNullable(owed.label)));
        effects.stream().map(Effect::movesTo).filter(Optional::isPresent).forEach(expected::add);
        boolean closesIt = effects.stream().anyMatch(CloseIssue.class::isInstance);
        return expected.contains(pass.label()) && (pass.issue().open() == owed.open || (closesIt && owed.open));
    }

    private Result perform(List<Effect> effects, Consumer<Effect> action) {
        try {
            recoverable = "";
            effects.forEach(action);
            recoverable = PinnedCodec.render(state);
            return Result.LANDED;
        } catch (Effect.Overtaken e) {
            LOG.info("{}: the rest of the step is dropped: {}", pass, e.getMessage());
            return Result.OVERTAKEN;
        } catch (Effect.Postponed e) {
            LOG.warn("{}: will be tried again: {}", pass, e.getMessage());
            return Result.POSTPONED;
        } catch (Effect.Blocked e) {
            return park(e.park(), String.valueOf(e.getMessage()));
        } catch (Refused e) {
            return park(
                    Park.GITHUB_REFUSED,
                    "GitHub refused a request, so I have stopped here.\n\n"
                            + pass.quoting().output(String.valueOf(e.getMessage())));
        }
    }

    /** A park that already stands is kept, and not announced again: its own notice may be what was refused. */
    private Result park(Park park, String notice) {
        if (state.parked()) {
            LOG.warn("{}: {}", pass, notice);
        } else {
            commit(pass.parks().park(park, notice));
        }
        return Result.PARKED;
    }
}
