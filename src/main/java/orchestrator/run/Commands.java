package orchestrator.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Files;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import orchestrator.config.Setting;
import orchestrator.conversation.Steering;
import orchestrator.engine.Pass;
import orchestrator.engine.Superseded;
import orchestrator.engine.Turn;
import orchestrator.event.Event;
import orchestrator.git.GitFailure;
import orchestrator.git.Worktree;
import orchestrator.process.Child;
import orchestrator.process.Tail;
import orchestrator.reply.Ran;
import orchestrator.run.Verification.Result;
import orchestrator.sandbox.Job;
import orchestrator.state.Park;
import orchestrator.text.Disk;
import orchestrator.text.Text;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs the operator's shell commands in a worktree: confined like an agent, and without the model's keys. */
record Commands(Pass pass) {
    private static final Logger LOG = LoggerFactory.getLogger(Commands.class);
    private static final int KEPT_BYTES = 4096;

    private record Head(String commit, String tree) {}

    private record Ended(Ran ran, boolean timedOut) {
        boolean ok() {
            return !timedOut && ran.exit() == 0;
        }
    }

    /** Runs VERIFY_COMMANDS until one fails, and then reads the issue again, since they may take long. */
    Result verify() {
        var commands = pass.view().setting(Setting.VERIFY_COMMANDS);
        var label = pass.view().label();
        var verified = verify(commands);
        pass.reread();
        if (!pass.view().label().equals(label)
                || pass.view().paused()
                || new Steering(pass.view()).callsOffTheJob()
                || !pass.view().pull().open()) {
            throw new Superseded("the issue moved during the verify commands");
        }
        return verified;
    }

    /** They must leave the checkout as they found it. */
    private Result verify(List<String> commands) {
        var slot = pass.slot(Turn.Urgency.ORDINARY);
        try (slot) {
            pass.view().git().open();
            var worktree = pass.worktree();
            var head = new Head(worktree.head(), treeOf(worktree.head()));

            var failure = setUp(worktree)
                    .map(notice -> new Result.Failed(Park.SETUP_FAILED, notice))
                    .or(() -> changed(worktree, head, "before the verify commands ran"));
            for (var next = commands.iterator(); failure.isEmpty() && next.hasNext(); ) {
                var ended = run("verify", next.next(), worktree);

                failure = ended.ok()
                        ? changed(
                                worktree, head, "after " + pass.view().quoting().code(ended.ran.command()))
                        : Optional.of(new Result.Failed(
                                ended.timedOut ? Park.VERIFY_TIMEOUT : Park.VERIFY_FAILED, describe("verify", ended)));
            }
            return failure.<Result>map(failed -> failed).orElse(new Result.Passed());
        }
    }

    /** Prepares a new or restored worktree, once. The notice, when that fails. */
    Optional<String> setUp(Worktree worktree) {
        var lfs = worktree.lfs().checkOut();
        if (lfs.isPresent()) {
            return lfs.map(problem -> "The worktree could not be prepared. "
                    + pass.view().quoting().secrets().redact(problem));
        }
        var done = worktree.adminDir().resolve("orchestrator-set-up");
        if (Files.exists(done)) {
            return Optional.empty();
        }
        for (var command : pass.view().setting(Setting.SETUP_COMMANDS)) {
            var ended = run("setup", command, worktree);
            if (!ended.ok()) {
                return Optional.of("The worktree could not be prepared. " + describe("setup", ended));
            }
        }
        if (!pass.view().setting(Setting.SETUP_COMMANDS).isEmpty()
                && !worktree.changes().isEmpty()) {
            LOG.warn("{}: the worktree is not clean after SETUP_COMMANDS. What they make belongs in .gitignore", pass);
        }
        Disk.write(done, "");
        return Optional.empty();
    }

    private Optional<Result.Failed> changed(Worktree worktree, Head head, String when) {
        List<String> paths;
        try {
            paths = worktree.changes();
        } catch (GitFailure e) {
            return Optional.of(new Result.Failed(
                    Park.VERIFY_DIRTY,
                    "Git could not tell whether the checkout was clean " + when + ".\n\n"
                            + pass.view().quoting().output(String.valueOf(e.getMessage()))));
        }
        if (!paths.isEmpty()) {
            return Optional.of(new Result.Failed(
                    Park.VERIFY_DIRTY,
                    "The checkout had uncommitted changes " + when + ". Build output belongs in `.gitignore`.\n\n"
                            + pass.view().quoting().paths(paths)));
        }
        var now = worktree.head();
        if (!now.equals(head.commit)) {
            return Optional.of(new Result.Failed(
                    Park.VERIFY_HEAD_CHANGED,
                    "HEAD moved from %s to %s %s. A verify command must not commit."
                            .formatted(head.commit, now, when)));
        }
        return treeOf(now).equals(head.tree)
                ? Optional.empty()
                : Optional.of(new Result.Failed(
                        Park.VERIFY_TREE_CHANGED,
                        "Git read another tree for %s %s. A verify command must not use `git replace`."
                                .formatted(now, when)));
    }

    /** As the commands' own git reads it, which unlike ours obeys replacement refs. */
    private String treeOf(String commit) {
        UnaryOperator<String> replaced =
                id -> pass.git().history().ref("refs/replace/" + id).orElse(id);
        return replaced.apply(
                pass.git().history().commit(replaced.apply(commit)).tree());
    }

    /** The last bytes of the text, from the start of a character. */
    private static String end(String text) {
        var bytes = text.getBytes(UTF_8);
        int start = Math.max(0, bytes.length - KEPT_BYTES);
        while (start < bytes.length && (bytes[start] & 0xC0) == 0x80) {
            start++;
        }
        return new String(bytes, start, bytes.length - start, UTF_8);
    }

    private String describe(String kind, Ended ended) {
        var how = ended.timedOut
                ? "ran longer than "
                        + pass.view().setting(Setting.VERIFY_TIMEOUT).toSeconds() + " s"
                : "exited with " + ended.ran.exit();
        return Text.paragraphs(
                "The %s command %s %s.".formatted(kind, pass.view().quoting().code(ended.ran.command()), how),
                pass.view().quoting().output(ended.ran.output()));
    }

    private Ended run(String kind, String command, Worktree worktree) {
        var services = pass.project().services();
        var secrets = services.configuration().secrets();
        var place = pass.project().homes().workplace(pass.number(), worktree);
        var output = new Tail();
        var lookout = new Lookout(pass);
        pass.emit(new Event.CommandStarted(kind, secrets.redact(command)));
        var ended = services.sandbox()
                .run(Job.shell(place, command, pass.view().setting(Setting.VERIFY_TIMEOUT)), output::drain, lookout);
        pass.emit(new Event.CommandEnded());
        var exit = ended.exit();
        services.sandbox().checkRunning();
        if (lookout.calledOff()) {
            throw new Superseded("the commands were called off");
        }
        var printed = end(secrets.redact(
                        output.text() + exit.errors() + (exit.status() == 0 ? "" : "\n" + ended.refusals())))
                .stripTrailing();
        return new Ended(new Ran(command, exit.status(), printed), exit.cause() == Child.Cause.OVERDUE);
    }
}
