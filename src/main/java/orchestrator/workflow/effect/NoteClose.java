package orchestrator.workflow.effect;

import orchestrator.state.late.LateCycle;
import orchestrator.workflow.Closes;
import orchestrator.workflow.Pass;

/** Says once that a close has cancelled the late cycle. A poll may be about to say it too. */
public record NoteClose() implements Effect {
    @Override
    public void perform(Pass pass) {
        var state = pass.state();
        LateCycle.of(state)
                .map(cycle -> new Closes(pass.project()).tell(pass.number(), cycle, state))
                .ifPresent(receipt -> pass.noteComment(pass.number(), receipt));
    }
}
