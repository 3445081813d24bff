package orchestrator.stage.inreview;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import orchestrator.config.Setting;
import orchestrator.github.Check;
import orchestrator.github.Checks;
import orchestrator.github.PullRequest;
import orchestrator.state.Keys;
import orchestrator.state.Park;
import orchestrator.state.Subject;
import orchestrator.text.Text;
import orchestrator.workflow.Pass;
import orchestrator.workflow.Step;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Holds the ping while the head's checks run, and sends their failures to the developer. */
record CheckGate(Pass pass) {
    private static final Logger LOG = LoggerFactory.getLogger(CheckGate.class);
    private static final Duration TIME_TO_APPEAR = Duration.ofSeconds(45);
    private static final Duration TIME_TO_FINISH = Duration.ofHours(3);

    /** A cancelled job is often run again, and an approval given, with no word from us. */
    private static final Duration TIME_TO_RESUME = Duration.ofMinutes(10);

    private static final Duration SOONEST = Duration.ofSeconds(5);
    private static final int MAX_NAMES = 50;

    /** The step that the checks call for, or else the given one, with what the ping should say of them. */
    Step unlessHolding(Function<Supplier<String>, Step> ready) {
        var state = pass.state();
        var head = pass.pull().head();
        var earlier = state.get(Keys.CHECKS);
        // A check that is run again has its whole time to finish.
        var watch = earlier.filter(old -> old.head().equals(head))
                .map(old -> state.parked(Park.CHECKS_FAILING) ? watch(head, old.sent(), old.rounds()) : old)
                .orElse(watch(
                        head, List.of(), earlier.map(Keys.CheckWatch::rounds).orElse(0)));
        boolean pinged = state.holds(Keys.PINGED, head);
        boolean mayAppear = !pinged && within(watch, TIME_TO_APPEAR);
        var all = pass.project().github().checks().of(head);
        var reading = all.without(pass.setting(Setting.IGNORED_CHECKS));
        if (!reading.complete() && pass.project().github().firstWarningOf("checks")) {
            LOG.warn(
                    "{}: the token cannot read checks, so pings will not wait for them. Give it read access to Actions and Commit statuses",
                    pass.project().target().slug());
        }
        if (reading.checks().isEmpty()) {
            boolean expected = reading.complete() && mayAppear && (earlier.isPresent() || earlierHeadsHadChecks());
            return expected ? await(watch) : ready.apply(() -> note(all, List.of()));
        }
        var running = reading.in(Check.State.RUNNING);
        if (!running.isEmpty()) {
            return within(watch, running, TIME_TO_FINISH) || pinged ? await(watch) : neverFinished(running);
        }
        var failed = reading.in(Check.State.FAILED);
        var base = failed.isEmpty() ? reading : read(pass.baseTip());
        // A workflow that is still going on the base may have yet to start the job.
        if (base.in(Check.State.RUNNING).stream()
                        .anyMatch(going -> failed.stream().anyMatch(going::covers))
                && within(watch, TIME_TO_FINISH)
                && !state.parked(Park.CHECKS_FAILING)) {
            // Whose failure it is cannot be told yet.
            return await(watch);
        }
        var redOnBase = failed.stream()
                .filter(check -> base.in(Check.State.FAILED).stream().anyMatch(check::sameAs))
                .toList();
        var ours = failed.stream()
                .filter(check -> !redOnBase.contains(check))
                .limit(MAX_NAMES)
                .toList();
        if (!ours.isEmpty()) {
            return failing(watch, ours);
        }
        var stalled = reading.in(Check.State.STALLED);
        if (!stalled.isEmpty() && !pinged) {
            return within(watch, stalled, TIME_TO_RESUME) && !state.parked(Park.CHECKS_PENDING)
                    ? await(watch)
                    : stalled(stalled);
        }
        if (earlier.isPresent() || !pinged) {
            state.set(Keys.CHECKS, new Keys.CheckWatch(head, watch.since(), watch.sent(), 0));
        }
        return ready.apply(() -> note(all, redOnBase));
    }

    /** What the ping says beside "ready". */
    private String note(Checks.Reading all, List<Check> redOnBase) {
        boolean unexplained = !all.otherApps()
                && pass.pull().mergeState() == PullRequest.MergeState.UNSTABLE
                && all.in(Check.State.PASSED).size() == all.checks().size();
        return Text.paragraphs(
                new Obstacles(pass, all).text(),
                !all.complete()
                        ? "Its checks were not read: the token may not read Actions and commit statuses."
                        : unexplained
                                ? "GitHub shows a check that has not passed, from an app whose checks the token may not read."
                                : "",
                redOnBase.isEmpty()
                        ? ""
                        : "These checks fail, but they fail on the base branch too:\n\n" + listed(redOnBase));
    }

    private Step failing(Keys.CheckWatch watch, List<Check> failed) {
        var state = pass.state();
        state.clear(Keys.PINGED);
        var unsent = titles(
                failed.stream().filter(check -> !check.among(watch.sent())).toList());
        boolean sent = unsent.isEmpty();
        if (sent || watch.rounds() >= pass.setting(Setting.MAX_CHECK_FIX_ROUNDS)) {
            if (!state.parked(Park.CHECKS_FAILING)) {
                state.set(Keys.CHECKS, watch);
            }
            var why = sent
                    ? "The developer has seen this failure and changed nothing."
                    : "`MAX_CHECK_FIX_ROUNDS` allows no further fix.";
            return pass.parks()
                    .parkOnce(
                            Park.CHECKS_FAILING,
                            ":x: Checks fail on #%d at %s. %s\n\n%s"
                                    .formatted(pass.pull().number(), watch.head(), why, listed(failed)),
                            "Re-run them, or reply here to tell the developer what to do. I will say when they pass.")
                    .retryLater();
        }
        state.set(Keys.CHECKS, watch);
        state.set(Keys.FIX_CHECKS, unsent);
        return InReview.toFixing(pass);
    }

    private Step neverFinished(List<Check> running) {
        return pass.parks()
                .parkOnce(
                        Park.CHECKS_PENDING,
                        ":hourglass: These checks on #%d have not finished in %d hours:\n\n%s"
                                .formatted(pass.pull().number(), TIME_TO_FINISH.toHours(), listed(running)),
                        "Re-run them, or list them in `IGNORED_CHECKS`. I will say when they pass.")
                .retryLater();
    }

    private Step stalled(List<Check> stalled) {
        return pass.parks()
                .parkOnce(
                        Park.CHECKS_PENDING,
                        ":hourglass: These checks on #%d were cancelled, could not start, or wait for approval:\n\n%s"
                                .formatted(pass.pull().number(), listed(stalled)),
                        "Re-run or approve them, or list them in `IGNORED_CHECKS`. I will say when they pass.")
                .retryLater();
    }

    private Step await(Keys.CheckWatch watch) {
        pass.state().unparkPing();
        pass.state().set(Keys.CHECKS, watch);
        return Readiness.askAgain(pass, watch.since(), SOONEST).waitingFor("its checks");
    }

    private boolean within(Keys.CheckWatch watch, Duration time) {
        return pass.now().isBefore(watch.since().plus(time));
    }

    /** The time counts from when we began to watch the head, or from the checks' own last news if that came later. */
    private boolean within(Keys.CheckWatch watch, List<Check> checks, Duration time) {
        return within(watch, time)
                || checks.stream()
                        .anyMatch(check -> pass.now().isBefore(check.since().plus(time)));
    }

    private Keys.CheckWatch watch(String head, List<String> sent, int rounds) {
        return new Keys.CheckWatch(head, pass.now().truncatedTo(ChronoUnit.SECONDS), sent, rounds);
    }

    private boolean earlierHeadsHadChecks() {
        return Stream.of(
                        pass.state().get(Keys.APPROVED).map(Subject::sha),
                        pass.state().get(Keys.PUSHED_OVER))
                .flatMap(Optional::stream)
                .distinct()
                .filter(commit -> !commit.equals(pass.pull().head()))
                .anyMatch(commit -> !read(commit).checks().isEmpty());
    }

    private Checks.Reading read(String commit) {
        return pass.project().github().checks().of(commit).without(pass.setting(Setting.IGNORED_CHECKS));
    }

    private String listed(List<Check> checks) {
        return pass.quoting().paths(titles(checks));
    }

    private static List<String> titles(List<Check> checks) {
        return checks.stream().map(Check::title).distinct().toList();
    }
}
