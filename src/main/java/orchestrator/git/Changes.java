package orchestrator.git;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;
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
    private static final int MAX_ATTRIBUTES = 1 << 20;
    private static final Pattern HIDING = Pattern.compile("\\s(-diff|binary)(\\s|$)");
    private static final Pattern ENTRY = Pattern.compile(":(\\d{6}) (\\d{6}) (\\p{XDigit}+) (\\p{XDigit}+) \\w+");

    /** A path that differs, with its mode and object on each side. */
    public record Entry(String oldMode, String newMode, String oldObject, String newObject, String path) {
        public boolean isRegularFile() {
            return newMode.startsWith("100");
        }
    }

    /** What in the clone is set to hide lines from git. It changes no count of ours, but a person should know of it. */
    public Optional<String> concealment() {
        var attributes = repository.gitDir().resolve("info/attributes");
        if (Files.exists(attributes, LinkOption.NOFOLLOW_LINKS)
                && (!Files.isRegularFile(attributes, LinkOption.NOFOLLOW_LINKS) || hidesLines(attributes))) {
            return Optional.of(attributes.toString());
        }
        var config = repository.gitDir().resolve("config");
        return repository
                .git()
                .run("config", "--file", config.toString(), "--list", "--includes", "--name-only")
                .lines()
                .filter(name -> name.matches("diff\\..+\\.binary"))
                .findFirst()
                .map(name -> name + " in " + config);
    }

    private static boolean hidesLines(Path attributes) {
        return attributes.toFile().length() > MAX_ATTRIBUTES
                || new String(Disk.unchecked(() -> Files.readAllBytes(attributes)), StandardCharsets.ISO_8859_1)
                        .lines()
                        .anyMatch(line -> HIDING.matcher(line.strip()).find()
                                && !line.strip().startsWith("#"));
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
        if (!repository.history().has(base)) {
            throw new GitFailure("fingerprint_base_absent: " + base + " is not on this host");
        }
        if (!repository.history().has(candidate)) {
            throw new GitFailure("fingerprint_candidate_absent: " + candidate + " is not on this host");
        }
        var digest = Digest.start("SHA-256");
        var listing = failingAs("fingerprint_diff_failed", () -> diff(false, "--raw", "--no-abbrev"));
        digest.update(("chipping-orchestrator/prospective-diff/" + FINGERPRINT_FORMAT + "\0" + listing)
                .getBytes(StandardCharsets.ISO_8859_1));
        var blobs = failingAs("fingerprint_diff_unreadable", () -> entries(listing)).stream()
                .flatMap(entry -> Stream.of(
                        entry.oldMode.equals(GITLINK) ? "0" : entry.oldObject,
                        entry.newMode.equals(GITLINK) ? "0" : entry.newObject))
                .filter(id -> !id.matches("0+"))
                .sorted()
                .distinct()
                .map(id -> id + "\n")
                .collect(joining())
                .getBytes(UTF_8);
        return failingAs("fingerprint_content_absent", () -> withContent(digest, blobs));
    }

    private static <T> T failingAs(String step, Supplier<T> reading) {
        try {
            return reading.get();
        } catch (GitFailure e) {
            throw new GitFailure(step + ": " + e.getMessage());
        }
    }

    private String withContent(MessageDigest digest, byte[] blobs) {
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

    static List<Entry> entries(String listing) {
        var fields = listing.split("\0", -1);
        if (fields.length % 2 == 0 || !fields[fields.length - 1].isEmpty()) {
            throw new GitFailure("git cut its list of changes short");
        }
        return IntStream.range(0, fields.length / 2)
                .mapToObj(i -> {
                    var parts = ENTRY.matcher(fields[2 * i]);
                    if (!parts.matches()) {
                        throw new GitFailure("git's list of changes is malformed");
                    }
                    return new Entry(
                            parts.group(1),
                            parts.group(2),
                            parts.group(3),
                            parts.group(4),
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
