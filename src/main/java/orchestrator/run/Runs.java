package orchestrator.run;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import orchestrator.agent.Outcome;
import orchestrator.agent.Request;
import orchestrator.config.Setting;
import orchestrator.conversation.Conversation;
import orchestrator.conversation.Input;
import orchestrator.conversation.ReadState;
import orchestrator.engine.Pass;
import orchestrator.engine.Services;
import orchestrator.engine.Spool;
import orchestrator.engine.Step;
import orchestrator.engine.Turn;
import orchestrator.engine.View;
import orchestrator.event.Cost;
import orchestrator.event.Event;
import orchestrator.git.Checkout;
import orchestrator.git.Worktree;
import orchestrator.github.PullRequest;
import orchestrator.state.Park;
import orchestrator.text.Text;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The one path of every agent run: budgets, a slot, the charge, the process, and the spool. A finished run is always
 * picked up from the spool by the next step, so the road after a crash is the ordinary one.
 */
public final class Runs {
    private static final Logger LOG = LoggerFactory.getLogger(Runs.class);

    /** The longest prompt; codex takes no more than 1,048,576 characters. */
    private static final int MAX_PROMPT = 1_000_000;

    private final Pass pass;
    private final Services services;
    private final Spool spool;
    private final SpooledRuns spooled;
    private final ToIntFunction<View> reviewRound;
    private Collected collected = Collected.NOTHING;

    /** A step that may be committed: the one that was decided, with its launch charged, or what stands in its way. */
    public record Admission(Step step, Runnable process, Turn.Slot slot) implements AutoCloseable {
        static Admission of(Step step) {
            return new Admission(step, () -> {}, () -> {});
        }

        public void start() {
            try (slot) {
                process.run();
            }
        }

        @Override
        public void close() {
            slot.close();
        }
    }

    /** What a run is begun on. */
    private record Start(
            Launch launch,
            Worktree worktree,
            Optional<String> session,
            String requirements,
            Optional<String> pullHead) {}

    /** The review round is part of what names a run in the ledger and in events. */
    public Runs(Pass pass, ToIntFunction<View> reviewRound) {
        this.pass = pass;
        this.reviewRound = reviewRound;
        services = pass.project().services();
        spool = pass.project().spool();
        spooled = new SpooledRuns(pass);
    }

    public Collected collect() {
        collected = spooled.collect();
        return collected;
    }

    /** A commit has taken the collected run into the pinned state. */
    public void spent() {
        if (!collected.equals(Collected.NOTHING)) {
            spooled.spent();
        }
    }

    /** Gives up the result of a finished run. Its commits stay on the branch. */
    public void discard() {
        spooled.setAside();
    }

    /** A step whose launch is turned away is dropped whole, as is one about a slip that its agent may yet mend. */
    public Admission admit(View undecided, Step step) {
        if (step.job(Launch.class).isEmpty()) {
            return Admission.of(collected
                    .toJudge()
                    .flatMap(run -> new SecondTry(run, pass, undecided).insteadOf(step))
                    .orElse(step));
        }
        var launch = step.job(Launch.class).get();
        var view = undecided.after(step);
        var cli = launch.task().seat().spec(view).backend();
        Supplier<Optional<Step>> limitWait = () -> new LimitWait(undecided).of(cli);
        var refusal = new Budgets(view, services.spend())
                .refusal(launch, prepaid(view, launch))
                .or(limitWait);
        if (refusal.isPresent()) {
            return Admission.of(refusal.get());
        }
        var slot = pass.slot(launch.task().urgency());
        try {
            var worktree = prepare(view, launch.task());
            // The run that had the slot before may just have met a limit.
            var obstacle = new Commands(pass)
                    .setUp(worktree)
                    .map(failure -> Standstill.park(undecided, Park.SETUP_FAILED, failure))
                    .or(limitWait);
            if (obstacle.isPresent()) {
                return new Admission(obstacle.get(), () -> {}, slot);
            }

            var start = new Start(
                    launch,
                    worktree,
                    Session.resumedBy(view, launch),
                    new Conversation(view).requirements().hash(),
                    view.openPull().map(PullRequest::head));
            return new Admission(
                    step.then(charge(view, launch)).with(Session.taken(view, launch), new TryNow(undecided).used()),
                    () -> execute(start),
                    slot);
        } catch (RuntimeException e) {
            slot.close();
            throw e;
        }
    }

    static Cost costOf(Run run, Pass pass) {
        return pass.project().services().prices().of(Spending.of(pass).usageOf(run));
    }

    static Optional<String> tipOf(Checkout checkout) {
        return checkout.exists() ? Optional.of(checkout.head()) : checkout.branchTip();
    }

    /** One write says "started"; a note in the spool says "not yet" until the process is about to exist. */
    private Step charge(View view, Launch launch) {
        int number = Ledger.of(view).used() + (prepaid(view, launch) ? 0 : 1);
        var charged = Ledger.charged(number, fingerprint(view, launch));
        spool.put(pass.number(), Spool.Item.CHARGE, number);
        return Step.of(charged)
                .emit(Ledger.event(
                        view.with(charged),
                        Event.Phase.RESERVED,
                        launch.task().seat().role()));
    }

    /** Whether the last charge was for a process that never came to exist. */
    private boolean prepaid(View view, Launch launch) {
        var ledger = Ledger.of(view);
        return ledger.charge()
                .filter(last -> last.equals(new Ledger.Charge(Ledger.Progress.RESERVED, fingerprint(view, launch)))
                        || spool.get(pass.number(), Spool.Item.CHARGE, Integer.class)
                                .equals(Optional.of(ledger.used())))
                .isPresent();
    }

    private String fingerprint(View view, Launch launch) {
        var seat = launch.task().seat();
        return Ledger.fingerprint(
                seat.role(),
                view.label().orElseThrow(),
                seat.spec(view),
                Session.resumedBy(view, launch),
                Optional.of(reviewRound.applyAsInt(view)),
                FreshStarts.countWith(view, launch));
    }

    /** The worktree as an agent should find it. */
    private Worktree prepare(View view, Task task) {
        var git = view.git();
        if (task == Task.DECOMPOSE) {
            var scratch = pass.git().scratchWorktree(pass.number());
            var base = git.base();
            scratch.remove();
            scratch.create(base);
            scratch.submodules().checkOut();
            return scratch;
        }
        var head = git.open().head();
        var worktree = pass.worktree();
        if (view.openPull().isPresent()) {
            // Prompts send the agent to the base by name, and an earlier agent may have moved that ref.
            git.base();
            if (task != Task.ADJUDICATE) {
                git.catchUp();
            }
        } else if (!head.equals(git.base()) && git.work().isEmpty() && task.seat() != Seat.DISCUSSION) {
            worktree.move(head, git.base());
        }
        worktree.submodules().checkOut();
        return worktree;
    }

    private void execute(Start start) {
        var view = pass.view();
        var launch = start.launch;
        var seat = launch.task().seat();
        var spec = seat.spec(view);
        var prompt = prompt(view, launch, start.session.isPresent());
        var timeout =
                seat == Seat.REVIEWER ? view.target().settings().reviewTimeout() : view.setting(Setting.AGENT_TIMEOUT);
        var facts = new Event.AgentRun(
                seat.role(),
                spec.backend().toString(),
                spec.text(),
                start.session.orElse(null),
                reviewRound.applyAsInt(view),
                FreshStarts.countWith(view, launch).orElse(0));
        var origin = pass.origin();
        var before = start.worktree.head();
        var earlier = Optional.ofNullable(launch.carriesOn());
        var builtOn = earlier.map(Launch.Earlier::builtOn)
                .or(() -> start.pullHead.filter(head -> view.git().history().contains(before, head)))
                .orElse("");
        var ledger = Ledger.of(view);
        var begun = new Run(
                launch,
                view.label().orElseThrow(),
                ledger.used(),
                ledger.charge().orElseThrow().fingerprint(),
                spec,
                start.session.orElse(null),
                earlier.map(Launch.Earlier::requirements).orElse(start.requirements),
                requireNonNullElse(launch.headBefore(), before),
                builtOn,
                before,
                Outcome.JUST_BEGUN);
        var limit = services.limits().of(spec.backend());
        services.sandbox().checkRunning();
        LOG.info(
                "{}: running {} for {}",
                pass,
                spec.backend(),
                Text.lower(launch.task().name()));
        spool.discard(pass.number(), Spool.Item.CHARGE);
        spooled.soFar(begun, facts);
        pass.emit(Ledger.event(view, Event.Phase.STARTED, seat.role()));
        pass.emit(new Event.AgentSpawn(facts));
        var outcome = services.agents()
                .run(
                        new Request(
                                spec,
                                prompt,
                                start.session,
                                pass.project().homes().workplace(pass.number(), start.worktree),
                                timeout),
                        event -> pass.emit(origin, event),
                        soFar -> spooled.soFar(begun.endedAs(soFar, before), facts),
                        new Lookout(pass));
        var run = begun.endedAs(outcome, tipOf(start.worktree).orElse(before));
        LimitWait.learn(pass, run, limit);
        spooled.ended(run, facts);
        services.sandbox().checkRunning();
    }

    /** The launch's prompt, after whatever an earlier run failed to deliver. */
    private String prompt(View view, Launch launch, boolean resumed) {
        var prompts = new Prompts(view);
        var prompt = resumed ? requireNonNull(launch.resumePrompt()) : launch.freshPrompt();
        var missed = launch.task() == Task.REVIEW
                ? List.<Input.Item>of()
                : new Conversation(view)
                        .undelivered().stream()
                                .filter(item -> !prompt.contains(item.comment().body())
                                        && !prompt.contains(Text.blockquote(Input.text(List.of(item)))))
                                .toList();
        var comments = missed.isEmpty()
                ? ""
                : prompts.render("parts/undelivered", Map.of("comments", Text.blockquote(Input.text(missed))));
        boolean issueMissed = resumed
                && launch.task().seat() == Seat.DEVELOPER
                && ReadState.of(view).issueUndelivered()
                && !prompt.contains(prompts.issue());
        var issue = issueMissed ? prompts.render("parts/undelivered-issue") : "";
        var cutShort = CutShort.of(view)
                .filter(last -> last.seat() == launch.task().seat() && last.cause() != CutShort.Cause.SECOND_TRY)
                .map(last -> prompts.render("parts/cut-short", Map.of("why", last.cause().explanation)))
                .orElse("");
        var task = Text.paragraphs(HostState.notice(view, launch.task().seat()), cutShort, issue, comments, prompt);
        var whole = new References(pass, view).addedTo(task, launch.quoted());
        return Text.cut(view.quoting().secrets().redact(whole), MAX_PROMPT);
    }
}
