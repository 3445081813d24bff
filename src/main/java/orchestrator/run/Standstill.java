package orchestrator.run;

import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.state.Change;
import orchestrator.state.HasState;
import orchestrator.state.Key;
import orchestrator.state.Park;

/**
 * A park that takes the place of a run. The comments that the run was for stay unread, so they must not be what lifts it.
 *
 * @param after the newest comment at the time. Only a later one asks for another try
 */
public record Standstill(long after) {
    private static final Key<Long> AFTER =
            Key.of("setup_failed_after_comment_id", Long.class).removable();

    public static Standstill of(HasState holder) {
        return new Standstill(holder.state().mark(AFTER));
    }

    public static Change forgotten() {
        return AFTER.clear();
    }

    static Step park(View view, Park park, String notice) {
        return Step.of(Change.each(view.thread(view.number()), comment -> Change.raise(AFTER, comment.id())))
                .then(Budgets.displace(park, notice, "Once that is mended, reply `/orchestrator continue`."));
    }
}
