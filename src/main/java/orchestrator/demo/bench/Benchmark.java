package orchestrator.demo.bench;

import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import orchestrator.demo.github.LocalRepository;
import orchestrator.process.Threads;

/** What can be measured. Each gives a record of figures. */
public enum Benchmark {
    /** The cost of starting, and then of a minute in which pull requests wait for a person and nothing changes. */
    IDLE(1, 50, Benchmark::idle),
    /** From a person's comment on a waiting pull request to the developer agent's start. */
    REACTION(1, 50, Benchmark::reaction),
    /** From pickup to the ready ping. The agents take no time, so all of it is the daemon's. */
    DELIVERY(1, 1, Benchmark::delivery),
    SOAK(20, 500, rig -> new Soak(rig).run()),
    FLEET(1, 200, rig -> new FleetSoak(rig).run()),
    SCALING(2, 16, rig -> new Scaling(rig).run());

    /** The figures of one benchmark. */
    public interface Figures {
        /** Whether the daemon did its work right, however long it took. */
        default boolean sound() {
            return true;
        }
    }

    record Idle(double startSeconds, Rig.Spent start, Map<String, Double> perMinute, long peakRssMb)
            implements Figures {}

    record Reaction(List<Double> seconds, double medianSeconds) implements Figures {}

    record Delivered(double seconds, Map<String, Double> perIssue, long peakRssMb) implements Figures {}

    public final int defaultRepositories;
    public final int defaultIssues;

    @SuppressWarnings("ImmutableEnumChecker") // none of them has state
    private final Function<Rig, Figures> method;

    Benchmark(int defaultRepositories, int defaultIssues, Function<Rig, Figures> method) {
        this.defaultRepositories = defaultRepositories;
        this.defaultIssues = defaultIssues;
        this.method = method;
    }

    public Figures measure(Rig rig) {
        return method.apply(rig);
    }

    private static Figures idle(Rig rig) {
        double seconds = rig.startAndSettle(WaitingIssues.open(rig));
        var start = rig.spent();
        Threads.sleep(rig.sizes.measured());
        var perMinute = rig.spent().since(start).per(rig.sizes.measured().toSeconds() / 60.0);
        return new Idle(seconds, start, perMinute, rig.daemon().peakRssMb());
    }

    private static Figures reaction(Rig rig) {
        var items = WaitingIssues.open(rig);
        rig.startAndSettle(items);
        var seconds = Stream.of(0, items.size() / 2, items.size() - 1)
                .distinct()
                .map(items::get)
                .map(item -> {
                    item.repository().comment(item.pull(), LocalRepository.MAINTAINER, "Please look at this.");
                    return rig.await("the developer starts", () -> rig.runs.containsKey(item));
                })
                .toList();
        return new Reaction(seconds, seconds.stream().sorted().toList().get(seconds.size() / 2));
    }

    private static Figures delivery(Rig rig) {
        var items = IntStream.range(0, rig.sizes.issues()).mapToObj(rig::open).toList();
        rig.start();
        rig.await(
                "an issue is picked up",
                () -> items.stream().anyMatch(item -> !item.issue().comments.isEmpty()));
        var before = rig.spent();
        long began = System.nanoTime();
        items.forEach(item -> rig.await("every issue is ready to merge", item::pinged));
        return new Delivered(
                Rig.secondsSince(began),
                rig.spent().since(before).per(items.size()),
                rig.daemon().peakRssMb());
    }
}
