package orchestrator.git;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import orchestrator.process.Command;
import orchestrator.text.Digest;
import orchestrator.text.Text;

/** What a candidate adds to its base. It is read in a scratch repository, so no config or attribute can change it. */
public record Changes(Clone repository, String base, String candidate) {
    public static final int FINGERPRINT_FORMAT = 1;

    private static final String GITLINK = "160000";

    /** A path that differs, with its mode and object on each side. */
    public record Entry(String oldMode, String newMode, String oldObject, String newObject, String path) {
        public boolean isRegularFile() {
            return newMode.startsWith("100");
        }
    }

    public int addedLines() {
        long lines = Arrays.stream(diff("--numstat", "--diff-algorithm=myers").split("\0"))
                .map(entry -> entry.split("\t", 2)[0])
                .filter(count -> count.matches("\\d+"))
                .mapToLong(Long::parseLong)
                .sum();
        return (int) Math.min(Integer.MAX_VALUE, lines);
    }

    public List<Entry> entries() {
        return entries(diff("--raw", "--no-abbrev"));
    }

    /** Changes with any byte, mode or path of the contribution, and not with the commits that carry it. */
    public String fingerprint() {
        var digest = Digest.start("SHA-256");
        var listing = diff("--raw", "--no-abbrev");
        digest.update(("chipping-orchestrator/prospective-diff/" + FINGERPRINT_FORMAT + "\0" + listing)
                .getBytes(StandardCharsets.ISO_8859_1));
        var blobs = entries(listing).stream()
                .flatMap(entry -> Stream.of(
                        entry.oldMode.equals(GITLINK) ? "0" : entry.oldObject,
                        entry.newMode.equals(GITLINK) ? "0" : entry.newObject))
                .filter(id -> !id.matches("0+"))
                .sorted()
                .distinct()
                .map(id -> id + "\n")
                .collect(joining())
                .getBytes(UTF_8);
        return repository.inScratchRepository(git -> {
            if (Git.output(git.command("cat-file", "--batch-check").withInput(blobs))
                    .contains("missing")) {
                throw new GitFailure("the content of " + candidate + " is not all on this host");
            }
            read(
                    git.command("cat-file", "--batch").withInput(blobs),
                    new java.security.DigestOutputStream(OutputStream.nullOutputStream(), digest));
            return Digest.hex(digest.digest());
        });
    }

    /** One char for each byte of the output, since paths need not be UTF-8. */
    private String diff(String... format) {
        var arguments = new ArrayList<>(
                List.of("diff", "-z", "--no-renames", "--ignore-submodules=none", "--no-relative", "-O/dev/null"));
        arguments.addAll(List.of(format));
        arguments.add(base + "..." + candidate);
        var output = new ByteArrayOutputStream();
        repository.inScratchRepository(git -> read(git.command(arguments.toArray(String[]::new)), output));
        return output.toString(StandardCharsets.ISO_8859_1);
    }

    private static List<Entry> entries(String listing) {
        var fields = listing.split("\0", -1);
        return IntStream.range(0, fields.length / 2)
                .mapToObj(i -> {
                    var parts = fields[2 * i].substring(1).split(" ", -1);
                    return new Entry(
                            parts[0],
                            parts[1],
                            parts[2],
                            parts[3],
                            new String(fields[2 * i + 1].getBytes(StandardCharsets.ISO_8859_1), UTF_8));
                })
                .toList();
    }

    private static boolean read(Command command, OutputStream into) {
        var result = command.run(output -> output.transferTo(into));
        if (!result.ok()) {
            throw new GitFailure(
                    command + " failed: " + Text.tail(result.errors().strip(), 500));
        }
        return true;
    }
}
