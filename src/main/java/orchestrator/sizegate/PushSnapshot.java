package orchestrator.sizegate;

import java.util.Optional;
import orchestrator.engine.Effect;
import orchestrator.engine.Pass;
import orchestrator.git.Remote;
import orchestrator.split.Resource;
import orchestrator.state.Park;
import orchestrator.text.Text;

/** Keeps an oversized candidate under a ref of its own, for the children to reuse. A ref that exists is never moved. */
public record PushSnapshot(String ref, String mirror, String commit) implements Effect {
    @Override
    public boolean landed(Pass pass) {
        // Fetching it back is the proof, and makes the local mirror.
        boolean there = pass.git().remote().fetch(ref, mirror).equals(Optional.of(commit));
        if (there) {
            GateEvents.enterSnapshot(pass, resource(Resource.State.RETAINED));
        } else {
            pass.git().deleteRef(mirror);
        }
        return there;
    }

    @Override
    public void perform(Pass pass) {
        pass.lookAgain();
        pass.readings().noteWrite();
        var result = pass.git().remote().push(ref, commit, "");
        if (!landed(pass)) {
            GateEvents.enterSnapshot(pass, resource(Resource.State.FAILED));
            GateEvents.failed(pass, "snapshot_failed");
            throw new Blocked(
                    Park.LATE_SNAPSHOT_FAILED,
                    Text.paragraphs(
                            "I could not keep %s as `%s`, so I created no sub-issue.".formatted(commit, ref),
                            result instanceof Remote.Push.Rejected rejected
                                    ? pass.view().quoting().output(rejected.reason())
                                    : "That ref is already on another commit."));
        }
    }

    private Resource resource(Resource.State state) {
        return new Resource(Resource.Kind.SNAPSHOT_REF, ref, state);
    }
}
