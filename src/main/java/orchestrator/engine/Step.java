package orchestrator.engine;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import orchestrator.event.Event;
import orchestrator.event.Wait;
import orchestrator.state.Change;
import orchestrator.state.Label;
import orchestrator.state.Park;
import org.jspecify.annotations.Nullable;

/**
 * What a stage has decided: changes to the state, perhaps a park, effects to perform in order, perhaps a job to run
 * after them, and when to look again. A step is only a value, so dropping it undoes it. Each method gives a longer one.
 */
public final class Step {
    private static final Step NONE = new Step(List.of(), Sequel.REST);

    /** Work that takes a slot: an agent's run, or the verify commands. */
    public interface Job {}

    /**
     * A park with its notice.
     *
     * @param once whether the notice is left out when the issue is already parked for this reason
     * @param dirtyFiles how many uncommitted files caused it
     */
    public record Parked(
            Park park,
            String notice,
            String wayOut,
            boolean once,
            @Nullable Integer dirtyFiles) implements Part {}

    /**
     * What follows a step.
     *
     * @param now the next step is taken at once
     * @param soon the same when polling, and on the next tick under --once
     * @param retry it is tried again on a later tick, with backoff
     */
    public record Sequel(boolean now, boolean soon, boolean retry, Optional<Instant> wakeAt, Wait waitsFor) {
        public static final Sequel REST = new Sequel(false, false, false, Optional.empty(), Wait.NONE);

        public boolean continues(Turn turn) {
            return now || (soon && !turn.once());
        }

        private Sequel and(Sequel later) {
            return new Sequel(
                    now || later.now,
                    soon || later.soon,
                    retry || later.retry,
                    later.wakeAt.or(() -> wakeAt),
                    later.waitsFor.or(waitsFor));
        }
    }

    sealed interface Part {}

    record Changed(Change change) implements Part {}

    /** Becomes an effect at the commit, given the issue as it will be when its turn comes. */
    record Planned(Function<Commit.Outlook, Effect> effect) implements Part {}

    record Emitted(Event event, boolean atCommit) implements Part {}

    private record Started(Job job) implements Part {}

    private record Retried(Park park) implements Part {}

    private final List<Part> parts;
    private final Sequel sequel;

    private Step(List<Part> parts, Sequel sequel) {
        this.parts = parts;
        this.sequel = sequel;
    }

    public static Step none() {
        return NONE;
    }

    public static Step of(Change... changes) {
        return NONE.with(changes);
    }

    public static Step of(Effect effect) {
        return NONE.then(effect);
    }

    public static Step of(Parked parked) {
        return NONE.and(parked);
    }

    public static Step of(Stream<Step> steps) {
        return steps.reduce(NONE, Step::then);
    }

    /** Runs the job after the effects. The stage hears how it ended. */
    public static Step start(Job job) {
        return NONE.and(new Started(job));
    }

    /** Parks with a notice that says what happened, and then the usual way out of that park. */
    public static Step park(Park park, String notice) {
        return park(
                park,
                notice,
                switch (park.lift()) {
                    case ANSWER -> "Reply here to tell the agent how to go on.";
                    case CONTINUE -> "Reply `/orchestrator continue` to try again, or reply with guidance.";
                    case ANY_REPLY -> "Reply `/orchestrator continue` to try again.";
                    case RETRY -> "I will try again by myself. To try now, reply `/orchestrator continue`.";
                    case CONTINUE_ONLY -> "Reply `/orchestrator continue` once the limit has reset.";
                    case OWN -> "";
                });
    }

    public static Step park(Park park, String notice, String wayOut) {
        return of(new Parked(park, notice, wayOut, false, null));
    }

    /** Parks unless the issue already is, for this reason. */
    public static Step parkOnce(Park park, String notice, String wayOut) {
        return of(new Parked(park, notice, wayOut, true, null));
    }

    public Step then(Step next) {
        return new Step(Stream.concat(parts.stream(), next.parts.stream()).toList(), sequel.and(next.sequel));
    }

    public Step then(Effect effect) {
        return and(new Planned(outlook -> effect));
    }

    /** Changes that are written with the commit, before any effect. */
    public Step with(Change... changes) {
        return and(new Changed(Change.all(changes)));
    }

    /** Changes that count only once the effects before them have landed. */
    public Step onceLanded(Change... changes) {
        return and(new Planned(outlook -> outlook.pin(Change.all(changes))));
    }

    public Step say(String text) {
        return and(new Planned(outlook -> new PostComment(outlook.issue(), text)));
    }

    public Step sayOnPull(String text) {
        return and(new Planned(outlook -> new PostComment(outlook.pull(), text)));
    }

    /** Adds a line to the steps that the status shows. It is Markdown, so an agent's words must have been made inert. */
    public Step note(String line) {
        return then(new Note(line));
    }

    public Step moveTo(Label label) {
        return and(new Planned(outlook -> outlook.moveTo(label)));
    }

    /** Emitted once all the effects have landed. */
    public Step emit(Event event) {
        return and(new Emitted(event, false));
    }

    /** Emitted at the commit, since it is true whatever becomes of the effects. */
    public Step emitAtOnce(Event event) {
        return and(new Emitted(event, true));
    }

    /** Marks this as another try at what the park stopped. Landing on that park again is not news. */
    public Step asRetryOf(Park park) {
        return and(new Retried(park));
    }

    /** Takes the next step in the same pass, even under --once. */
    public Step continueNow() {
        return followedBy(new Sequel(true, false, false, Optional.empty(), Wait.NONE));
    }

    /** There is more to do under the same label: at once when polling, and on the next tick under --once. */
    public Step continueSoon() {
        return followedBy(new Sequel(false, true, false, Optional.empty(), Wait.NONE));
    }

    /** Tries again on a later tick, with backoff. */
    public Step retryLater() {
        return followedBy(new Sequel(false, false, true, Optional.empty(), Wait.NONE));
    }

    public Step wakeAt(Instant time) {
        return followedBy(new Sequel(false, false, false, Optional.of(time), Wait.NONE));
    }

    /** Says, for its status, what the issue now waits for. This is for what comes by itself. */
    public Step waitingFor(String what) {
        return waitingFor(Wait.of(what));
    }

    public Step waitingFor(Wait wait) {
        return followedBy(new Sequel(false, false, false, Optional.empty(), wait));
    }

    public <T extends Job> Optional<T> job(Class<T> kind) {
        return parts(Started.class)
                .map(Started::job)
                .filter(kind::isInstance)
                .map(kind::cast)
                .findFirst();
    }

    public Step withoutJob() {
        return new Step(
                parts.stream().filter(part -> !(part instanceof Started)).toList(), sequel);
    }

    public boolean isEmpty() {
        return parts.isEmpty();
    }

    public boolean parks() {
        return parts(Parked.class).findAny().isPresent();
    }

    public Optional<Park> retried() {
        return parts(Retried.class).map(Retried::park).findFirst();
    }

    public Sequel sequel() {
        return sequel;
    }

    /** All that its commit changes before any effect. */
    Change change() {
        return Change.each(
                parts,
                part -> part instanceof Parked parked
                        ? Parking.parked(parked.park)
                        : part instanceof Changed changed ? changed.change : Change.NONE);
    }

    List<Part> parts() {
        return parts;
    }

    private <T> Stream<T> parts(Class<T> kind) {
        return parts.stream().filter(kind::isInstance).map(kind::cast);
    }

    private Step and(Part part) {
        return then(new Step(List.of(part), Sequel.REST));
    }

    private Step followedBy(Sequel next) {
        return then(new Step(List.of(), next));
    }
}
