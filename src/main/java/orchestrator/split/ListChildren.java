package orchestrator.split;

import static java.util.stream.Collectors.joining;

import orchestrator.engine.Effect;
import orchestrator.engine.Pass;
import orchestrator.engine.PostComment;
import orchestrator.text.Text;

/** Tells of a split on its parent, once, with the children's numbers, which are known only by now. */
public record ListChildren(String text, String receipt) implements Effect {
    @Override
    public boolean landed(Pass pass) {
        return comment(pass).landed(pass);
    }

    @Override
    public void perform(Pass pass) {
        pass.lookAgain();
        comment(pass).performOnce(pass);
    }

    private PostComment comment(Pass pass) {
        return PostComment.plain(
                pass.number(),
                Text.paragraphs(
                        text,
                        Family.of(pass).children().stream()
                                .map(child -> "- #" + child)
                                .collect(joining("\n"))),
                receipt);
    }
}
