package orchestrator.review;

import orchestrator.engine.Effect;
import orchestrator.engine.OwnComments;
import orchestrator.engine.Pass;
import orchestrator.engine.PostComment;
import orchestrator.engine.View;
import orchestrator.state.Markers;

/** Says that a head is ready to merge. */
public record Ping(String head, PostComment comment) implements Effect {
    private static final String BELL = ":bell: ";

    public static Ping of(View view, String text) {
        var head = view.pull().head();
        long earlier = view.thread(view.number()).stream()
                .filter(OwnComments.of(view)::has)
                .filter(comment -> comment.body().startsWith(BELL))
                .count();
        var approval = ReviewState.of(view).approval() instanceof Approval.Given given
                ? given.evidence().map(Verdict.Claim::receipt).orElse("")
                : "";
        return new Ping(
                head,
                PostComment.plain(
                        view.number(),
                        BELL + text,
                        Markers.receipt("ready %s %s %d".formatted(head, approval, earlier))));
    }

    @Override
    public boolean askedAgainIfLost(View view) {
        return true;
    }

    @Override
    public void perform(Pass pass) {
        if (!comment.landed(pass)) {
            if (pass.view().pull().draft()) {
                throw new Overtaken("the pull request has become a draft");
            }
            comment.perform(pass);
        }
        pass.record(PingState.pinged(head));
    }
}
