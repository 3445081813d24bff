package orchestrator.stage.validating;

import java.util.Map;
import java.util.Optional;
import orchestrator.agent.Ending;
import orchestrator.state.Keys;
import orchestrator.state.PostedReport;
import orchestrator.state.SavedReport;
import orchestrator.workflow.Checkouts;
import orchestrator.workflow.Delivery;
import orchestrator.workflow.Pass;
import orchestrator.workflow.Run;
import orchestrator.workflow.Step;
import orchestrator.workflow.Task;
import orchestrator.workflow.conversation.Quoted;
import orchestrator.workflow.reply.ReportReply;
import orchestrator.workflow.report.Approval;

/** No reviewer runs until the pull request's head has an intact report, written for today's requirements. */
record ReportHold(Pass pass, Delivery delivery) {
    /** The step that brings the pull request a report that it is known to lack. */
    Optional<Step> owed() {
        var reports = pass.reports();
        var head = pass.pull().head();
        pass.checkouts().catchUp();
        if (delivery.unpushed()) {
            boolean pushRefused = pass.parks().retrying() && !pass.state().has(Keys.VERDICT);
            return Optional.of(
                    reports.publishable() || pushRefused
                            ? delivery.publishLeftover()
                            : delivery.unreported("The checkout has commits that no report covers."));
        }
        if (reports.publishable() && reports.describes(head)) {
            return reports.parkIfUntidy()
                    .or(() -> Optional.of(reports.publish(head).again()));
        }
        if (reports.owed()) {
            return refuse(
                    reports.saved().isPresent()
                            ? "The developer's report was written for other requirements or another head, or is no longer where it said."
                            : "No report covers the newest commits.");
        }
        if (!weRewrote(head)) {
            if (!overtaken(head)) {
                return Optional.empty();
            }
            Approval.withdraw(pass.state());
            return reports.parkIfUntidy().or(() -> Optional.of(refresh(head)));
        }
        return pass.state().holds(Keys.PUSHED, head)
                ? reports.parkIfUntidy().or(() -> Optional.of(refresh(head)))
                : refuse("I rewrote the head as %s, but `%s` in my pinned comment does not name it."
                        .formatted(head, Keys.PUSHED));
    }

    /** The park for a report that no reviewer may be given. A sound one pays for any rewrite. */
    Optional<Step> unsound() {
        var head = pass.pull().head();
        var report = pass.state().get(Keys.REPORT);
        if (report.isEmpty()) {
            return refuse("The pull request has no developer report.");
        }
        if (pass.reports().text().isEmpty()) {
            return refuse("The developer's report has been edited or removed.");
        }
        if (!report.get().sha().equals(head)) {
            return refuse("The developer's report is about %s, but the pull request is now at %s."
                    .formatted(report.get().sha(), head));
        }
        if (!current(report.get())) {
            return refuse("The developer's report was written before the issue changed.");
        }
        pass.state().clear(Keys.REWRITE_DEBT);
        return Optional.empty();
    }

    /** A refresh may only report. It spends no round. */
    Step afterRefresh(Run run) {
        var reports = pass.reports();
        var reply = ReportReply.of(run.outcome());
        if (!pass.pull().head().equals(run.builtOn())
                || !pass.conversation().requirements().are(run.requirements())) {
            return Step.none().goOn(pass);
        }
        pass.state().set(Keys.REPORT_OWED, true);
        if (run.committed()) {
            reports.oweForNewWork();
        }
        if (run.ended(Ending.OUT_OF_QUOTA)) {
            return pass.developer().parkOn(run);
        }
        if (run.committed() || run.ended(Ending.TIMED_OUT) || reply instanceof ReportReply.Verified) {
            return delivery.unreported("I asked the developer only for a new report of the rewritten head, and got "
                    + (run.committed() ? "a commit." : "none."));
        }
        return reports.parkIfUntidy()
                .or(() -> reply instanceof ReportReply.None
                        ? Optional.of(pass.developer().parkOn(run))
                        : reports.save(reply, run).map(delivery::unreported))
                .orElseGet(() -> reports.publish(run.headAfter()).goOn(pass));
    }

    /** Whether a person's push, and perhaps our rebase of it, stands between a sound report and the head. */
    private boolean overtaken(String head) {
        return pass.state()
                        .get(Keys.REPORT)
                        .filter(report -> pass.state().holds(Keys.PULL, report.pr())
                                && !report.sha().equals(head)
                                && sound(report))
                        .isPresent()
                && pass.checkouts().position() == Checkouts.Position.LEVEL;
    }

    /** Whether only our own rebase, squash or docs commit stands between the report and the head. */
    private boolean weRewrote(String head) {
        var state = pass.state();
        var report = state.get(Keys.REPORT).filter(posted -> state.holds(Keys.PULL, posted.pr()));
        if (!state.has(Keys.REWRITE_DEBT)) {
            return state.holds(Keys.PUSHED, head)
                    && report.filter(posted -> !posted.sha().equals(head) && sound(posted))
                            .isPresent();
        }
        return state.get(Keys.REWRITE_DEBT)
                .filter(debt -> state.holds(Keys.PULL, debt.pr())
                        && debt.branch().equals(pass.branch())
                        && debt.rewrittenHead().equals(head))
                .filter(debt -> report.map(posted -> replacedBy(debt, posted)).orElse(!state.has(Keys.REPORT)))
                .isPresent();
    }

    private boolean replacedBy(Keys.RewriteDebt debt, PostedReport report) {
        var previous = debt.previousHead();
        if (report.sha().equals(debt.rewrittenHead())) {
            // A report that was only vouched for may be the one that stood before the rewrite.
            return report.mode() != SavedReport.Mode.PUBLISH || !current(report);
        }
        return report.sha().equals(previous)
                || (sound(report)
                        && (pass.evidence().squashed(report.sha(), previous)
                                || pass.state().holds(Keys.DOCS_CHECKED, previous)));
    }

    private boolean sound(PostedReport report) {
        return current(report) && pass.reports().text().isPresent();
    }

    private boolean current(PostedReport report) {
        return pass.conversation().requirements().are(report.requirements());
    }

    private Step refresh(String head) {
        var reported = pass.state().get(Keys.REPORT).map(PostedReport::sha);
        var previous = pass.state()
                .get(Keys.REWRITE_DEBT)
                .map(Keys.RewriteDebt::previousHead)
                .or(() -> reported)
                .orElse(head);
        return pass.developer()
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
                        Quoted.NOTHING);
    }

    private Optional<Step> refuse(String why) {
        return Optional.of(pass.reports().parkUndeliverable(why + " No reviewer runs without one that is up to date."));
    }
}
