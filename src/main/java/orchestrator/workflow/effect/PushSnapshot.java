package orchestrator.workflow.effect;

import java.util.Optional;
import orchestrator.git.Remote;
import orchestrator.state.Park;
import orchestrator.state.late.Late;
import orchestrator.text.Text;
import orchestrator.workflow.Pass;
import orchestrator.workflow.late.LateEvents;

/** Keeps an oversized candidate under a ref of its own, for the children to reuse. A ref that exists is never moved. */
public record PushSnapshot(String ref, String mirror, String commit) implements Effect {
    @Override
    public boolean landed(Pass pass) {
        // Fetching it back is the proof, and makes the local mirror.
        boolean there = pass.project().git().remote().fetch(ref, mirror).equals(Optional.of(commit));
        if (there) {
            LateEvents.enterSnapshot(pass, resource(Late.Resource.State.RETAINED));
        } else {
            pass.project().git().deleteRef(mirror);
        }
        return there;
    }

    @Override
    public void perform(Pass pass) {
        pass.lookAgain();
        pass.noteWrite();
        var result = pass.project().git().remote().push(ref, commit, "");
        if (!landed(pass)) {
            LateEvents.enterSnapshot(pass, resource(Late.Resource.State.FAILED));
            LateEvents.failure(pass, "snapshot_failed");
            throw new Blocked(
                    Park.LATE_SNAPSHOT_FAILED,
                    Text.paragraphs(
                            "I could not keep %s as `%s`, so I created no child.".formatted(commit, ref),
                            result instanceof Remote.Push.Rejected rejected
                                    ? pass.quoting().output(rejected.reason())
                                    : "That ref is already on another commit."));
        }
    }

    private Late.Resource resource(Late.Resource.State state) {
        return new Late.Resource(Late.Resource.Kind.SNAPSHOT_REF, ref, state);
    }
}
