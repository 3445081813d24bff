package orchestrator.stage.validating;

import java.util.Map;
import java.util.Optional;
import orchestrator.agent.Ending;
import orchestrator.conversation.Conversation;
import orchestrator.conversation.Quoted;
import orchestrator.delivery.Delivery;
import orchestrator.engine.Branch;
import orchestrator.engine.Checkouts;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.reply.ReportReply;
import orchestrator.review.PostedReport;
import orchestrator.review.ReportState;
import orchestrator.review.Reports;
import orchestrator.review.ReviewState;
import orchestrator.review.SamePatch;
import orchestrator.review.SavedReport;
import orchestrator.run.Developer;
import orchestrator.run.Run;
import orchestrator.run.Slip;
import orchestrator.run.Task;

/** No reviewer runs until the pull request's patch has an intact report, written for today's requirements. */
record ReportCheck(View view, Delivery delivery) {
    /** The step that brings the pull request a report that it is known to lack. */
    Optional<Step> lacking() {
        var reports = new Reports(view);
        var state = ReportState.of(view);
        var head = view.pull().head();
        if (view.git().catchUp().unpushed()) {
            boolean pushRefused =
                    view.retrying() && ReviewState.of(view).verdict().isEmpty();
            return Optional.of(
                    reports.publishable() || pushRefused
                            ? delivery.publishLeftovers()
                            : delivery.unreported("The checkout has commits that no report covers."));
        }
        if (reports.publishable() && reports.describes(head)) {
            return reports.parkIfUntidy()
                    .or(() -> Optional.of(reports.publish(head).continueNow()));
        }
        if (state.lacking()) {
            return refuse(
                    state.saved().isPresent()
                            ? "The developer's report was written before the issue or the branch last changed, or is no longer where it said."
                            : "No report covers the newest commits.");
        }
        if (rewrittenWithoutReport(head)) {
            return Branch.of(view).wePushed(head)
                    ? Optional.of(refresh(head))
                    : refuse("I rewrote the head as %s, but `%s` in my pinned comment does not name it."
                            .formatted(head, Branch.pushedKey()));
        }
        return outgrown(head) ? Optional.of(refresh(head).with(ReviewState.approvalWithdrawn())) : Optional.empty();
    }

    /** The park for a report that no reviewer may be given. */
    Optional<Step> unsound() {
        var head = view.pull().head();
        var report = ReportState.of(view).posted();
        if (report.isEmpty()) {
            return refuse("The pull request has no developer report.");
        }
        if (new Reports(view).text().isEmpty()) {
            return refuse("The developer's report has been edited or removed.");
        }
        if (!isOf(report.get(), head)) {
            return refuse("The developer's report is about %s, but the pull request is now at %s."
                    .formatted(report.get().sha(), head));
        }
        return current(report.get())
                ? Optional.empty()
                : refuse("The developer's report was written before the issue changed.");
    }

    /** A refresh may only report. It spends no round. */
    Step afterRefresh(Run run) {
        if (!view.pull().head().equals(run.builtOn())
                || !new Conversation(view).requirements().are(run.requirements())) {
            return Step.none().continueSoon();
        }
        return Step.of(run.committed() ? ReportState.newWork() : ReportState.missing())
                .then(judgeRefresh(run));
    }

    private Step judgeRefresh(Run run) {
        var reports = new Reports(view);

        if (run.committed() || run.ended(Ending.TIMED_OUT) || run.report() instanceof ReportReply.Verified) {
            return delivery.unreported("I asked the developer only for a new report after the rebase, and got "
                    + (run.committed() ? "a commit." : "none."));
        }
        return reports.parkIfUntidy()
                .orElseGet(() -> run.reported()
                        ? reports.save(run.report(), run)
                                .then(
                                        view,
                                        next -> new Reports(next)
                                                .publish(run.headAfter())
                                                .continueSoon(),
                                        delivery::unreported)
                        : new Developer(view).parkOn(run).then(Slip.of(Reports.NO_REPORT)));
    }

    /** Whether our record of a rewrite is about this head, and a new report would mend all that is wrong with the last. */
    private boolean rewrittenWithoutReport(String head) {
        var state = ReportState.of(view);
        var branch = Branch.of(view);
        return state.rewritten()
                .filter(ours -> branch.hasPull(ours.pr())
                        && ours.branch().equals(view.git().branch())
                        && ours.rewrittenHead().equals(head))
                .filter(ours -> state.posted()
                        .filter(report -> branch.hasPull(report.pr()))
                        // A report that was only vouched for may be the one that stood before the rewrite.
                        .map(report -> report.sha().equals(head)
                                ? report.mode() != SavedReport.Mode.PUBLISH || !current(report)
                                : report.sha().equals(ours.previousHead())
                                        || new Reports(view).text().isPresent())
                        .orElse(!state.postedOnRecord()))
                .isPresent();
    }

    /** Whether a docs commit or a person's push stands between a sound report and the head. */
    private boolean outgrown(String head) {
        return ReportState.of(view)
                        .posted()
                        .filter(report -> !isOf(report, head) && sound(report))
                        .isPresent()
                && view.git().position() == Checkouts.Position.LEVEL;
    }

    private boolean isOf(PostedReport report, String head) {
        return SamePatch.holds(view, report.sha(), head);
    }

    private boolean sound(PostedReport report) {
        return current(report) && new Reports(view).text().isPresent();
    }

    private boolean current(PostedReport report) {
        return new Conversation(view).requirements().are(report.requirements());
    }

    private Step refresh(String head) {
        var state = ReportState.of(view);
        var reported = state.posted().map(PostedReport::sha);
        var previous = state.rewritten()
                .map(ReportState.Rewritten::previousHead)
                .or(() -> reported)
                .orElse(head);
        return new Reports(view)
                .parkIfUntidy()
                .orElseGet(() -> new Developer(view)
                        .resume(
                                Task.REFRESH,
                                "refresh-report",
                                Map.of(
                                        "previous",
                                        previous,
                                        "reported",
                                        reported.orElse("no commit: there is none yet"),
                                        "head",
                                        head),
                                Quoted.NOTHING));
    }

    private static Optional<Step> refuse(String why) {
        return Optional.of(Reports.parkUndeliverable(why + " No reviewer runs without one that is up to date."));
    }
}
