package orchestrator.workflow;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.stream.Stream;
import orchestrator.config.Setting;
import orchestrator.event.Event;
import orchestrator.state.Keys;
import orchestrator.state.Label;
import orchestrator.state.PinnedState;
import orchestrator.state.Transitions;
import orchestrator.workflow.effect.Effect;
import orchestrator.workflow.effect.MoveLabel;
import orchestrator.workflow.effect.Pin;
import orchestrator.workflow.effect.PostComment;

/**
 * What a stage has decided, beside the changes that it made to the state: effects to perform in order, perhaps an
 * agent to run after them, and when to look again. Steps are values; each method gives a longer one.
 */
public final class Step {
    private static final Step NONE = new Step(List.of(), List.of(), Optional.empty(), Sequel.REST);

    /** Becomes an effect at the commit, given the issue as it will be when the effect's turn comes. */
    private interface Planned extends BiFunction<Pass, Outlook, Effect> {}

    private record Outlook(PinnedState state, List<String> labels) {}

    /** What follows the step. */
    record Sequel(boolean again, boolean retry, Optional<Instant> wakeAt, String waitsFor) {
        static final Sequel REST = new Sequel(false, false, Optional.empty(), "");

        Sequel and(Sequel later) {
            return new Sequel(
                    again || later.again,
                    retry || later.retry,
                    later.wakeAt.or(() -> wakeAt),
                    later.waitsFor.isEmpty() ? waitsFor : later.waitsFor);
        }
    }

    private final List<Planned> planned;
    private final List<Event> events;
    private final Optional<Launch> launch;
    private final Sequel sequel;

    private Step(List<Planned> planned, List<Event> events, Optional<Launch> launch, Sequel sequel) {
        this.planned = planned;
        this.events = events;
        this.launch = launch;
        this.sequel = sequel;
    }

    /** Nothing to do but save the state, if it changed. */
    public static Step none() {
        return NONE;
    }

    public Step then(Step next) {
        return new Step(
                Stream.concat(planned.stream(), next.planned.stream()).toList(),
                Stream.concat(events.stream(), next.events.stream()).toList(),
                next.launch.or(() -> launch),
                sequel.and(next.sequel));
    }

    public Step then(Effect effect) {
        return plan((pass, outlook) -> effect);
    }

    public Step say(String text) {
        return plan((pass, outlook) -> new PostComment(pass.number(), text));
    }

    public Step sayOnPull(String text) {
        return plan(
                (pass, outlook) -> new PostComment(outlook.state.get(Keys.PULL).orElseThrow(), text));
    }

    /** A change to the state that counts only once the effects before it have landed. */
    public Step pin(Consumer<PinnedState> change) {
        return plan((pass, outlook) -> {
            var before = outlook.state.copy();
            change.accept(outlook.state);
            return new Pin(outlook.state.changesSince(before));
        });
    }

    public Step moveTo(Label label) {
        return plan((pass, outlook) -> {
            Transitions.check(Label.of(outlook.labels), label, pass.setting(Setting.WORKFLOW_TRANSITION_GUARD));
            var leaving = Label.leaving(outlook.labels);
            outlook.labels.removeAll(leaving);
            outlook.labels.add(label.wireName());
            return new MoveLabel(leaving, label);
        });
    }

    /** Emitted once all the effects have landed. */
    public Step emit(Event event) {
        return then(new Step(List.of(), List.of(event), Optional.empty(), Sequel.REST));
    }

    /** Runs an agent after the effects. The stage hears of it through {@link Stage#after}. */
    public Step launch(Launch agent) {
        return then(new Step(List.of(), List.of(), Optional.of(agent), Sequel.REST));
    }

    /** Takes the next step in the same pass, even under --once. */
    public Step again() {
        return followedBy(new Sequel(true, false, Optional.empty(), ""));
    }

    /** There is more to do under the same label: at once when polling, and on the next tick under --once. */
    public Step goOn(Pass pass) {
        return pass.turn().once() ? this : again();
    }

    /** Tries again on a later tick, with backoff. */
    public Step retryLater() {
        return followedBy(new Sequel(false, true, Optional.empty(), ""));
    }

    public Step wakeAt(Instant time) {
        return followedBy(new Sequel(false, false, Optional.of(time), ""));
    }

    /** Says, for live views, what the issue now waits for. */
    public Step waitingFor(String what) {
        return followedBy(new Sequel(false, false, Optional.empty(), what));
    }

    List<Effect> effects(Pass pass) {
        var outlook =
                new Outlook(pass.state().copy(), new ArrayList<>(pass.issue().labels()));
        var effects = new ArrayList<Effect>();
        planned.forEach(effect -> effects.add(effect.apply(pass, outlook)));
        return effects;
    }

    List<Event> events() {
        return events;
    }

    Optional<Launch> launch() {
        return launch;
    }

    Sequel sequel() {
        return sequel;
    }

    private Step plan(Planned effect) {
        return then(new Step(List.of(effect), List.of(), Optional.empty(), Sequel.REST));
    }

    private Step followedBy(Sequel next) {
        return then(new Step(List.of(), List.of(), Optional.empty(), next));
    }
}
