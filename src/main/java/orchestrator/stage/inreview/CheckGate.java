package orchestrator.stage.inreview;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import orchestrator.config.Setting;
import orchestrator.github.Check;
import orchestrator.github.Checks;
import orchestrator.process.Threads;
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
    private static final Duration SOONEST = Duration.ofSeconds(5);
    private static final int MAX_NAMES = 50;

    /** The step that the checks call for, or else the given one, with what the ping should say of them. */
    Step unlessHolding(Function<String, Step> ready) {
        var state = pass.state();
        var head = pass.pull().head();
        var earlier = state.get(Keys.CHECKS);
        // A check that is run again has its whole time to finish.
        var watch = earlier.filter(old -> old.head().equals(head))
                .map(old -> state.parked(Park.CHECKS_FAILING) ? watch(head, old.sent(), old.rounds()) : old)
                .orElse(watch(
                        head, List.of(), earlier.map(Keys.CheckWatch::rounds).orElse(0)));
        boolean mayAppear = !state.holds(Keys.PINGED, head) && within(watch, TIME_TO_APPEAR);
        var ofEarlierHeads = (mayAppear && earlier.isEmpty() ? earlierHeads() : Stream.<String>empty())
                .map(commit -> Threads.IO.submit(() -> read(commit)))
                .toList();
        var reading = read(head);
        var unread = reading.complete()
                ? ""
                : "Its checks were not read: the token may not read check runs and commit statuses.";
        if (!reading.complete() && pass.project().github().firstWarningOf("checks")) {
            LOG.warn(
                    "{}: the token cannot read checks, so pings will not wait for them. Give it read access to Checks and Commit statuses",
                    pass.project().target().slug());
        }
        if (reading.checks().isEmpty()) {
            boolean expected = reading.complete()
                    && mayAppear
                    && (earlier.isPresent()
                            || ofEarlierHeads.stream()
                                    .anyMatch(
                                            old -> !Threads.await(old).checks().isEmpty()));
            return expected ? await(watch) : ready.apply(unread);
        }
        var running = names(reading, Check.State.RUNNING);
        if (!running.isEmpty()) {
            return within(watch, TIME_TO_FINISH) || state.holds(Keys.PINGED, head)
                    ? await(watch)
                    : neverFinished(running);
        }
        var failed = names(reading, Check.State.FAILED);
        var base = failed.isEmpty() ? reading : read(pass.baseTip());
        if (names(base, Check.State.RUNNING).stream().anyMatch(failed::contains)
                && within(watch, TIME_TO_FINISH)
                && !state.parked(Park.CHECKS_FAILING)) {
            // Whose failure it is cannot be told yet.
            return await(watch);
        }
        var redOnBase = names(base, Check.State.FAILED).stream()
                .filter(failed::contains)
                .toList();
        var ours = failed.stream()
                .filter(name -> !redOnBase.contains(name))
                .limit(MAX_NAMES)
                .toList();
        if (!ours.isEmpty()) {
            return failing(watch, ours);
        }
        if (earlier.isPresent() || !state.holds(Keys.PINGED, head)) {
            state.set(Keys.CHECKS, new Keys.CheckWatch(head, watch.since(), watch.sent(), 0));
        }
        return ready.apply(Text.paragraphs(
                unread,
                redOnBase.isEmpty()
                        ? ""
                        : "These checks fail, but they fail on the base branch too:\n\n"
                                + pass.quoting().paths(redOnBase)));
    }

    private Step failing(Keys.CheckWatch watch, List<String> failed) {
        var state = pass.state();
        state.clear(Keys.PINGED);
        var unsent =
                failed.stream().filter(name -> !watch.sent().contains(name)).toList();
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
                                    .formatted(
                                            pass.pull().number(),
                                            watch.head(),
                                            why,
                                            pass.quoting().paths(failed)),
                            "Re-run them, or reply here to tell the developer what to do. I will say when they pass.")
                    .retryLater();
        }
        state.set(Keys.CHECKS, watch);
        state.set(Keys.FIX_CHECKS, unsent);
        return InReview.toFixing(pass);
    }

    private Step neverFinished(List<String> running) {
        return pass.parks()
                .parkOnce(
                        Park.CHECKS_PENDING,
                        ":hourglass: These checks on #%d have not finished in %d hours:\n\n%s"
                                .formatted(
                                        pass.pull().number(),
                                        TIME_TO_FINISH.toHours(),
                                        pass.quoting().paths(running)),
                        "Re-run them, or list them in `IGNORED_CHECKS`. I will say when they pass.")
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

    private Keys.CheckWatch watch(String head, List<String> sent, int rounds) {
        return new Keys.CheckWatch(head, pass.now().truncatedTo(ChronoUnit.SECONDS), sent, rounds);
    }

    private Stream<String> earlierHeads() {
        return Stream.of(
                        pass.state().get(Keys.APPROVED).map(Subject::sha),
                        pass.state().get(Keys.PUSHED_OVER))
                .flatMap(Optional::stream)
                .distinct()
                .filter(commit -> !commit.equals(pass.pull().head()));
    }

    private Checks.Reading read(String commit) {
        var ignored = pass.setting(Setting.IGNORED_CHECKS);
        var all = pass.project().github().checks().of(commit);
        return new Checks.Reading(
                all.checks().stream()
                        .filter(check -> ignored.stream().noneMatch(check.name()::equalsIgnoreCase))
                        .toList(),
                all.complete());
    }

    private static List<String> names(Checks.Reading reading, Check.State state) {
        return reading.checks().stream()
                .filter(check -> check.state() == state)
                .map(Check::name)
                .distinct()
                .toList();
    }
}
