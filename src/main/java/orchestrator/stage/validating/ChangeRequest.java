package orchestrator.stage.validating;

import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import orchestrator.config.Setting;
import orchestrator.github.Comment;
import orchestrator.state.Evidence;
import orchestrator.state.Keys;
import orchestrator.state.Label;
import orchestrator.state.Markers;
import orchestrator.state.PostedReport;
import orchestrator.state.Verdict;
import orchestrator.workflow.FixRound;
import orchestrator.workflow.Ledger;
import orchestrator.workflow.Pass;
import orchestrator.workflow.Seat;
import orchestrator.workflow.Step;
import orchestrator.workflow.effect.PostComment;
import orchestrator.workflow.reply.Declaration;

/** Posts a reviewer's findings on the pull request, once, and hands them to fixing. */
record ChangeRequest(Pass pass, Verdict verdict) {
    Step handOver() {
        FixRound.open(pass.state());
        return (verdict.handed() == null ? post() : Step.none())
                .moveTo(Label.FIXING)
                .again();
    }

    private Step post() {
        var state = pass.state();
        var findings = pass.quoting().inert(Declaration.findings(verdict.feedback()));
        var earlier = earlierPost(findings);
        if (earlier.isPresent()) {
            long id = earlier.get().id();
            state.noteOwnComment(id);
            state.set(Keys.FIX_FINDINGS, id);
            state.set(Keys.VERDICT, verdict.handedOver(new Ledger(pass).used(), id));
            return Step.none();
        }
        var text = ":eyes: %s review (round %d/%d) requested changes:\n\n%s"
                .formatted(
                        Seat.REVIEWER.spec(pass).backend(),
                        verdict.round() + 1,
                        pass.setting(Setting.MAX_REVIEW_ROUNDS),
                        findings);
        return Step.none()
                .then(new PostComment(verdict.subject().pr(), text, verdict.receipt(), PostComment.Purpose.FINDINGS));
    }

    /** Our newest post of these very findings. Its first line may name another backend or another cap. */
    private Optional<Comment> earlierPost(String findings) {
        var opening = Pattern.compile(
                ":eyes: \\S+ review \\(round %d/\\d+\\) requested changes:\n\n".formatted(verdict.round() + 1));
        var wordings = List.of(findings, Declaration.findings(verdict.feedback()), verdict.feedback());
        return pass.thread(verdict.subject().pr()).stream()
                .filter(comment -> pass.project().github().wrote(comment.author()))
                .filter(comment -> {
                    var first = opening.matcher(comment.body());
                    return first.lookingAt()
                            && wordings.stream()
                                    .anyMatch(words ->
                                            says(comment, comment.body().substring(first.end()), words));
                })
                .reduce((older, newer) -> newer);
    }

    /** A post from before receipts counts only if it is newer than what was reviewed, and no earlier round's. */
    private boolean says(Comment comment, String rest, String words) {
        var state = pass.state();
        long reviewed = Math.max(
                state.get(Keys.REPORT).map(PostedReport::locationComment).orElse(0L),
                state.get(Keys.EVIDENCE).map(Evidence::comment).orElse(0L));
        return rest.equals(Markers.signed(words + "\n\n" + verdict.receipt()))
                || (rest.equals(Markers.signed(words))
                        && comment.id() > reviewed
                        && !state.list(Keys.OWN_COMMENTS).contains(comment.id()));
    }
}
