package orchestrator.daemon;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.Stream;
import orchestrator.config.LogPaths;
import orchestrator.event.Event;
import orchestrator.event.Events;
import orchestrator.event.RepoSkillCatalog;
import orchestrator.text.Disk;
import orchestrator.text.Json;
import orchestrator.workflow.Project;

/** What the sinks hear of a repository: its quota at each watch, and the rest once a tick. */
record TickReport(Project project) {
    /** A catalog, with what the base's ref looked like when it was made. */
    private record Known(String base, RepoSkillCatalog catalog) {}

    void tick() {
        emit(new Event.Ticked());
        if (LogPaths.of(project.services().configuration().host()).analytics().isPresent()) {
            catalog().ifPresent(this::emit);
        }
    }

    void quota() {
        project.github().pacing().quota().ifPresent(this::emit);
    }

    private void emit(Event event) {
        project.services().events().emit(new Events.Origin(project.target().slug(), 0, null), event);
    }

    /** Asks git only when the base has moved, and never opens the clone in this process: an idle daemon stays small. */
    private Optional<RepoSkillCatalog> catalog() {
        var target = project.target();
        var git = project.git().git();
        var ref = "refs/remotes/" + target.baseRef();
        var gitDir = Path.of(requireNonNull(git.environment().get("GIT_DIR")));
        var base = ref + " "
                + Disk.read(gitDir.resolve(ref))
                        .orElseGet(() -> "packed at "
                                + gitDir.resolve("packed-refs").toFile().lastModified());
        var file = project.services()
                .configuration()
                .stateDir()
                .resolve("skills")
                .resolve(project.github().id() + ".json");
        var known = Disk.read(file)
                .flatMap(json -> Json.read(Json.parse(json), Known.class))
                .filter(earlier -> base.equals(earlier.base));
        if (known.isPresent()) {
            return known.map(Known::catalog);
        }
        var arguments = Stream.concat(
                Stream.of("ls-tree", "-r", "-z", "--name-only", ref, "--"), RepoSkillCatalog.ROOTS.stream());
        var listing = git.command(arguments.toArray(String[]::new)).run();
        if (!listing.ok()) {
            // The base has not been fetched yet.
            return Optional.empty();
        }
        var catalog = RepoSkillCatalog.of(
                target.baseBranch(),
                target.remote(),
                Arrays.stream(listing.output().split("\0")));
        Disk.write(file, Json.tree(new Known(base, catalog)).toString());
        return Optional.of(catalog);
    }
}
