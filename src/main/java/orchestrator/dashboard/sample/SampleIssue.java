package orchestrator.dashboard.sample;

import java.time.Instant;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Stream;
import orchestrator.analytics.EventFiles;
import orchestrator.analytics.Prices;
import orchestrator.event.Cost;
import orchestrator.event.Event;
import orchestrator.event.Events;
import orchestrator.event.Role;
import orchestrator.event.RunFailure;
import orchestrator.event.Usage;

/** The life of one made-up issue, as far as the present. */
final class SampleIssue {
    static final List<String> REPOSITORIES = List.of("sample/storefront", "sample/billing", "sample/mobile");

    /** A size-gate measurement, in the fields that the pages show. */
    record LateMeasurement(String publication, String phase, int threshold, int additions) implements Event {}

    /** Nobody gets round to merging these. */
    private static final int FORGOTTEN_EVERY = 40;

    private final EventFiles files;
    private final Prices prices;
    private final Random random;
    private final String repo;
    private final int number;
    private final Instant now;
    private final SampleWork work;
    private final double size;
    private final Map<Role, String> sessions = new EnumMap<>(Role.class);
    private Instant at;
    private String stage = "";
    private int round;
    private int retries;
    private int runs;

    SampleIssue(EventFiles files, Prices prices, Random random, int number, Instant start, Instant now) {
        this.files = files;
        this.prices = prices;
        this.random = random;
        this.number = number;
        this.now = now;
        at = start;
        repo = REPOSITORIES.get(Math.min(random.nextInt(3), random.nextInt(4)));
        work = SampleWork.ALL.get(random.nextInt(SampleWork.ALL.size()));
        size = spread(1);
    }

    void live() {
        if (chance(0.07)) {
            enter("question");
            run(Role.QUESTION, 0.3);
            idle(90);
            enter("done");
            return;
        }
        enter("decomposing");
        run(Role.DECOMPOSER, 0.25);
        perhapsPark(0.06, "decomposer_question");
        enter("ready");
        idle(3);
        enter("implementing");
        run(Role.DEVELOPER, 1.4);
        perhapsPark(0.12, "agent_question");
        emit(new LateMeasurement("pre_publication", "measuring", 4000, (int) (240 * size)));
        review();
        enter("documenting");
        run(Role.DEVELOPER, 0.2);
        enter("in_review");
        perhapsPark(0.05, "checks_failing");
        if (number % FORGOTTEN_EVERY == 0) {
            return;
        }
        idle(110);
        if (chance(0.12)) {
            enter("resolving_conflict");
            run(Role.DEVELOPER, 0.4);
            enter("in_review");
            idle(40);
        }
        enter(chance(0.07) ? "rejected" : "done");
    }

    private void review() {
        enter("validating");
        run(Role.REVIEWER, 0.7);
        while (round < 3 && chance(0.36)) {
            round++;
            enter("fixing");
            run(Role.DEVELOPER, 0.6);
            enter("validating");
            run(Role.REVIEWER, 0.5);
        }
        perhapsPark(round == 3 ? 0.8 : 0, "review_cap");
        perhapsPark(0.07, "verify_failed");
    }

    private void run(Role role, double share) {
        boolean reviewer = role == Role.REVIEWER;
        var backend = reviewer ? "codex" : role == Role.QUESTION ? "agy" : "claude";
        var model = switch (role) {
            case REVIEWER -> "gpt-5.3-codex";
            case QUESTION -> "gemini-3.8-flash-high";
            case DECOMPOSER -> "claude-sonnet-5-5";
            case DEVELOPER -> size > 0.8 ? "claude-opus-5-5" : "claude-sonnet-5-5";
        };
        var resumed = reviewer ? null : sessions.get(role);
        var session = resumed == null ? new UUID(random.nextLong(), random.nextLong()).toString() : resumed;
        sessions.put(role, session);
        runs++;
        Stream.of(Event.Phase.RESERVED, Event.Phase.STARTED)
                .forEach(phase -> emit(new Event.AgentRunBudget(phase, 50, 50, runs, role, null)));
        double effort = spread(share * size);
        boolean timedOut = role == Role.DEVELOPER && chance(0.015);
        boolean failed = timedOut || chance(0.02);
        long seconds = timedOut ? 1800 : Math.min(1700, 20 + (long) (420 * effort));
        at = at.plusSeconds(seconds);
        long input = (long) (60_000 * effort);
        long cached = (long) spread(900_000 * effort);
        long output = (long) spread(22_000 * effort);
        var part = reviewer
                ? new Usage.Part(model, input * 3 + cached, output, cached, 0, 0, 0)
                : new Usage.Part(model, input, output, 0, cached, role == Role.QUESTION ? 0 : input, 0);
        var usage = new Usage(List.of(part), reviewer ? null : SampleWork.TURNS, null);
        var estimate = prices.of(usage);
        var cost = backend.equals("claude") ? new Cost(estimate.usd(), Cost.Source.REPORTED) : estimate;
        emit(work.transcript(role, part, !failed, random));
        if (failed) {
            emit(
                    timedOut
                            ? new RunFailure("It ran out of time, or was silent for too long", "", "")
                            : new RunFailure(
                                    "The model's provider was overloaded or failing",
                                    "API Error: 529 Overloaded",
                                    "Retrying in 32 s (attempt 10 of 10)"));
        }
        emit(new Event.AgentExit(
                new Event.AgentRun(role, backend, backend, resumed, round, retries),
                session,
                (double) seconds,
                failed ? 1 : 0,
                timedOut,
                usage,
                cost));
        emit(new Event.StageEvaluation((double) seconds, "ok"));
        if (failed) {
            perhapsPark(1, timedOut ? "agent_timeout" : reviewer ? "reviewer_failed" : "agent_provider_unavailable");
            retries++;
            run(role, share);
        }
    }

    private void perhapsPark(double odds, String reason) {
        if (chance(odds)) {
            emit(new Event.ParkAwaitingHuman(
                    reason, null, null, null, null, null, null, null, round, retries, null, null, null, null, null,
                    null));
            idle(70);
        }
    }

    private void enter(String next) {
        stage = next;
        at = at.plusSeconds(1 + random.nextInt(4));
        emit(new Event.StageEnter());
    }

    private void idle(int usualMinutes) {
        at = at.plusSeconds((long) spread(60.0 * usualMinutes));
        emit(new Event.StageEvaluation(random.nextInt(400) / 1e3, "ok"));
    }

    private void emit(Event event) {
        if (at.isBefore(now)) {
            files.write(at, new Events.Origin(repo, number, stage), event);
        }
    }

    private double spread(double usual) {
        return usual * Math.exp(random.nextGaussian() * 0.5);
    }

    private boolean chance(double odds) {
        return random.nextDouble() < odds;
    }
}
