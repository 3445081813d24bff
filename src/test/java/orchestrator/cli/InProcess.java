package orchestrator.cli;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Map;
import java.util.Optional;
import orchestrator.world.World;

/** Runs a command line against a world, without a process of its own. */
public record InProcess(int exit, String out, String errors) {
    public static InProcess run(World world, String... arguments) {
        var out = new StringWriter();
        var errors = new StringWriter();
        int exit = Main.commandLine(new Invocation(Map.copyOf(world.env), Optional.empty(), world.clock))
                .setOut(new PrintWriter(out, true))
                .setErr(new PrintWriter(errors, true))
                .execute(arguments);
        return new InProcess(exit, out.toString(), errors.toString());
    }
}
