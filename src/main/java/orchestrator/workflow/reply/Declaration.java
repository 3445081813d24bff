package orchestrator.workflow.reply;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import orchestrator.agent.Outcome;
import orchestrator.state.Evidence;
import orchestrator.text.Fences;
import orchestrator.text.Text;

/** What a reviewer declares that it ran. */
public sealed interface Declaration {
    /** There is no declaration that counts. */
    record Unusable(String why) implements Declaration {}

    record Executed(String commit, List<Evidence.Ran> commands) implements Declaration {}

    /** The reviewer relied on the evidence that its prompt quoted. */
    record Reused(String digest) implements Declaration {}

    Pattern RUN = Pattern.compile(" {0,3}VERIFICATION:[ \\t]+RUN[ \\t]+([0-9a-f]{40}|[0-9a-f]{64})\\s*");
    Pattern REUSED = Pattern.compile(" {0,3}VERIFICATION:[ \\t]+REUSED[ \\t]+sha256:([0-9a-f]{64})\\s*");
    Pattern COMMAND = Pattern.compile(" {0,3}COMMAND:[ \\t]++(\\S.*)", Pattern.DOTALL);
    Pattern EXIT = Pattern.compile(" {0,3}EXIT:[ \\t]+(0|[1-9]\\d?|1\\d\\d|2[0-4]\\d|25[0-5])\\s*");

    static Declaration of(Outcome outcome) {
        return outcome.completed() ? parse(outcome.reply()) : new Unusable("its run ended in an error");
    }

    static Declaration parse(String reply) {
        var lines = Fences.lines(reply);
        var markers = IntStream.range(0, lines.size())
                .filter(i -> opens(lines.get(i).text(), "VERIFICATION:"))
                .toArray();
        if (markers.length == 0) {
            return new Unusable("it declared no verification");
        }
        var malformed = new Unusable("its verification declaration is malformed");
        var first = lines.get(markers[0]).text();
        var reused = REUSED.matcher(first);
        var run = RUN.matcher(first);
        if (Arrays.stream(markers).anyMatch(i -> lines.get(i).fenced())) {
            return malformed;
        }
        if (markers.length == 1 && reused.matches()) {
            return new Reused(reused.group(1));
        }
        if (markers.length != 2
                || !run.matches()
                || !lines.get(markers[1]).text().matches(" {0,3}VERIFICATION:[ \\t]+END\\s*")) {
            return malformed;
        }
        return steps(lines.subList(markers[0] + 1, markers[1]))
                .<Declaration>map(commands -> new Executed(run.group(1), commands))
                .orElse(malformed);
    }

    /** The reviewer's words without its declaration. Of the checks, only those that did not pass are kept, as prose. */
    static String findings(String text) {
        var kept = new ArrayList<String>();
        var lines = List.of(text.split("\n", -1));
        int end = IntStream.range(0, lines.size())
                .filter(i -> lines.get(i).strip().matches("VERIFICATION:\\s+END"))
                .max()
                .orElse(-1);
        for (int i = 0; i < lines.size(); i++) {
            var line = lines.get(i);
            if (opens(line, "COMMAND:")) {
                var status = i + 1 < lines.size() && opens(lines.get(i + 1), "EXIT:")
                        ? lines.get(++i).strip().substring("EXIT:".length()).strip()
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

    private static Optional<List<Evidence.Ran>> steps(List<Fences.Line> block) {
        var commands = new ArrayList<Evidence.Ran>();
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
            commands.add(new Evidence.Ran(
                    Text.trim(command.group(1)), Integer.parseInt(exit.group(1)), Text.between(output)));
            i += 2 + output.size();
        }
        return Optional.<List<Evidence.Ran>>of(commands).filter(steps -> !steps.isEmpty());
    }

    private static boolean isKeyword(String line) {
        return opens(line, "VERIFICATION:") || opens(line, "COMMAND:") || opens(line, "EXIT:");
    }

    private static boolean opens(String line, String keyword) {
        return line.stripLeading().startsWith(keyword);
    }
}
