package orchestrator.sizegate;

import orchestrator.state.Shapes;

/** A pull request whose description says not to merge it, with the description that it had. */
public record HeldPull(int number, String head, String body) {
    public HeldPull {
        Shapes.present(body);
    }
}
