package orchestrator.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import orchestrator.config.Confinement;
import orchestrator.process.Tail;
import org.junit.jupiter.api.Test;

/** Not part of the suite. Prints what the sandbox adds to a run that commits, in a repository of -Dfiles=200000, with LFS if -Dlfs=true. */
class SandboxBenchmark {
    private static final int RUNS = 7;

    /** Prints how long its own work took, in nanoseconds. */
    private static final String WORK = """
            began=$(date +%s%N); echo $began >> d1/f1; git add d1/f1; git commit -qm work
            echo $(($(date +%s%N) - began))""";

    @Test
    void aRunThatCommits() {
        try (var box = new Box()) {
            if (Boolean.getBoolean("lfs")) {
                Box.outside(box.root, "echo '*.bin filter=lfs -text' > .gitattributes; git add -A; git commit -qm LFS");
            }
            Box.outside(box.root, """
                    seq %d | awk 'BEGIN { print "commit refs/heads/big\\ncommitter a <a> 0 +0000\\ndata 0\\nfrom refs/heads/main" }
                        { printf "M 100644 inline d%%d/f%%d\\ndata <<.\\n%%d\\n.\\n", $1 %% 2000, $1, $1 }' | git fast-import --quiet
                    git push -q origin big:main""".formatted(Integer.getInteger("files", 200_000)));
            var worktree = box.worktree(1);
            for (var confinement : Confinement.values()) {
                box.env.put("AGENT_SANDBOX", confinement.name());
                var sandbox = new Sandbox(box.configuration(), List.of());
                var job = Job.shell(box.place(1), WORK, Box.LONG);
                var added = new long[RUNS];
                for (int i = 0; i < RUNS; i++) {
                    var before = worktree.head();
                    var output = new Tail();
                    long began = System.nanoTime();
                    worktree.lfs().checkOut();
                    sandbox.run(job, output::drain, () -> false);
                    added[i] = System.nanoTime()
                            - began
                            - Long.parseLong(output.text().strip());
                    assertThat(worktree.head()).isNotEqualTo(before);
                }
                Arrays.sort(added);
                System.out.printf(
                        "%s: median %d ms, least %d ms%n",
                        confinement, added[RUNS / 2] / 1_000_000, added[0] / 1_000_000);
            }
        }
    }
}
