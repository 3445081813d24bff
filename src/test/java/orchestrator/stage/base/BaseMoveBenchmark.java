package orchestrator.stage.base;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import orchestrator.demo.Replies;
import orchestrator.text.Disk;
import orchestrator.world.World;

/** Prints what one move of the base costs. Arguments: the number of open pull requests, and of files in the repository. */
public final class BaseMoveBenchmark {
    private BaseMoveBenchmark() {}

    public static void main(String[] arguments) {
        int pulls = Integer.parseInt(arguments[0]);
        int files = Integer.parseInt(arguments[1]);
        try (var w = new World()) {
            w.repo.commit(
                    "main",
                    IntStream.range(0, files)
                            .boxed()
                            .collect(Collectors.toMap(
                                    n -> "src/" + n % 200 + "/" + n + ".txt", n -> "file " + n + "\n")),
                    "feat: many files");
            var open = IntStream.range(0, pulls)
                    .mapToObj(n -> new OpenPullRequest(w, "in_review"))
                    .toList();
            // These checkouts are seconds old. The disk is still writing them, and git rereads each file that is
            // no older than its index. Neither is so by the time that a real pull request is open.
            open.get(0).sh("sync");
            open.forEach(pull -> pull.sh("git status"));
            var git = new WatchedGit(w);
            w.script = run -> Replies.report("As it stands.");
            measure("a tick with a still base", w, git);
            open.get(0).moveBase();
            measure("a tick after a move, up to each new head's report", w, git);
            System.out.printf(
                    "%d of %d rebased%n",
                    open.stream().filter(OpenPullRequest::onBase).count(), pulls);
        }
    }

    /** CPU is that of this JVM and its children, so it includes the local GitHub and the scripted agents. */
    private static void measure(String what, World w, WatchedGit git) {
        int before = git.commands().size();
        double cpu = cpuSeconds();
        long began = System.nanoTime();
        w.tick();
        var commands = git.commands().stream().skip(before).toList();
        System.out.printf(
                "%s: %.1f s, %.1f s of CPU, %d git commands %s%n",
                what,
                (System.nanoTime() - began) / 1e9,
                cpuSeconds() - cpu,
                commands.size(),
                commands.stream().collect(Collectors.groupingBy(name -> name, TreeMap::new, Collectors.counting())));
    }

    private static double cpuSeconds() {
        var stat = Disk.read(Path.of("/proc/self/stat")).orElseThrow();
        return Arrays.stream(stat.substring(stat.lastIndexOf(')') + 2).split(" "), 11, 15)
                        .mapToLong(Long::parseLong)
                        .sum()
                / 100.0;
    }
}
