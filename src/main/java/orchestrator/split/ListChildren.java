package orchestrator.split;

import static java.util.stream.Collectors.joining;

import java.util.Set;
import orchestrator.engine.Effect;
import orchestrator.engine.Journal;
import orchestrator.engine.Pass;
import orchestrator.engine.PostComment;
import orchestrator.state.Change;
import orchestrator.text.Text;

/** Tells of a split on its parent, once, with the children's numbers, which are known only by now. */
public record ListChildren(String text, String receipt) implements Effect {
    @Override
    public boolean landed(Pass pass) {
        boolean said = comment(pass).landed(pass);
        pass.record(noted(pass).onlyIf(said));
        return said;
    }

    @Override
    public void perform(Pass pass) {
        pass.lookAgain();
        comment(pass).performOnce(pass);
        pass.record(noted(pass));
    }

    private static Change noted(Pass pass) {
        return Journal.noted(Family.of(pass).children().stream()
                .map(child -> "#" + child)
                .collect(joining(", ", "The planner split it into ", ".")));
    }

    private static String after(Set<Integer> needed) {
        return needed.isEmpty() ? "" : needed.stream().map(other -> "#" + other).collect(joining(", ", ", after ", ""));
    }

    private PostComment comment(Pass pass) {
        return PostComment.plain(
                pass.number(),
                Text.paragraphs(
                        text,
                        Family.of(pass).children().stream()
                                .map(child ->
                                        "- #" + child + after(Family.of(pass).needed(child)))
                                .collect(joining("\n"))),
                receipt);
    }
}
