package orchestrator.cli;

import java.io.PrintWriter;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import picocli.CommandLine;

/** Standard output, for text that others wrote: UTF-8 whatever the locale, and with no control of the terminal. */
final class Terminal {
    private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}\\u202a-\\u202e\\u2066-\\u2069&&[^\\t]]+");

    private final PrintWriter out;
    private final UnaryOperator<String> redact;

    Terminal(CommandLine.Model.CommandSpec command, UnaryOperator<String> redact) {
        out = command.commandLine().getOut();
        this.redact = redact;
    }

    void line(String text) {
        out.println(CONTROL.matcher(redact.apply(text)).replaceAll(" "));
        out.flush();
    }
}
