package orchestrator.review;

import static java.util.stream.Collectors.joining;

import java.util.stream.Stream;
import orchestrator.reply.Ran;
import orchestrator.text.Text;

/** What people see of verification evidence. It is part of the format of {@link ArtifactComment}. */
record EvidenceWords(Evidence evidence) {
    private static final int MAX_OUTPUT = 4096;

    /** With at most so many characters in the fold. */
    String text(int room) {
        var commit = Text.shortId(evidence.tested());
        var ran = evidence.ran();
        if (ran.isEmpty()) {
            return "### :microscope: No checks were run on " + commit;
        }
        long failed = ran.stream().filter(command -> command.exit() != 0).count();
        var result = failed == 0 ? "passed" : "%d of %d failed".formatted(failed, ran.size());
        var witness = evidence.source() == Evidence.Source.ORCHESTRATOR_EXECUTED
                ? "I ran them myself."
                : "This is the reviewer's account of what it ran.";
        return Text.paragraphs(
                "### :microscope: Checks on %s: %s".formatted(commit, result),
                witness
                        + (evidence.carried() ? " " + Text.shortId(evidence.sha()) + " has the same files." : "")
                        + (evidence.revision() > 1
                                ? " It is result %d, and replaces the earlier ones.".formatted(evidence.revision())
                                : ""),
                Stream.of(MAX_OUTPUT, MAX_OUTPUT / 16, 0)
                        .map(this::fold)
                        .filter(fold -> Text.length(fold) <= room)
                        .findFirst()
                        .orElse(""));
    }

    private String fold(int most) {
        var ran = evidence.ran();
        return Text.fold(
                ran.size() == 1
                        ? "The command and its output"
                        : "The %d commands and their output".formatted(ran.size()),
                ran.stream().map(command -> shown(command, most)).collect(joining("\n\n")));
    }

    /** GitHub may not keep control characters, and the comment must read back as it was written. */
    private static String shown(Ran ran, int most) {
        var output = Text.tail(ran.output().replaceAll("\\e\\[[\\d;]*m|[\\p{Cntrl}&&[^\\n\\t]]", ""), most);
        return Text.paragraphs(
                Text.code(ran.command().replaceAll("\\p{Cntrl}", " "))
                        + (ran.exit() == 0 ? " passed." : " failed with exit status " + ran.exit() + "."),
                output.isBlank() ? "" : Text.codeBlock(output));
    }
}
