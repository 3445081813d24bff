package orchestrator.git;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.security.DigestOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import orchestrator.process.Command;
import orchestrator.text.Digest;
import orchestrator.text.Disk;
import orchestrator.text.Text;

/** What a candidate adds to its base. It is read in a scratch repository, so no config or attribute can change it. */
public record Changes(Clone repository, String base, String candidate) {
    public static final int FINGERPRINT_FORMAT = 1;

    private static final String GITLINK = "160000";
    private static final String BINARY = "-";

    /** A path that differs, with its mode and object on each side. */
    public record Entry(String oldMode, String newMode, String oldObject, String newObject, String path) {
        public boolean isRegularFile() {
            return newMode.startsWith("100");
        }
    }

    /** Git takes a file with one NUL byte, or a huge one, for binary. Its lines count here if it reads as text. */
    public int addedLines() {
        var counts = counts(false);
        if (counts.contains(BINARY)) {
            var entries = entries();
            var text = TextBlobs.among(
                    repository,
                    IntStream.range(0, counts.size())
                            .filter(index -> counts.get(index).equals(BINARY)
                                    && entries.get(index).isRegularFile())
                            .mapToObj(index -> entries.get(index).newObject));
            if (!text.isEmpty()) {
                var forced = counts(true);
                IntStream.range(0, counts.size())
                        .filter(index -> text.contains(entries.get(index).newObject))
                        .forEach(index -> counts.set(index, forced.get(index)));
            }
        }
        long lines = counts.stream()
                .filter(count -> !count.equals(BINARY))
                .mapToLong(Long::parseLong)
                .sum();
        return (int) Math.min(Integer.MAX_VALUE, lines);
    }

    public List<Entry> entries() {
        return entries(diff(false, "--raw", "--no-abbrev"));
    }

    /** Changes with any byte, mode or path of the contribution, and not with the commits that carry it. */
    public String fingerprint() {
        var digest = Digest.start("SHA-256");
        var listing = diff(false, "--raw", "--no-abbrev");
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
                    content -> content.transferTo(new DigestOutputStream(OutputStream.nullOutputStream(), digest)));
            return Digest.hex(digest.digest());
        });
    }

    /** The added lines of each entry, in the listing's order. */
    private List<String> counts(boolean allAsText) {
        return Arrays.stream(
                        diff(allAsText, "--numstat", "--diff-algorithm=myers").split("\0"))
                .filter(entry -> !entry.isEmpty())
                .map(entry -> entry.split("\t", 2)[0])
                .collect(Collectors.toCollection(ArrayList::new));
    }

    /** One char for each byte of the output, since paths need not be UTF-8. */
    private String diff(boolean allAsText, String... format) {
        var words = new ArrayList<>(List.of("-c", "core.commitGraph=false", "diff", "-z", "--no-renames"));
        words.addAll(List.of("--ignore-submodules=none", "--no-relative", "-O/dev/null"));
        words.addAll(List.of(format));
        words.add(base + "..." + candidate);
        var arguments = words.toArray(String[]::new);
        return repository.inScratchRepository(scratch -> {
            Disk.write(scratch.directory().resolve("info/attributes"), allAsText ? "* diff\n" : "");
            var git = scratch.with(Map.of("GIT_ATTR_NOSYSTEM", "1"));
            try {
                return bytes(git.with(Map.of("GIT_SHALLOW_FILE", "/dev/null")).command(arguments));
            } catch (GitFailure historyIsCut) {
                // Anyone can write a shallow file, so it is believed only where the commits really are missing.
                return bytes(git.command(arguments));
            }
        });
    }

    private static String bytes(Command command) {
        var output = new ByteArrayOutputStream();
        read(command, stream -> stream.transferTo(output));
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

    static void read(Command command, Command.Reader reader) {
        var result = command.run(reader);
        if (!result.ok()) {
            throw new GitFailure(
                    command + " failed: " + Text.tail(result.errors().strip(), 500));
        }
    }
}
