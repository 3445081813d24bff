package orchestrator.run;

import java.util.Optional;
import orchestrator.agent.Descriptor;
import orchestrator.agent.Ending;
import orchestrator.agent.UsageLimit;
import orchestrator.config.Backend;
import orchestrator.config.Setting;
import orchestrator.engine.Journal;
import orchestrator.engine.Pass;
import orchestrator.engine.PostComment;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.event.Wait;
import orchestrator.state.Markers;
import orchestrator.text.Text;

/** Keeps a launch waiting, uncharged, while its CLI would turn it away. */
record LimitWait(View view) {
    /** The step that takes the launch's place. */
    Optional<Step> of(Backend cli) {
        return view.usageLimit(cli)
                .filter(limit -> !new TryNow(view).asked())
                // Another issue's run may get through sooner, so it also looks again from time to time.
                .map(limit -> notice(limit)
                        .with(Journal.noted(
                                limit.resets()
                                        ? "Waited for " + limit.awaited() + "."
                                        : "Waited for " + cli + " to take runs again."))
                        .wakeAt(limit.until())
                        .retryLater()
                        .waitingFor(Wait.ofRun(limit.awaited(), view.toString().equals(limit.toldOn()))));
    }

    /** What a run's end shows of its CLI. Only a run that began under a limit can show that it is over. */
    static void learn(Pass pass, Run run, Optional<UsageLimit> atStart) {
        var view = pass.view();
        var limits = pass.project().services().limits();
        var cli = run.spec().backend();
        if (run.ended(Ending.OUT_OF_QUOTA, Ending.SIGNED_OUT)) {
            limits.update(
                    cli,
                    known -> Optional.of(UsageLimit.met(
                            cli,
                            run.outcome(),
                            known,
                            view.toString(),
                            view.now(),
                            view.setting(Setting.POLL_INTERVAL))));
        } else if (atStart.isPresent() && (run.ended(Ending.FINISHED) || run.usedTokens())) {
            limits.update(cli, known -> known.filter(limit -> !limit.equals(atStart.get())));
        }
    }

    private Step notice(UsageLimit limit) {
        var receipt = "limit " + limit.cli() + limit.since();
        if (view.toString().equals(limit.toldOn())) {
            return PostComment.once(view, view.number(), callForAPerson(limit), Markers.receipt("lasting " + receipt));
        }
        if (!view.setting(Setting.PROGRESS_COMMENTS)) {
            return Step.none();
        }
        return PostComment.once(
                view,
                view.number(),
                ":hourglass: This issue waits for %s, and then goes on by itself. To try now, reply `/orchestrator continue`."
                        .formatted(limit.awaited()),
                Markers.receipt(receipt + (limit.resets() ? limit.until() : "")));
    }

    private String callForAPerson(UsageLimit limit) {
        var trouble = limit.signedOut()
                ? "is not signed in. On the daemon's host and as its user, "
                        + Descriptor.of(limit.cli()).signIn() + "."
                : "keeps reporting a usage limit and gives no time for its end. Its account may need credit or a higher cap.";
        return Text.paragraphs(
                ":warning: %s `%s` %s".formatted(view.mentions(), limit.cli(), trouble),
                limit.words().isBlank() ? "" : view.quoting().words(limit.words()),
                "Every issue that needs it waits, and I will keep trying by myself. To try now, reply `/orchestrator continue`.");
    }
}
