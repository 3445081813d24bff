package orchestrator.sandbox;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import orchestrator.text.Disk;
import orchestrator.text.ForeignFolder;

/** The file system of one sandbox. Things may be added in any order; what lies deeper is mounted later. */
final class Mounts {
    private static final int MAX_LINKS = 40;

    enum Access {
        READ("--ro-bind"),
        /** A folder that others may be writing to at the same time. */
        WRITE("--bind"),
        /** A folder that only this run uses, so that we can make it safe to mount on. */
        OWN("--bind"),
        WITH_DEVICES("--dev-bind");

        private final String option;

        Access(String option) {
            this.option = option;
        }
    }

    private sealed interface Mount {}

    private record Bind(Path source, Access access) implements Mount {}

    private record Link(Path target) implements Mount {}

    /** Something that bubblewrap makes new: an empty folder, /proc or /dev. */
    private record Fresh(String option) implements Mount {}

    private final NavigableMap<Path, Mount> places = new TreeMap<>();
    private final List<Path> writable = new ArrayList<>();

    void fresh(String option, String place) {
        places.put(Path.of(place), new Fresh(option));
    }

    void bind(Path place, Path source, Access access) {
        places.put(place, new Bind(source, access));
    }

    void link(Path place, Path target) {
        places.put(place, new Link(target));
    }

    /** Lets the sandbox write a path of the host, if it exists. Comes before all that is only shown. */
    void share(Path path) {
        trace(path).filter(Files::exists).ifPresent(real -> {
            writable.add(real);
            bind(real, real, Access.WRITE);
        });
    }

    /** Lets the sandbox read a path of the host, if it exists, and gives its real place. */
    Optional<Path> show(Path path) {
        var real = Optional.of(path).filter(Files::exists).flatMap(this::trace).filter(place -> !shared(place));
        real.ifPresent(place -> places.putIfAbsent(place, new Bind(place, Access.READ)));
        return real;
    }

    /** Lets the sandbox read a folder of ours, if it exists, even where all around it is covered. */
    void showOurs(Path folder) {
        Optional.of(folder).filter(Files::exists).flatMap(this::trace).ifPresent(real -> bind(real, real, Access.READ));
    }

    /**
     * The real place of a path, with each link on the way made again inside. Empty when one of those lies in a folder
     * that agents can write, since an agent may have made it.
     */
    Optional<Path> trace(Path path) {
        var rest = new ArrayDeque<Path>();
        path.forEach(rest::add);
        var place = Path.of("/");
        for (int links = 0; !rest.isEmpty(); ) {
            var next = place.resolve(rest.pop()).normalize();
            if (!Files.isSymbolicLink(next)) {
                place = next;
                continue;
            }
            if (shared(next) || ++links > MAX_LINKS) {
                return Optional.empty();
            }
            var target = Disk.unchecked(() -> Files.readSymbolicLink(next));
            places.putIfAbsent(next, new Link(target));
            for (int i = target.getNameCount() - 1; i >= 0; i--) {
                rest.push(target.getName(i));
            }
            place = target.isAbsolute() ? Path.of("/") : place;
        }
        return Optional.of(place);
    }

    /** Whether the place lies in a folder of the run's own, with nothing mounted at it or below it. */
    boolean isFree(Path place) {
        return !used(place) && around(place).flatMap(this::ownFolder).isPresent();
    }

    /** Whether the place lies in a folder of the host that is read-only here, with nothing mounted at it or below it. */
    boolean isOnlyShown(Path place) {
        return !used(place) && hostAround(place).equals(Optional.of(Access.READ));
    }

    /** Covers those of the paths that a wider mount would show. Comes last. */
    void hide(Stream<Path> paths, Path emptyFile) {
        // Covering an absent path would create it on the host.
        paths.filter(Files::exists)
                .map(path -> Disk.unchecked(path::toRealPath))
                .sorted()
                .forEach(real -> {
                    if (!places.containsKey(real) && hostAround(real).isPresent()) {
                        places.put(
                                real,
                                Files.isDirectory(real) ? new Fresh("--tmpfs") : new Bind(emptyFile, Access.READ));
                    }
                });
    }

    /** The options for bubblewrap. Makes the mount points that lie in the run's own folders. */
    List<String> options() {
        var words = new ArrayList<String>();
        places.forEach((place, mount) -> {
            var host = hostAround(place);
            var outer = around(place);
            var own = outer.flatMap(this::ownFolder);
            own.ifPresent(folder -> makeRoom(folder, outer.orElseThrow().relativize(place), mount));
            if (mount instanceof Fresh fresh) {
                words.addAll(List.of(fresh.option, place.toString()));
            } else if (mount instanceof Link link && host.isEmpty() && own.isEmpty()) {
                words.addAll(List.of("--symlink", link.target.toString(), place.toString()));
            } else if (mount instanceof Bind bind
                    && !(bind.source.equals(place) && host.equals(Optional.of(bind.access)))) {
                words.addAll(List.of(bind.access.option, bind.source.toString(), place.toString()));
            }
        });
        return words;
    }

    /** Bubblewrap would follow a link that an earlier run left where a mount point belongs. */
    private static void makeRoom(ForeignFolder folder, Path relative, Mount mount) {
        if (mount instanceof Link link) {
            Disk.unchecked(() -> Files.createSymbolicLink(folder.vacant(relative), link.target));
        } else if (mount instanceof Bind bind && !Files.isDirectory(bind.source)) {
            Disk.unchecked(() -> Files.createFile(folder.vacant(relative)));
        } else {
            folder.folder(relative);
        }
    }

    private boolean used(Path place) {
        return places.keySet().stream().anyMatch(other -> other.startsWith(place));
    }

    private boolean shared(Path place) {
        return writable.stream().anyMatch(place::startsWith);
    }

    /** The nearest place above this one that has a mount. */
    private Optional<Path> around(Path place) {
        return Stream.iterate(place.getParent(), Objects::nonNull, Path::getParent)
                .filter(places::containsKey)
                .findFirst();
    }

    /** With what access the host's own file at this place is there already, if it is. */
    private Optional<Access> hostAround(Path place) {
        return around(place)
                .flatMap(outer -> places.get(outer) instanceof Bind bind && bind.source.equals(outer)
                        ? Optional.of(bind.access)
                        : Optional.empty());
    }

    private Optional<ForeignFolder> ownFolder(Path place) {
        return places.get(place) instanceof Bind bind && bind.access == Access.OWN
                ? Optional.of(new ForeignFolder(bind.source))
                : Optional.empty();
    }
}
