package orchestrator.workflow;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import orchestrator.agent.Ending;
import orchestrator.agent.Request;
import orchestrator.config.Setting;
import orchestrator.event.Event;
import orchestrator.git.Worktree;
import orchestrator.github.PullRequest;
import orchestrator.state.Key;
import orchestrator.state.Keys;
import orchestrator.state.PinnedState;
import orchestrator.text.Text;
import orchestrator.workflow.conversation.Input;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The one path of every agent run: budgets, a slot, the charge, the process, and the spool. A finished run is always
 * picked up from the spool by the next step, so the road after a crash is the ordinary one.
 */
final class Runs {
    private static final Logger LOG = LoggerFactory.getLogger(Runs.class);

    /** The longest prompt; codex takes no more than 1,048,576 characters. */
    private static final int MAX_PROMPT = 1_000_000;

    /** The issue's text went to a run that failed, perhaps before its agent saw it. */
    private static final Key<Boolean> ISSUE_UNDELIVERED =
            Key.of("undelivered_issue_text", Boolean.class).removable();

    private final Pass pass;
    private final PinnedState state;
    private final Spool spool;
    private final Ledger ledger;
    private boolean collected;

    /** A step that may be committed: the one that was decided, with its launch charged, or what stands in its way. */
    record Admission(Step step, Runnable process, Turn.Slot slot) implements AutoCloseable {
        static Admission of(Step step) {
            return new Admission(step, () -> {}, () -> {});
        }

        void start() {
            try (slot) {
                process.run();
            }
        }

        @Override
        public void close() {
            slot.close();
        }
    }

    Runs(Pass pass) {
        this.pass = pass;
        state = pass.state();
        spool = pass.project().spool();
        ledger = new Ledger(pass);
    }

    /**
     * Takes a finished run from the spool into the state, and hands it to the pass for its stage.
     *
     * @return the step to take instead, when the run is not for its stage to judge
     */
    Optional<Step> collect() {
        pass.noteRun(Optional.empty());
        var found = spool.get(pass.number(), Spool.Item.RUN, Run.class).filter(ledger::awaits);
        if (found.isEmpty()) {
            return Optional.empty();
        }
        var run = found.get();
        collected = true;
        ledger.release();
        if (run.ended(Ending.INTERRUPTED)) {
            return Optional.of(Step.none().retryLater());
        }
        new Meter(pass).add(run);
        run.task().seat().leave(pass, run);
        var worktree = pass.checkouts().of(run.task());
        if (!pass.wears(run.label())
                || !(worktree.exists() ? Optional.of(worktree.head()) : worktree.branchTip())
                        .orElse(run.headBefore())
                        .equals(run.headAfter())) {
            LOG.info("{}: a finished run is not used, since its label or checkout has moved", pass);
            return Optional.empty();
        }
        var secondTry = secondTry(run, worktree);
        if (secondTry.isEmpty()) {
            settle(run);
        }
        return secondTry.map(Step.none()::launch);
    }

    /** A commit has taken the run into the pinned state. */
    void spent() {
        if (collected) {
            spool.discard(pass.number(), Spool.Item.RUN);
        }
        pass.noteRun(Optional.empty());
    }

    /** A run that ended on a paused issue is not used. Its commits stay on the branch. */
    void withhold() {
        spool.discard(pass.number(), Spool.Item.RUN);
    }

    /** When a launch is turned away, nothing that its stage decided happens: the state goes back to undecided. */
    Admission admit(Step step, PinnedState undecided) {
        if (step.launch().isEmpty()) {
            return Admission.of(step);
        }
        var launch = step.launch().get();
        var refusal = new Budgets(pass).refusal(launch);
        if (refusal.isPresent()) {
            state.revertTo(undecided);
            return Admission.of(refusal.get().get());
        }
        var slot = pass.turn().slot(launch.task().urgency());
        try {
            var worktree = pass.checkouts().prepare(launch.task());
            var setupFailure = new Commands(pass).setUp(worktree);
            if (setupFailure.isPresent()) {
                state.revertTo(undecided);
                return new Admission(new Commands(pass).parkOnSetup(setupFailure.get()), () -> {}, slot);
            }
            var seat = launch.task().seat();
            var session = seat.resumedBy(pass, launch);
            var charged = step.then(ledger.charge(launch));
            seat.take(pass, launch);
            var requirements = pass.conversation().requirements().hash();
            var builtOn = pass.findPull()
                    .filter(PullRequest::open)
                    .map(PullRequest::head)
                    .filter(head -> pass.history().contains(worktree.head(), head))
                    .orElse("");
            return new Admission(charged, () -> execute(launch, worktree, session, requirements, builtOn), slot);
        } catch (RuntimeException e) {
            slot.close();
            throw e;
        }
    }

    private void execute(
            Launch launch, Worktree worktree, Optional<String> session, String requirements, String builtOn) {
        var services = pass.project().services();
        var seat = launch.task().seat();
        var spec = seat.spec(pass);
        var prompt = prompt(launch, session.isPresent());
        var timeout = seat == Seat.REVIEWER
                ? pass.project().target().settings().reviewTimeout()
                : pass.setting(Setting.AGENT_TIMEOUT);
        var facts = new Event.AgentRun(
                seat.role(),
                spec.backend().toString(),
                spec.text(),
                session.orElse(null),
                state.count(Keys.REVIEW_ROUND),
                new Budgets(pass).retriesWith(launch).orElse(0));
        var origin = pass.origin();
        var before = worktree.head();

        LOG.info(
                "{}: running {} for {}",
                pass,
                spec.backend(),
                Text.lower(launch.task().name()));
        ledger.starting(seat.role());
        pass.emit(Standings.of(pass, ""));
        pass.emit(new Event.AgentSpawn(facts));
        var outcome = services.agents()
                .run(
                        new Request(
                                spec,
                                prompt,
                                session,
                                pass.project().homes().workplace(pass.number(), worktree),
                                timeout),
                        event -> services.events().emit(origin, event));

        var after = worktree.exists() ? worktree.head() : worktree.branchTip().orElse(before);
        var run = new Run(
                launch,
                pass.label().orElseThrow(),
                ledger.used(),
                state.get(Keys.RUN_FINGERPRINT).orElseThrow(),
                spec,
                session.orElse(null),
                requirements,
                requireNonNullElse(launch.headBefore(), before),
                builtOn,
                after,
                outcome);
        if (run.ended(Ending.INTERRUPTED)) {
            // After a shutdown the next start makes the run again at once. After another kill it waits for a tick.
            services.sandbox().checkRunning();
        }
        spool.put(pass.number(), Spool.Item.RUN, run);
        var usage = new Meter(pass).ownUsage(run);
        var cost = services.prices().of(usage);
        services.spend().add(cost);
        pass.emit(new Event.AgentExit(
                facts, outcome.session(), outcome.seconds(), outcome.exit(), run.ended(Ending.TIMED_OUT), usage, cost));
        LOG.info(
                "{}: {} ended: {}",
                pass,
                spec.backend(),
                Text.paragraphs(Text.lower(outcome.ending().name()), Text.head(outcome.failure(), 400))
                        .replaceAll("\\s+", " "));
        services.sandbox().checkRunning();
    }

    private String prompt(Launch launch, boolean resumed) {
        var prompt = resumed ? requireNonNull(launch.resumePrompt()) : launch.freshPrompt();
        var owed = launch.task() == Task.REVIEW
                ? List.<Input.Item>of()
                : pass.conversation().undelivered().stream()
                        .filter(item -> !prompt.contains(item.comment().body())
                                && !prompt.contains(Text.blockquote(Input.text(List.of(item)))))
                        .toList();
        var earlier = owed.isEmpty()
                ? ""
                : pass.prompts().render("parts/undelivered", Map.of("comments", Text.blockquote(Input.text(owed))));
        boolean issueOwed = resumed
                && launch.task().seat() == Seat.DEVELOPER
                && state.is(ISSUE_UNDELIVERED)
                && !prompt.contains(pass.prompts().issue());
        var issue = issueOwed ? pass.prompts().render("parts/undelivered-issue") : "";
        return Text.cut(pass.quoting().secrets().redact(Text.paragraphs(issue, earlier, prompt)), MAX_PROMPT);
    }

    private Optional<Launch> secondTry(Run run, Worktree worktree) {
        var seat = run.task().seat();
        boolean ended = !pass.issue().open()
                || (run.label().published()
                        && pass.findPull().filter(PullRequest::open).isEmpty());
        if (run.launch().secondTry() || ended) {
            return Optional.empty();
        }
        if (run.ended(Ending.SESSION_LOST) && run.resumed() != null) {
            seat.dropSession(pass);
            return Optional.of(run.launch().again(run, null));
        }
        boolean leftACommandRunning = run.ended(Ending.UNFINISHED_STEPS)
                && seat == Seat.DEVELOPER
                && !run.committed()
                && seat.session(state).isPresent();
        return leftACommandRunning && worktree.changes().isEmpty()
                ? Optional.of(run.launch().again(run, pass.prompts().render("unfinished-steps")))
                : Optional.empty();
    }

    private void settle(Run run) {
        var quoted = run.launch().quoted();
        if (run.ended(
                Ending.OUT_OF_QUOTA, Ending.PROVIDER_FAILED, Ending.SIGNED_OUT, Ending.SESSION_LOST, Ending.FAILED)) {
            // The agent may never have seen these words. They are marked read, or they would lift the park that
            // follows.
            pass.conversation().oweAgain(quoted);
            if (run.task().seat() == Seat.DEVELOPER
                    && (run.resumed() == null
                            || state.get(Keys.REQUIREMENTS)
                                    .filter(pass.conversation().requirements()::editedSince)
                                    .isPresent())) {
                state.set(ISSUE_UNDELIVERED, true);
            }
        } else if (run.task() != Task.REVIEW) {
            state.clear(Keys.UNDELIVERED, ISSUE_UNDELIVERED);
        }
        quoted.markRead(state);
        state.unpark();
        state.clear(Keys.NEEDS_SIGN_IN);
        if (run.launch().budgeted()) {
            new Budgets(pass).spendRetry(state);
        }
        pass.noteRun(Optional.of(run));
    }
}
