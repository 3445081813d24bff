package orchestrator.stage.inreview;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import orchestrator.config.Setting;
import orchestrator.engine.Branch;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.github.Check;
import orchestrator.github.Checks;
import orchestrator.github.PullRequest;
import orchestrator.review.FixRound;
import orchestrator.review.PingState;
import orchestrator.review.ReviewState;
import orchestrator.review.Subject;
import orchestrator.review.VerifyGate;
import orchestrator.state.Park;
import orchestrator.text.Text;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Holds the ping while the head's checks run, and sends their failures to the developer. */
record CheckGate(View view) {
    private static final Logger LOG = LoggerFactory.getLogger(CheckGate.class);
    private static final Duration TIME_TO_APPEAR = Duration.ofSeconds(45);
    private static final Duration TIME_TO_FINISH = Duration.ofHours(3);

    /** A cancelled job is often run again, and an approval given, with no word from us. */
    private static final Duration TIME_TO_RESUME = Duration.ofMinutes(10);

    private static final Duration SOONEST = Duration.ofSeconds(5);
    private static final int MAX_NAMES = 50;

    /** The step that the checks call for, or else the given one, with what the ping should say of them. */
    Step unlessHolding(Function<Supplier<String>, Step> ready) {
        var ping = PingState.of(view);
        var head = view.pull().head();
        var earlier = ping.checks();
        // A check that is run again has its whole time to finish.
        var watch = earlier.filter(old -> old.head().equals(head))
                .map(old -> view.parked(Park.CHECKS_FAILING) ? watch(head, old.sent(), old.rounds()) : old)
                .orElse(watch(
                        head,
                        List.of(),
                        earlier.map(PingState.CheckWatch::rounds).orElse(0)));
        boolean pinged = ping.standsFor(head);
        boolean mayAppear = !pinged && within(watch, TIME_TO_APPEAR);
        var all = view.checks(head);
        var reading = all.without(view.setting(Setting.IGNORED_CHECKS));
        if (!reading.complete() && view.github().firstWarningOf("checks")) {
            LOG.warn(
                    "{}: the token cannot read checks, so pings will not wait for them. Give it read access to Actions and Commit statuses",
                    view.target().slug());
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
        var base = failed.isEmpty() ? reading : read(view.baseTip());
        // A workflow that is still going on the base may have yet to start the job.
        if (base.in(Check.State.RUNNING).stream()
                        .anyMatch(going -> failed.stream().anyMatch(going::covers))
                && within(watch, TIME_TO_FINISH)
                && !view.parked(Park.CHECKS_FAILING)) {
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
            return within(watch, stalled, TIME_TO_RESUME) && !view.parked(Park.CHECKS_PENDING)
                    ? await(watch)
                    : stalled(stalled);
        }
        return Step.of(PingState.watching(new PingState.CheckWatch(head, watch.since(), watch.sent(), 0))
                        .onlyIf(earlier.isPresent() || !pinged))
                .then(ready.apply(() -> note(all, redOnBase)));
    }

    /** What the ping says beside "ready". */
    private String note(Checks.Reading all, List<Check> redOnBase) {
        boolean unexplained = !all.otherApps()
                && view.pull().mergeState() == PullRequest.MergeState.UNSTABLE
                && all.in(Check.State.PASSED).size() == all.checks().size();
        return Text.paragraphs(
                new Obstacles(view, all).text(),
                !all.complete()
                        ? "Its checks were not read: the token may not read Actions and commit statuses."
                        : unexplained
                                ? "GitHub shows a check that has not passed, from an app whose checks the token may not read."
                                : "",
                redOnBase.isEmpty()
                        ? ""
                        : "These checks fail, but they fail on the base branch too:\n\n" + listed(redOnBase));
    }

    private Step failing(PingState.CheckWatch watch, List<Check> failed) {

        var unsent = titles(
                failed.stream().filter(check -> !check.among(watch.sent())).toList());
        boolean sent = unsent.isEmpty();
        if (sent || watch.rounds() >= view.setting(Setting.MAX_CHECK_FIX_ROUNDS)) {

            var why = sent ? "The developer has seen this failure and changed nothing." : VerifyGate.NO_TRIES_LEFT;
            return Step.parkOnce(
                            Park.CHECKS_FAILING,
                            ":x: Checks fail on #%d at %s. %s\n\n%s"
                                    .formatted(view.pull().number(), watch.head(), why, listed(failed)),
                            "Re-run them, or reply here to tell the developer what to do. I will say when they pass.")
                    .with(PingState.withdrawn(), PingState.watching(watch).onlyIf(!view.parked(Park.CHECKS_FAILING)))
                    .retryLater();
        }
        return InReview.toFixing(view)
                .with(PingState.withdrawn(), PingState.watching(watch), FixRound.fixing(unsent))
                .note("A check failed, and went to the developer.");
    }

    private Step neverFinished(List<Check> running) {
        return Step.parkOnce(
                        Park.CHECKS_PENDING,
                        ":hourglass: These checks on #%d have not finished in %d hours:\n\n%s"
                                .formatted(view.pull().number(), TIME_TO_FINISH.toHours(), listed(running)),
                        "Re-run them, or list them in `IGNORED_CHECKS`. I will say when they pass.")
                .retryLater();
    }

    private Step stalled(List<Check> stalled) {
        return Step.parkOnce(
                        Park.CHECKS_PENDING,
                        ":hourglass: These checks on #%d were cancelled, could not start, or wait for approval:\n\n%s"
                                .formatted(view.pull().number(), listed(stalled)),
                        "Re-run or approve them, or list them in `IGNORED_CHECKS`. I will say when they pass.")
                .retryLater();
    }

    private Step await(PingState.CheckWatch watch) {
        return Readiness.askAgain(view, watch.since(), SOONEST)
                .with(PingState.parkLifted(), PingState.watching(watch))
                .waitingFor("its checks");
    }

    private boolean within(PingState.CheckWatch watch, Duration time) {
        return view.now().isBefore(watch.since().plus(time));
    }

    /** The time counts from when we began to watch the head, or from the checks' own last news if that came later. */
    private boolean within(PingState.CheckWatch watch, List<Check> checks, Duration time) {
        return within(watch, time)
                || checks.stream()
                        .anyMatch(check -> view.now()
                                .isBefore(check.since()
                                        .minus(view.github().clockAhead())
                                        .plus(time)));
    }

    private PingState.CheckWatch watch(String head, List<String> sent, int rounds) {
        return new PingState.CheckWatch(head, view.now().truncatedTo(ChronoUnit.SECONDS), sent, rounds);
    }

    private boolean earlierHeadsHadChecks() {
        return Stream.of(
                        ReviewState.of(view).approved().map(Subject::sha),
                        Branch.of(view).pushedOver())
                .flatMap(Optional::stream)
                .distinct()
                .filter(commit -> !commit.equals(view.pull().head()))
                .anyMatch(commit -> !read(commit).checks().isEmpty());
    }

    private Checks.Reading read(String commit) {
        return view.checks(commit).without(view.setting(Setting.IGNORED_CHECKS));
    }

    private String listed(List<Check> checks) {
        return view.quoting().paths(titles(checks));
    }

    private static List<String> titles(List<Check> checks) {
        return checks.stream().map(Check::title).distinct().toList();
    }
}
