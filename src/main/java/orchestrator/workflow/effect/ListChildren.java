package orchestrator.workflow.effect;

import static java.util.stream.Collectors.joining;

import orchestrator.state.Family;
import orchestrator.text.Text;
import orchestrator.workflow.Pass;

/** Tells of a split on its parent, once, with the children's numbers, which are known only by now. */
public record ListChildren(String text, String receipt) implements Effect {
    @Override
    public boolean landed(Pass pass) {
        return comment(pass).landed(pass);
    }

    @Override
    public void perform(Pass pass) {
        pass.lookAgain();
        if (!landed(pass)) {
            comment(pass).perform(pass);
        }
    }

    public static String of(Pass pass) {
        return pass.state().list(Family.CHILDREN).stream()
                .map(child -> "- #" + child)
                .collect(joining("\n"));
    }

    private PostComment comment(Pass pass) {
        return new PostComment(pass.number(), Text.paragraphs(text, of(pass)), receipt, PostComment.Purpose.PLAIN);
    }
}
