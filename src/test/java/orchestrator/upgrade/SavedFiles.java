package orchestrator.upgrade;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import orchestrator.demo.github.PersonsGit;
import orchestrator.text.Disk;
import orchestrator.text.Json;
import orchestrator.world.World;
import org.eclipse.jgit.dircache.DirCache;
import org.eclipse.jgit.dircache.DirCacheEntry;
import org.eclipse.jgit.lib.Constants;
import org.eclipse.jgit.lib.FileMode;
import org.eclipse.jgit.lib.ObjectId;
import org.eclipse.jgit.lib.Repository;
import org.eclipse.jgit.lib.TreeFormatter;
import org.eclipse.jgit.storage.file.FileRepositoryBuilder;
import org.eclipse.jgit.treewalk.CanonicalTreeParser;
import org.eclipse.jgit.util.FS;

/**
 * A world's disk as text, by path: GitHub's git directory, the clone, the checkouts and the spool. A git object and an
 * index are spelled out, and an empty folder ends in a slash.
 */
final class SavedFiles {
    private static final String ROOT = "{root}";
    private static final String REPOSITORY_ID = "{repository}";
    private static final List<String> FOLDERS = List.of("github", "clones", "worktrees");

    /** Locks, drafts, and the git directories that the daemon makes anew whenever they are missing. */
    private static final Pattern PASSING =
            Pattern.compile(".*\\.(lock|tmp)|scratch-\\w+|(committed|none)-\\p{XDigit}{16}");

    private final Path root;
    private final String repositoryId;

    SavedFiles(World world) {
        root = world.deployment.folder;
        repositoryId = Long.toString(world.repo.id);
    }

    ObjectNode save() throws IOException {
        var saved = Json.object();
        for (var folder : FOLDERS) {
            save(root.resolve(folder), saved);
        }
        return saved;
    }

    void restore(JsonNode saved) throws IOException {
        FOLDERS.forEach(folder -> Disk.delete(root.resolve(folder)));
        var checkouts = new ArrayList<Path>();
        for (var entry : saved.properties()) {
            var path = root.resolve(entry.getKey().replace(REPOSITORY_ID, repositoryId));
            var text = entry.getValue().asText().replace(ROOT, root.toString());
            Files.createDirectories(entry.getKey().endsWith("/") ? path : path.getParent());
            if (path.getParent().endsWith("objects")) {
                restoreObject(path.getParent(), text);
            } else if (path.endsWith("index")) {
                restoreIndex(path, text);
            } else if (!entry.getKey().endsWith("/")) {
                Files.writeString(path, text);
            }
            if (path.endsWith(".git")) {
                checkouts.add(path.getParent());
            }
        }
        // An index also holds each file's time and inode, which are new.
        checkouts.forEach(checkout -> new PersonsGit(checkout)
                .command("update-index", "-q", "--unmerged", "--refresh")
                .run());
    }

    private void save(Path path, ObjectNode saved) throws IOException {
        var name = root.relativize(path).toString().replace(repositoryId, REPOSITORY_ID);
        if (!Files.exists(path)
                || PASSING.matcher(path.getFileName().toString()).matches()) {
            return;
        }
        if (path.endsWith("objects")) {
            saveObjects(path, name, saved);
        } else if (path.endsWith("index")) {
            saved.put(name, index(path));
        } else if (!Files.isDirectory(path)) {
            saved.put(name, Files.readString(path).replace(root.toString(), ROOT));
        } else if (Disk.list(path).isEmpty()) {
            saved.put(name + "/", "");
        } else {
            for (var entry : Disk.list(path)) {
                save(entry, saved);
            }
        }
    }

    private static void saveObjects(Path folder, String name, ObjectNode saved) throws IOException {
        var ids = new PersonsGit(folder.getParent())
                .run("cat-file", "--batch-all-objects", "--batch-check=%(objectname)");
        try (var store = store(folder);
                var reader = store.newObjectReader()) {
            for (var id : ids.lines().toList()) {
                var object = reader.open(ObjectId.fromString(id));
                var content = object.getType() == Constants.OBJ_TREE
                        ? tree(object.getBytes())
                        : new String(object.getBytes(), UTF_8);
                saved.put(name + "/" + id, Constants.typeString(object.getType()) + "\n" + content);
            }
        }
    }

    private static void restoreObject(Path folder, String text) throws IOException {
        var parts = text.split("\n", 2);
        try (var store = store(folder);
                var inserter = store.newObjectInserter()) {
            if (parts[0].equals("tree")) {
                var tree = new TreeFormatter();
                parts[1].lines()
                        .map(line -> line.split(" ", 3))
                        .forEach(row -> tree.append(row[2], mode(row[0]), ObjectId.fromString(row[1])));
                inserter.insert(tree);
            } else {
                inserter.insert(
                        parts[0].equals("blob") ? Constants.OBJ_BLOB : Constants.OBJ_COMMIT, parts[1].getBytes(UTF_8));
            }
        }
    }

    private static String tree(byte[] raw) {
        var rows = new StringBuilder();
        var tree = new CanonicalTreeParser();
        for (tree.reset(raw); !tree.eof(); tree.next(1)) {
            rows.append("%o %s %s\n"
                    .formatted(tree.getEntryRawMode(), tree.getEntryObjectId().name(), tree.getEntryPathString()));
        }
        return rows.toString();
    }

    private static String index(Path file) throws IOException {
        var index = DirCache.read(file.toFile(), FS.DETECTED);
        return IntStream.range(0, index.getEntryCount())
                .mapToObj(index::getEntry)
                .map(row -> "%o %s %d %s\n"
                        .formatted(row.getRawMode(), row.getObjectId().name(), row.getStage(), row.getPathString()))
                .collect(joining());
    }

    private static void restoreIndex(Path file, String text) throws IOException {
        var index = DirCache.lock(file.toFile(), FS.DETECTED).builder();
        text.lines().map(line -> line.split(" ", 4)).forEach(row -> {
            var entry = new DirCacheEntry(row[3], Integer.parseInt(row[2]));
            entry.setFileMode(mode(row[0]));
            entry.setObjectId(ObjectId.fromString(row[1]));
            index.add(entry);
        });
        index.commit();
    }

    private static FileMode mode(String octal) {
        return FileMode.fromBits(Integer.parseInt(octal, 8));
    }

    private static Repository store(Path objects) throws IOException {
        return new FileRepositoryBuilder()
                .setGitDir(objects.getParent().toFile())
                .setBare()
                .build();
    }
}
