package orchestrator.reply;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import orchestrator.agent.Outcome;
import orchestrator.text.Fences;
import orchestrator.text.Text;

/** What a reviewer declares that it ran. */
public sealed interface Declaration {
    /** There is no declaration that counts. */
    record Unusable(String why) implements Declaration {}

    /**
     * The checks that the reviewer ran. Exploratory commands that exited non-zero are left out, unless there is nothing else.
     *
     * @param commit its id, or the first seven or more digits of that
     */
    record Executed(String commit, List<Ran> commands) implements Declaration {
        public boolean ranOn(String head) {
            return head.startsWith(commit);
        }
    }

    /** The reviewer relied on the evidence that its prompt quoted. */
    record Reused(String digest) implements Declaration {}

    Pattern RUN = Pattern.compile(" {0,3}VERIFICATION:[ \\t]+RUN[ \\t]+([0-9a-f]{7,64})\\s*");
    Pattern REUSED = Pattern.compile(" {0,3}VERIFICATION:[ \\t]+REUSED[ \\t]+sha256:([0-9a-f]{64})\\s*");
    Pattern COMMAND = Pattern.compile(" {0,3}COMMAND:[ \\t]++(\\S.*)", Pattern.DOTALL);
    Pattern EXIT = Pattern.compile(
            " {0,3}EXIT:[ \\t]+(0|[1-9]\\d?|1\\d\\d|2[0-4]\\d|25[0-5])(\\s++(?:[-\u2014\u2013(#].*+)?\\s*+)?");

    static Declaration of(Outcome outcome) {
        return outcome.completed() ? parse(outcome.reply()) : new Unusable("its run ended in an error");
    }

    static Declaration parse(String reply) {
        var lines = Fences.lines(plain(reply));
        var markers = IntStream.range(0, lines.size())
                .filter(i -> opens(lines.get(i).text(), "VERIFICATION:"))
                .toArray();
        if (markers.length == 0) {
            return new Unusable("it declared no verification");
        }
        var malformed = new Unusable("its verification declaration is malformed");
        var reused = REUSED.matcher(lines.get(markers[0]).text());
        if (Arrays.stream(markers).anyMatch(i -> lines.get(i).fenced())) {
            return malformed;
        }
        if (reused.matches()
                && (markers.length == 1
                        || (markers.length == 2
                                && ends(lines.get(markers[1]).text())
                                && Markup.text(lines.subList(markers[0] + 1, markers[1]))
                                        .isEmpty()))) {
            return new Reused(reused.group(1));
        }
        var commit = "";
        var steps = new ArrayList<Fences.Line>();
        // Some reviewers write a block for each command.
        for (int n = 0; n < markers.length; n += 2) {
            var run = RUN.matcher(lines.get(markers[n]).text());
            if (!run.matches()
                    || n + 1 == markers.length
                    || !ends(lines.get(markers[n + 1]).text())) {
                return malformed;
            }
            if (!run.group(1).startsWith(commit) && !commit.startsWith(run.group(1))) {
                return new Unusable("its verification names several commits");
            }
            commit = run.group(1).startsWith(commit) ? run.group(1) : commit;
            steps.addAll(lines.subList(markers[n] + 1, markers[n + 1]));
        }
        var commands = steps(steps);
        return commands.isPresent() ? new Executed(commit, commands.get()) : malformed;
    }

    /** The reply less a code fence around its declaration. */
    static String unfenced(String reply) {
        return Markup.unfenced(
                reply,
                line -> Markup.is("VERIFICATION", "(RUN|REUSED)\\s.*", line),
                line -> Markup.is("VERIFICATION", "END|REUSED\\s.*", line) || Markup.is("VERDICT", "\\w+", line));
    }

    /** The reviewer's words without its declaration. Of the checks, only those that did not pass are kept, as prose. */
    static String findings(String text) {
        var kept = new ArrayList<String>();
        var lines = List.of(plain(text).split("\n", -1));
        int end = IntStream.range(0, lines.size())
                .filter(i -> lines.get(i).strip().matches("VERIFICATION:\\s+END"))
                .max()
                .orElse(-1);
        for (int i = 0; i < lines.size(); i++) {
            var line = lines.get(i);
            if (opens(line, "COMMAND:")) {
                var status = i + 1 < lines.size() && opens(lines.get(i + 1), "EXIT:")
                        ? lines.get(++i)
                                .strip()
                                .substring("EXIT:".length())
                                .strip()
                                .replaceFirst("^0\\s.*", "0")
                        : "";
                int from = i + 1;
                // In a block that is never closed, what follows may be findings, so it stays.
                while (i + 1 < end && !isKeyword(lines.get(i + 1))) {
                    i++;
                }
                var output = Text.between(lines.subList(from, i + 1));
                if (!status.equals("0") && !(status.isEmpty() && output.isEmpty())) {
                    var how = status.isEmpty() ? " reported no exit status." : " exited with " + status + ".";
                    kept.add("\n"
                            + Text.paragraphs(
                                    "The check "
                                            + Text.code(line.strip()
                                                    .substring("COMMAND:".length())
                                                    .strip()) + how,
                                    output.isEmpty() ? "" : Text.codeBlock(output))
                            + "\n");
                }
            } else if (!isKeyword(line)) {
                kept.add(line);
            }
        }
        var findings = String.join("\n", kept).strip();
        return findings.isEmpty() ? "The reviewer stated no findings." : findings;
    }

    private static Optional<List<Ran>> steps(List<Fences.Line> block) {
        var commands = new ArrayList<Ran>();
        var checks = new ArrayList<Ran>();
        var lines =
                block.stream().map(Fences.Line::text).dropWhile(String::isBlank).toList();
        if (block.stream()
                .anyMatch(line -> (line.fenced() && isKeyword(line.text()))
                        || OneLiners.VERDICT.matcher(line.text()).find())) {
            return Optional.empty();
        }
        for (int i = 0; i < lines.size(); ) {
            var command = COMMAND.matcher(lines.get(i));
            var exit = EXIT.matcher(i + 1 < lines.size() ? lines.get(i + 1) : "");
            if (!command.matches() || !exit.matches()) {
                return Optional.empty();
            }
            var output = lines.subList(i + 2, lines.size()).stream()
                    .takeWhile(line -> !isKeyword(line))
                    .toList();
            var ran = new Ran(Text.trim(command.group(1)), Integer.parseInt(exit.group(1)), Text.between(output));
            commands.add(ran);
            if (exit.group(1).equals("0")
                    || !Exploring.is(
                            command.group(1),
                            requireNonNullElse(exit.group(2), "").strip())) {
                checks.add(ran);
            }
            i += 2 + output.size();
        }
        return Optional.<List<Ran>>of(checks.isEmpty() ? commands : checks).filter(steps -> !steps.isEmpty());
    }

    /** The reply with its declaration as the prompt asks for it: in no fence, with no emphasis, each status under its command. */
    private static String plain(String reply) {
        var lines = new ArrayList<String>();
        var open = Markup.unfenced(unfenced(reply), line -> opens(bare(line), "COMMAND:"), line -> true);
        int filled = 0;
        for (var line : Fences.lines(open)) {
            var text = line.fenced() ? line.text() : bare(line.text());
            if (opens(text, "EXIT:") && filled > 0 && opens(lines.get(filled - 1), "COMMAND:")) {
                lines.subList(filled, lines.size()).clear();
            }
            lines.add(text);
            filled = text.isBlank() ? filled : lines.size();
        }
        return String.join("\n", lines);
    }

    /** Output may well say "Command:" or "exit:", so those two count only in capitals. */
    private static String bare(String line) {
        return Markup.words("VERIFICATION", line)
                .filter(words -> words.matches("END|(RUN|REUSED)\\s.*"))
                .map(words -> "VERIFICATION: " + words)
                .or(() -> Markup.words("EXIT", line)
                        .filter(status -> line.contains("EXIT"))
                        .map(status -> "EXIT: " + status))
                .or(() -> Markup.after("COMMAND", line)
                        .filter(command -> line.contains("COMMAND"))
                        .map(command -> "COMMAND: " + command.replaceFirst("^`([^`]++)`$", "$1")))
                .orElse(line);
    }

    private static boolean ends(String line) {
        return line.equals("VERIFICATION: END");
    }

    private static boolean isKeyword(String line) {
        return opens(line, "VERIFICATION:") || opens(line, "COMMAND:") || opens(line, "EXIT:");
    }

    private static boolean opens(String line, String keyword) {
        return line.stripLeading().startsWith(keyword);
    }
}
