package orchestrator.cli.init;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import orchestrator.config.BadSettings;
import orchestrator.text.Disk;
import orchestrator.text.Text;

/** What init says to the person at the terminal, and what they answer. */
public final class Dialog {
    private static final int MAX_LINE = 4096;

    private final InputStream input;
    private final Consumer<String> output;

    public Dialog(InputStream input, Consumer<String> output) {
        this.input = input;
        this.output = output;
    }

    void say(String text) {
        text.lines().forEach(output);
    }

    /** Empty when there is nobody to answer. */
    Optional<String> ask(String question) {
        say(question);
        return line();
    }

    /** The same, but a terminal does not show what is typed. */
    @SuppressWarnings("SystemConsoleNull") // it is null without a terminal in Java 17, and from 25 on
    Optional<String> askSecret(String question) {
        say(question);
        var console = System.console();
        return console == null || !input.equals(System.in)
                ? line()
                : Optional.ofNullable(console.readPassword()).map(String::new).map(Text::trim);
    }

    /** The next line; empty at the end of the input. */
    Optional<String> line() {
        return Disk.unchecked(() -> {
            var line = new ByteArrayOutputStream();
            int next = input.read();
            for (; next >= 0 && next != '\n'; next = input.read()) {
                if (line.size() == MAX_LINE) {
                    throw new BadSettings(List.of("An answer must be no longer than 4 KiB"));
                }
                line.write(next);
            }
            return next < 0 && line.size() == 0
                    ? Optional.empty()
                    : Optional.of(Text.trim(line.toString(UTF_8).replace("\ufeff", "")));
        });
    }
}
