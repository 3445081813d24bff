package orchestrator.sizegate;

import orchestrator.state.Label;
import orchestrator.state.Shapes;

/** The open pull request that the candidate was on its way to, and the stage that it came from. */
public record Publication(boolean postPublication, Label sourceStage, int publishedPrNumber, String publishedSha) {
    public Publication {
        Shapes.commits(publishedSha);
        Shapes.require(sourceStage.published());
    }
}
