package orchestrator.workflow.effect;

import orchestrator.state.Keys;
import orchestrator.state.Markers;
import orchestrator.state.Verdict;
import orchestrator.workflow.Pass;

/** Says that a head is ready to merge. A stage that asks again after a crash asks for the same one, so it needs no outbox. */
public record Ping(String head, PostComment comment) implements Effect {
    private static final String BELL = ":bell: ";

    public static Ping of(Pass pass, String text) {
        var state = pass.state();
        var head = pass.pull().head();
        var recorded = state.list(Keys.OWN_COMMENTS);
        long earlier = pass.thread(pass.number()).stream()
                .filter(comment -> comment.body().startsWith(BELL) && recorded.contains(comment.id()))
                .count();
        var approval =
                state.get(Keys.APPROVED_EVIDENCE).map(Verdict.Claim::receipt).orElse("");
        return new Ping(
                head,
                new PostComment(
                        pass.number(),
                        BELL + text,
                        Markers.receipt("ready %s %s %d".formatted(head, approval, earlier)),
                        PostComment.Purpose.PLAIN));
    }

    @Override
    public boolean onRecord(Pass pass) {
        return true;
    }

    @Override
    public void perform(Pass pass) {
        if (!comment.landed(pass)) {
            if (pass.pull().draft()) {
                throw new Overtaken("the pull request has become a draft");
            }
            comment.perform(pass);
        }
        pass.state().set(Keys.PINGED, head);
    }
}
