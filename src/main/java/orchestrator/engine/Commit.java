package orchestrator.engine;

import java.util.ArrayList;
import java.util.List;
import orchestrator.config.Setting;
import orchestrator.event.Event;
import orchestrator.state.Change;
import orchestrator.state.Label;
import orchestrator.state.Park;
import orchestrator.state.PinnedState;
import orchestrator.state.Transitions;
import orchestrator.text.Text;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A step, worked out against the issue as it is: the state to write, and the effects and events that follow. */
final class Commit {
    private static final Logger LOG = LoggerFactory.getLogger(Commit.class);

    final List<Effect> effects = new ArrayList<>();
    final List<Event> eventsAtOnce = new ArrayList<>();
    final List<Event> eventsOnceLanded = new ArrayList<>();
    PinnedState state;

    /** The issue as it will be once the effects so far have landed. */
    static final class Outlook {
        private final View view;
        private final List<String> labels;
        private PinnedState state;

        private Outlook(View view) {
            this.view = view;
            labels = new ArrayList<>(view.issue().labels());
            state = view.state();
        }

        int issue() {
            return view.number();
        }

        int pull() {
            return Branch.of(state).pull().orElseThrow();
        }

        Effect pin(Change change) {
            var patch = state.patchFor(change);
            state = patch.apply(state);
            return new Pin(patch);
        }

        Effect moveTo(Label label) {
            Transitions.check(Label.of(labels), label, view.setting(Setting.WORKFLOW_TRANSITION_GUARD));
            var leaving = Label.leaving(labels);
            labels.removeAll(leaving);
            labels.add(label.wireName());
            return new MoveLabel(leaving, label);
        }
    }

    Commit(Pass pass, Step step) {
        state = pass.state();
        var outlook = new Outlook(pass.view().after(step));
        for (var part : step.parts()) {
            if (part instanceof Step.Changed changed) {
                state = changed.change().apply(state);
            } else if (part instanceof Step.Planned planned) {
                add(planned.effect().apply(outlook));
            } else if (part instanceof Step.Emitted emitted) {
                (emitted.atCommit() ? eventsAtOnce : eventsOnceLanded).add(emitted.event());
            } else if (part instanceof Step.Parked parked) {
                boolean known = step.retried().filter(parked.park()::pinnedLike).isPresent()
                        || (parked.once() && Parking.of(state).isLike(parked.park()));
                if (!known) {
                    announce(pass, parked);
                }
                state = Parking.parked(parked.park()).apply(state);
            }
        }
    }

    /** A note that waits for no effect needs no outbox. */
    private void add(Effect effect) {
        if (effect instanceof Note note && effects.isEmpty()) {
            state = Journal.noted(note.line()).apply(state);
        } else {
            effects.add(effect);
        }
    }

    private void announce(Pass pass, Step.Parked parked) {
        var view = pass.view().with(earlier -> state);
        var park = parked.park();
        LOG.info("{}: parked ({})", pass, park.eventReason());
        boolean barrier = park == Park.RETRY_CAP || park == Park.LATE_SINGLE_DECISION;
        effects.add(new PostComment(
                pass.number(),
                Text.paragraphs(
                        view.mentions() + " " + parked.notice(),
                        view.finishedRun()
                                .map(View.FinishedRun::refusals)
                                .map(view.quoting()::output)
                                .orElse(""),
                        parked.wayOut(),
                        Footnotes.of(view, parked)),
                barrier ? PostComment.Purpose.BARRIER : PostComment.Purpose.NOTICE));
        eventsOnceLanded.add(pass.features().parkEvent(view, parked));
    }
}
