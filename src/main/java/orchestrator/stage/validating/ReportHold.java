package orchestrator.stage.validating;

import java.util.Map;
import java.util.Optional;
import orchestrator.agent.Ending;
import orchestrator.state.Keys;
import orchestrator.state.Park;
import orchestrator.state.PostedReport;
import orchestrator.workflow.Delivery;
import orchestrator.workflow.Pass;
import orchestrator.workflow.Run;
import orchestrator.workflow.Step;
import orchestrator.workflow.Task;
import orchestrator.workflow.conversation.Quoted;
import orchestrator.workflow.reply.ReportReply;

/** No reviewer runs until the pull request's head has an intact report, written for today's requirements. */
record ReportHold(Pass pass, Delivery delivery) {
    /** The step that must come before a review, if there is one. */
    Optional<Step> check() {
        var state = pass.state();
        var reports = pass.reports();
        var head = pass.pull().head();
        pass.checkouts().catchUp();
        if (delivery.unpushed()) {
            return Optional.of(
                    reports.publishable() || pass.parks().retrying()
                            ? delivery.publishLeftover()
                            : delivery.unreported("The checkout has commits that no report covers."));
        }
        if (reports.publishable() && (state.holds(Keys.PUSHED, head) || !state.has(Keys.PUSHED))) {
            return Optional.of(reports.publish(head).again());
        }
        if (reports.owed()) {
            return refuse(
                    reports.saved().isPresent()
                            ? "The developer's report was written for other requirements or another head."
                            : "No report covers the newest commits.");
        }
        var report = state.get(Keys.REPORT);
        boolean current = report.filter(
                        posted -> pass.conversation().requirements().are(posted.requirements()))
                .isPresent();
        boolean ofHead = report.filter(posted -> posted.sha().equals(head)).isPresent();
        boolean intact = reports.text().isPresent();
        if (current && ofHead && intact) {
            state.clear(Keys.REWRITE_DEBT);
            return Optional.empty();
        }
        boolean weRewroteIt = state.get(Keys.REWRITE_DEBT)
                        .filter(debt -> debt.rewrittenHead().equals(head))
                        .isPresent()
                || (current && intact && state.holds(Keys.PUSHED, head));
        if (weRewroteIt && !ofHead) {
            return pass.developer()
                    .parkIfUntidy(Park.REPORT_UNDELIVERABLE)
                    .or(() -> Optional.of(refresh(report.map(PostedReport::sha), head)));
        }
        if (report.isEmpty()) {
            return refuse("The pull request has no developer report.");
        }
        if (!intact) {
            return refuse("The developer's report has been edited or removed.");
        }
        return refuse(
                ofHead
                        ? "The developer's report was written before the issue changed."
                        : "The developer's report is about " + report.get().sha() + ", but the pull request is now at "
                                + head + ".");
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
        if (!run.ended(Ending.OUT_OF_QUOTA)
                && (run.committed() || run.ended(Ending.TIMED_OUT) || reply instanceof ReportReply.Verified)) {
            return delivery.unreported("I asked the developer only for a new report of the rewritten head, and got "
                    + (run.committed() ? "a commit." : "none."));
        }
        if (reply instanceof ReportReply.None) {
            return pass.developer().parkOn(run);
        }
        return pass.developer()
                .parkIfUntidy(Park.REPORT_UNDELIVERABLE)
                .or(() -> reports.save(reply, run).map(delivery::unreported))
                .orElseGet(() -> reports.publish(run.headAfter()).goOn(pass));
    }

    private Step refresh(Optional<String> reported, String head) {
        var previous = pass.state()
                .get(Keys.REWRITE_DEBT)
                .map(Keys.RewriteDebt::previousHead)
                .or(() -> reported)
                .orElse(head);
        return pass.developer()
                .resume(
                        Task.REFRESH,
                        "refresh-report",
                        Map.of("previous", previous, "reported", reported.orElse(previous), "head", head),
                        Quoted.NOTHING);
    }

    private Optional<Step> refuse(String why) {
        return Optional.of(pass.reports().parkUndeliverable(why + " No reviewer runs without one that is up to date."));
    }
}
