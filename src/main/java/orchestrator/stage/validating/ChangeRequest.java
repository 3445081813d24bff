package orchestrator.stage.validating;

import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import orchestrator.config.Setting;
import orchestrator.engine.OwnComments;
import orchestrator.engine.PostComment;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.github.Comment;
import orchestrator.reply.Declaration;
import orchestrator.review.Evidence;
import orchestrator.review.EvidenceState;
import orchestrator.review.FixRound;
import orchestrator.review.PostedReport;
import orchestrator.review.ReportState;
import orchestrator.review.Verdict;
import orchestrator.run.Seat;
import orchestrator.state.Label;
import orchestrator.state.Markers;

/** Posts a reviewer's findings on the pull request, once, and hands them to fixing. */
record ChangeRequest(View view, Verdict verdict) {
    Step handOver() {
        return Step.of(FixRound.forReviewer())
                .then(verdict.handed() == null ? post() : Step.none())
                .note("The reviewer asked for changes (round %d).".formatted(verdict.round() + 1))
                .moveTo(Label.FIXING)
                .continueNow();
    }

    private Step post() {

        var findings = view.quoting().inert(Declaration.findings(verdict.feedback()));
        var earlier = earlierPost(findings);
        if (earlier.isPresent()) {
            long id = earlier.get().id();
            return Step.of(OwnComments.with(id), FixRound.findingsPosted(id));
        }
        var text = ":eyes: %s review (round %d/%d) requested changes:\n\n%s"
                .formatted(
                        Seat.REVIEWER.spec(view).backend(),
                        verdict.round() + 1,
                        view.setting(Setting.MAX_REVIEW_ROUNDS),
                        findings);
        return Step.none()
                .then(new PostComment(verdict.subject().pr(), text, verdict.receipt(), PostComment.Purpose.FINDINGS));
    }

    /** Our newest post of these very findings. Its first line may name another backend or another cap. */
    private Optional<Comment> earlierPost(String findings) {
        var opening = Pattern.compile(
                ":eyes: \\S+ review \\(round %d/\\d+\\) requested changes:\n\n".formatted(verdict.round() + 1));
        var wordings = List.of(findings, Declaration.findings(verdict.feedback()), verdict.feedback());
        return view.thread(verdict.subject().pr()).stream()
                .filter(comment -> view.github().wrote(comment.author()))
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

        long reviewed = Math.max(
                ReportState.of(view).posted().map(PostedReport::locationComment).orElse(0L),
                EvidenceState.of(view).current().map(Evidence::comment).orElse(0L));
        return rest.equals(Markers.signed(words + "\n\n" + verdict.receipt()))
                || (rest.equals(Markers.signed(words))
                        && comment.id() > reviewed
                        && !OwnComments.of(view).has(comment));
    }
}
