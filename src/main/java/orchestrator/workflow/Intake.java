package orchestrator.workflow;

import java.util.List;
import orchestrator.github.Comment;
import orchestrator.github.Issue;

/** Decides about an issue that has no state of ours yet. One that nobody asked for is left wholly alone. */
public interface Intake {
    boolean askedFor(Issue issue, List<Comment> thread);
}
