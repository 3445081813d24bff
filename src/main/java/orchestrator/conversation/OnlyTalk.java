package orchestrator.conversation;

import java.util.Optional;
import orchestrator.state.Change;
import orchestrator.state.HasState;
import orchestrator.state.Key;
import orchestrator.state.Shapes;

/**
 * Comments that the developer has answered with no change. They changed the hash of the requirements, and not their
 * meaning, so whatever was written or approved for the one hash holds for the other.
 */
public record OnlyTalk(String before, String after) {
    private static final Key<OnlyTalk> KEY =
            Key.of("requirements_only_talk", OnlyTalk.class).removable();

    public OnlyTalk {
        Shapes.present(before, after);
    }

    static Optional<OnlyTalk> of(HasState holder) {
        return holder.state().get(KEY);
    }

    /** It counts only while nothing but new comments lies between the two. */
    public static Change between(String before, String after) {
        return KEY.set(new OnlyTalk(before, after)).onlyIf(!before.equals(after));
    }
}
