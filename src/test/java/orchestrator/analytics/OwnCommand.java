package orchestrator.analytics;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** The command line that runs this program as its launcher does. */
public final class OwnCommand {
    private OwnCommand() {}

    public static List<String> argv(String... arguments) {
        var java = Stream.of(
                Path.of(System.getProperty("java.home"), "bin/java").toString(),
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-Xms16m",
                "-Xmx256m",
                "-cp",
                System.getProperty("java.class.path"),
                "orchestrator.cli.Main");
        return Stream.concat(java, Arrays.stream(arguments)).toList();
    }
}
