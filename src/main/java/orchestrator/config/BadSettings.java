package orchestrator.config;

import java.util.List;

/** Everything that is wrong with the settings, one problem a line. */
public final class BadSettings extends RuntimeException {
    public BadSettings(List<String> problems) {
        super(String.join("\n", problems));
    }

    public static void throwIfAny(List<String> problems) {
        if (!problems.isEmpty()) {
            throw new BadSettings(problems);
        }
    }
}
