package orchestrator.workflow;

import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import orchestrator.config.Setting;
import orchestrator.git.Worktree;
import orchestrator.process.Child;
import orchestrator.process.Command;
import orchestrator.process.Tail;
import orchestrator.state.Evidence;
import orchestrator.state.Park;
import orchestrator.text.Disk;
import orchestrator.text.Text;

/** Runs the operator's shell commands in a worktree: confined like an agent, and without the model's keys. */
public record Commands(Pass pass) {
    private static final int KEPT_OUTPUT = 4096;

    /** What came of the verify commands. */
    public sealed interface Verified {
        /** With no commands configured the list is empty: the approval passes, but this is no evidence. */
        record Passed(List<Evidence.Ran> commands) implements Verified {}

        record Failed(Park park, String notice) implements Verified {}
    }

    private record Ended(Evidence.Ran ran, boolean timedOut) {
        boolean ok() {
            return !timedOut && ran.exit() == 0;
        }
    }

    /** Runs VERIFY_COMMANDS until one fails. They must leave the checkout as they found it. */
    public Verified verify() {
        var commands = pass.setting(Setting.VERIFY_COMMANDS);
        if (commands.isEmpty()) {
            return new Verified.Passed(List.of());
        }
        var slot = pass.turn().slot(Turn.Urgency.ORDINARY);
        try (slot) {
            var worktree = pass.checkouts().open();
            var head = worktree.head();
            var transcript = new ArrayList<Evidence.Ran>();
            var failure = setUp(worktree)
                    .map(notice -> new Verified.Failed(Park.SETUP_FAILED, notice))
                    .or(() -> changed(worktree, head, "before the verify commands ran"));
            for (var next = commands.iterator(); failure.isEmpty() && next.hasNext(); ) {
                var ended = run(next.next(), worktree);
                transcript.add(ended.ran);
                failure = ended.ok()
                        ? changed(worktree, head, "after " + pass.quoting().code(ended.ran.command()))
                        : Optional.of(new Verified.Failed(
                                ended.timedOut ? Park.VERIFY_TIMEOUT : Park.VERIFY_FAILED,
                                "The reviewer approved, but " + describe("verify", ended)));
            }
            return failure.<Verified>map(failed -> failed).orElse(new Verified.Passed(transcript));
        }
    }

    /** Prepares a new or restored worktree, once. The notice, when that fails. */
    Optional<String> setUp(Worktree worktree) {
        var done = worktree.adminDir().resolve("orchestrator-set-up");
        if (Files.exists(done)) {
            return Optional.empty();
        }
        for (var command : pass.setting(Setting.SETUP_COMMANDS)) {
            var ended = run(command, worktree);
            if (!ended.ok()) {
                return Optional.of("The worktree could not be prepared: " + describe("setup", ended));
            }
        }
        Disk.write(done, "");
        return Optional.empty();
    }

    private Optional<Verified.Failed> changed(Worktree worktree, String head, String when) {
        if (!worktree.head().equals(head)) {
            return Optional.of(new Verified.Failed(
                    Park.VERIFY_HEAD_CHANGED,
                    "HEAD moved from %s to %s %s. A verify command must not commit."
                            .formatted(head, worktree.head(), when)));
        }
        return Optional.of(worktree.changes())
                .filter(paths -> !paths.isEmpty())
                .map(paths -> new Verified.Failed(
                        Park.VERIFY_DIRTY,
                        "The checkout had uncommitted changes " + when + ". Build output belongs in `.gitignore`.\n\n"
                                + pass.quoting().paths(paths)));
    }

    private String describe(String kind, Ended ended) {
        var how = ended.timedOut
                ? "ran longer than " + pass.setting(Setting.VERIFY_TIMEOUT).toSeconds() + " s"
                : "exited with " + ended.ran.exit();
        return Text.paragraphs(
                "the %s command %s %s.".formatted(kind, pass.quoting().code(ended.ran.command()), how),
                pass.quoting().output(ended.ran.output()));
    }

    private Ended run(String command, Worktree worktree) {
        var services = pass.project().services();
        var secrets = services.configuration().secrets();
        var environment = secrets.commandEnvironment();
        environment.putAll(services.configuration().gitIdentity());
        var output = new Tail();
        var exit = services.sandbox()
                .run(
                        new Command(
                                List.of("/bin/sh", "-c", command),
                                worktree.path(),
                                environment,
                                pass.setting(Setting.VERIFY_TIMEOUT)),
                        output::drain,
                        () -> false);
        services.sandbox().checkRunning();
        var printed = Text.tail(secrets.redact(output.text() + exit.errors()), KEPT_OUTPUT)
                .stripTrailing();
        return new Ended(new Evidence.Ran(command, exit.status(), printed), exit.cause() == Child.Cause.OVERDUE);
    }
}
