package orchestrator.git;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import orchestrator.text.Disk;
import orchestrator.text.ForeignFolder;
import org.eclipse.jgit.lib.ObjectId;

/** The refs of a git directory that an agent has written, as plain files. It must hold no links. */
record RefFiles(Path gitDir) {
    private static final int MAX_PACKED_BYTES = 32 << 20;
    private static final int MAX_LINE_BYTES = 4096;

    /** A file of one short line; empty when it is anything else. */
    static String line(Path file) {
        return text(file, MAX_LINE_BYTES).strip();
    }

    /** Each ref that is well formed, with its object. */
    Map<String, String> read() {
        var refs = new HashMap<String, String>();
        text(gitDir.resolve("packed-refs"), MAX_PACKED_BYTES)
                .lines()
                .filter(line -> line.startsWith(" refs/", 40))
                .forEach(line -> refs.put(line.substring(41), line.substring(0, 40)));
        readLoose(gitDir.resolve("refs"), refs);
        refs.entrySet()
                .removeIf(ref -> !ObjectId.isId(ref.getValue())
                        || !org.eclipse.jgit.lib.Repository.isValidRefName(ref.getKey()));
        return refs;
    }

    /** Leaves these refs and no others. */
    void write(Map<String, String> refs) {
        var folder = new ForeignFolder(gitDir);
        folder.write(
                Path.of("packed-refs"),
                refs.entrySet().stream()
                        .map(ref -> ref.getValue() + " " + ref.getKey() + "\n")
                        .collect(joining()));
        folder.vacant(Path.of("refs"));
        folder.folder(Path.of("refs/heads"));
    }

    private void readLoose(Path path, Map<String, String> refs) {
        if (Files.isRegularFile(path)) {
            refs.put(gitDir.relativize(path).toString(), line(path));
        }
        Disk.list(path).forEach(entry -> readLoose(entry, refs));
    }

    private static String text(Path file, int limit) {
        return ForeignFolder.read(file, limit)
                .map(bytes -> new String(bytes, UTF_8))
                .orElse("");
    }
}
