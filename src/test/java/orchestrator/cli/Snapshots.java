package orchestrator.cli;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Map;
import java.util.stream.Collectors;
import orchestrator.text.Disk;

/** Everything under a folder, to show that nothing there was touched. */
final class Snapshots {
    private Snapshots() {}

    static Map<Path, FileTime> of(Path folder) {
        return Disk.unchecked(() -> {
            try (var paths = Files.walk(folder)) {
                return paths.collect(
                        Collectors.toMap(path -> path, path -> Disk.unchecked(() -> Files.getLastModifiedTime(path))));
            }
        });
    }
}
