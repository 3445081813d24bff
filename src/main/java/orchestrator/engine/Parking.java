package orchestrator.engine;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import java.util.Optional;
import orchestrator.state.Change;
import orchestrator.state.HasState;
import orchestrator.state.Key;
import orchestrator.state.Park;
import orchestrator.state.PinnedState;
import org.jspecify.annotations.Nullable;

/** Whether an issue is parked, and why. */
public record Parking(Optional<Park> park) {
    private static final Key<Boolean> AWAITING_HUMAN = Key.of("awaiting_human", Boolean.class);
    private static final Key<String> REASON = Key.of("park_reason", String.class);
    private static final Key<Park> CAUSE = Key.of("park_cause", Park.class).removable();

    private static final Key<Stored> DISPLACED =
            Key.of("agent_run_limit_displaced", Stored.class).removable();
    private static final Key<Stored> BEFORE_BASE_CHANGED =
            Key.of("base_changed_displaced", Stored.class).removable();

    /** A park as it is written, which keeps a reason that we don't know. */
    private record Stored(
            boolean awaitingHuman,
            @Nullable String parkReason,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            Park cause) {
        static Stored in(PinnedState state) {
            return new Stored(
                    state.is(AWAITING_HUMAN),
                    state.get(REASON).orElse(null),
                    state.get(CAUSE).orElse(null));
        }

        Change restored() {
            return AWAITING_HUMAN
                    .set(awaitingHuman)
                    .and(REASON.put(Optional.ofNullable(parkReason)))
                    .and(CAUSE.put(Optional.ofNullable(cause)));
        }
    }

    public static Parking of(HasState holder) {
        var state = holder.state();
        return new Parking(Optional.of(state.get(REASON).orElse(""))
                .filter(reason -> state.is(AWAITING_HUMAN))
                .map(Park::pinnedAs));
    }

    /**
     * The park as people should hear of it. Several are pinned alike, and behave alike. Empty when it is not parked, or
     * was parked with no reason by a program that kept none.
     */
    public static Optional<Park> cause(HasState holder) {
        var state = holder.state();
        return of(state)
                .park
                .flatMap(pinned -> state.get(CAUSE)
                        .filter(pinned::pinnedLike)
                        .or(() -> Optional.of(pinned)
                                .filter(park -> park.pinnedReason().isPresent())));
    }

    /** With no park named, whether it is parked at all. */
    public boolean is(Park... parks) {
        return park.filter(standing -> parks.length == 0 || List.of(parks).contains(standing))
                .isPresent();
    }

    /** Whether the park that stands reads like this one once it is pinned. */
    public boolean isLike(Park other) {
        return park.filter(other::pinnedLike).isPresent();
    }

    /** Parks with no notice. {@link Step#park} is the usual way. */
    public static Change parked(Park park) {

        return Change.all(
                AWAITING_HUMAN.set(true),
                park.pinnedReason().map(REASON::set).orElse(REASON.setNull()),
                park.pinnedReason().isPresent() ? CAUSE.clear() : CAUSE.set(park));
    }

    public static Change lifted() {
        return Change.given(state -> AWAITING_HUMAN.set(false).onlyIf(state.is(AWAITING_HUMAN)))
                .and(Change.clear(REASON, CAUSE));
    }

    public static Change liftedFrom(Park... parks) {
        return Change.given(state -> lifted().onlyIf(of(state).is(parks)));
    }

    /** Puts the park back as it stood there. */
    public static Change asIn(HasState earlier) {
        return Stored.in(earlier.state()).restored();
    }

    /** Keeps the park that stands, or the lack of one, while this one takes its place. */
    public static Change displacedBy(Park park) {
        return Change.given(
                state -> shelf(park).set(Stored.in(state)).onlyIf(!of(state).is(park)));
    }

    /** Lifts such a park, and brings back the one that it displaced. */
    public static Change displacedOneBack() {
        return Change.given(state -> of(state)
                .park
                .map(Parking::shelf)
                .map(shelf ->
                        state.get(shelf).map(Stored::restored).orElse(lifted()).and(shelf.clear()))
                .orElse(Change.NONE));
    }

    /** A change of base can displace a spent budget, which has displaced another park. */
    private static Key<Stored> shelf(Park park) {
        return park == Park.BASE_CHANGED ? BEFORE_BASE_CHANGED : DISPLACED;
    }
}
