package orchestrator.reply;

import com.fasterxml.jackson.annotation.JsonFormat;
import java.util.List;
import orchestrator.state.Shapes;

/** One command, how it exited, and what it printed. */
@JsonFormat(shape = JsonFormat.Shape.ARRAY)
public record Ran(String command, int exit, String output) {
    public Ran {
        Shapes.present(command, output);
    }

    public static boolean allPassed(List<Ran> commands) {
        return !commands.isEmpty() && commands.stream().allMatch(ran -> ran.exit == 0);
    }
}
