package orchestrator.stage.implementing;

import java.util.Optional;
import orchestrator.conversation.Conversation;
import orchestrator.discussion.DiscussionState;
import orchestrator.engine.Branch;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.publish.Candidate;
import orchestrator.publish.Description;
import orchestrator.publish.OpenPull;
import orchestrator.publish.ProveUnchanged;
import orchestrator.publish.Subjects;
import orchestrator.publish.WorkState;
import orchestrator.review.PostedReport;
import orchestrator.review.ReportState;
import orchestrator.review.Reports;
import orchestrator.review.ReviewState;
import orchestrator.review.SavedReport;
import orchestrator.run.FreshStarts;
import orchestrator.run.Session;
import orchestrator.sizegate.SizeGate;
import orchestrator.state.Label;
import orchestrator.text.Text;

/** Takes the developer's commit to review: the push, the pull request, and the report on it. */
record FirstPush(View view, String head) {
    /** The branch's head, if it has commits that neither the base nor a discussion made. */
    static Optional<String> work(View view) {
        return view.git().work().filter(head -> !WorkState.of(view).inherited().equals(Optional.of(head)));
    }

    /** A run that did not complete can give no report, and its commit needs none to be published. */
    Step publishUnfinished() {
        var outdated = ReportState.newWork().onlyIf(ReportState.of(view).saved().isPresent());
        return view.after(
                outdated.and(WorkState.leftUnfinished(Optional.of(head))), next -> new FirstPush(next, head).publish());
    }

    Step publish() {
        return whyUnreported().map(this::unreported).orElseGet(() -> {
            // After an edit during the run the work is pushed, and its report waits for the developer to see the edit.
            var onward = new Conversation(view).drifted() ? Step.none().continueSoon() : toReview();
            return new SizeGate(view)
                    .publish(
                            Candidate.of(
                                    Candidate.Kind.FIRST,
                                    head,
                                    Branch.of(view).pushed().orElse("")),
                            Step.none()
                                    .onceLanded(WorkState.goingToReview(Optional.of(head)))
                                    .then(pullRequest())
                                    .then(onward));
        });
    }

    Step unreported(String why) {
        return Reports.parkUndeliverable(Text.paragraphs(
                why,
                view.findPull()
                        .filter(pull -> pull.head().equals(head))
                        .map(pull -> "The commits are on #" + pull.number() + ", and its review waits.")
                        .orElse("Nothing was pushed. The commits are safe in the worktree.")));
    }

    private Step toReview() {
        var unchanged =
                new ProveUnchanged(head, new Conversation(view).requirements().hash());
        return Step.of(unchanged)
                .then(new Reports(view).publish(head))
                .then(unchanged)
                .onceLanded(
                        ReviewState.atRound(0),
                        Session.resumesReset(),
                        FreshStarts.reset(),
                        WorkState.reachedReview(),
                        DiscussionState.planAt(Optional.empty()))
                .moveTo(Label.VALIDATING);
    }

    private Optional<String> whyUnreported() {
        var reports = ReportState.of(view);
        var posted = reports.posted().filter(report -> report.sha().equals(head));
        var writtenFor =
                reports.saved().map(SavedReport::requirements).or(() -> posted.map(PostedReport::requirements));
        if (reports.gap() == ReportState.Gap.NEW_WORK
                || (writtenFor.isEmpty() && !WorkState.of(view).unfinished().equals(Optional.of(head)))) {
            return Optional.of("The branch has commits that no report covers.");
        }
        if (reports.saved().isEmpty()
                && posted.isPresent()
                && new Reports(view).text().isEmpty()) {
            return Optional.of("The developer's report has been edited or removed.");
        }
        var conversation = new Conversation(view);
        return writtenFor
                .filter(requirements -> !conversation.requirements().are(requirements) && !conversation.drifted())
                .map(older -> "The developer's report was written before the issue changed.");
    }

    private OpenPull pullRequest() {
        var subjects = new Subjects(view);
        var report = ReportState.of(view).saved().map(SavedReport::report).orElse("");
        var body = new Description(view).first(report);
        return new OpenPull(subjects.title(subjects.ofBranch(head)), body, OpenPull.Kind.IMPLEMENTATION);
    }
}
