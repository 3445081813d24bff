package orchestrator.run;

import java.util.List;
import java.util.Optional;
import orchestrator.engine.View;
import orchestrator.state.Change;
import orchestrator.state.HasState;
import orchestrator.state.Key;

/**
 * Where an issue's sessions and checkout are, among several hosts. A host that is alone writes none of this.
 *
 * @param host blank from a takeover until a host begins work again; empty when none ever has
 * @param lost what a takeover left behind, until the developer has been told
 */
public record HostState(Optional<String> host, Optional<Lost> lost) {
    private static final Key<String> HOST = Key.of("fleet_host", String.class).removable();
    private static final Key<Lost> LOST = Key.of("fleet_lost", Lost.class).removable();

    public enum Lost {
        SESSIONS,
        /** The sessions, and the commits of a run that had finished. */
        FINISHED_WORK
    }

    public static HostState of(HasState holder) {
        return new HostState(holder.state().get(HOST), holder.state().get(LOST));
    }

    public boolean isAt(String name) {
        return host.equals(Optional.of(name));
    }

    public boolean lostFinishedWork() {
        return lost.equals(Optional.of(Lost.FINISHED_WORK));
    }

    public static Change at(String host) {
        return HOST.set(host);
    }

    /** No session can be resumed on another host. */
    public static Change takenOver(Lost lost) {
        return Change.all(
                HOST.set(""),
                CutShort.over(),
                Change.given(state -> LOST.set(lost).onlyIf(!of(state).lostFinishedWork())),
                Change.each(
                        List.of(Seat.values()),
                        seat -> Change.given(state ->
                                Session.dropped(seat).onlyIf(seat.session(state).isPresent()))));
    }

    /** What a new session is told first, if anything. A reviewer always begins from what was pushed. */
    static String notice(View view, Seat seat) {
        return of(view).lost.isPresent()
                        && seat != Seat.REVIEWER
                        && seat.session(view).isEmpty()
                ? new Prompts(view).render("parts/taken-over")
                : "";
    }

    static Change developerTold() {
        return LOST.clear();
    }
}
