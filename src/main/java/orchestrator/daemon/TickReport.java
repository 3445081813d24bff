package orchestrator.daemon;

import java.util.Arrays;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import orchestrator.config.LogPaths;
import orchestrator.engine.Project;
import orchestrator.event.Event;
import orchestrator.event.Events;
import orchestrator.event.RepoSkillCatalog;
import orchestrator.git.Git;
import orchestrator.process.Command;
import orchestrator.text.Disk;
import orchestrator.text.Json;

/** What the sinks hear of a repository: its quota at each watch, and the rest once a tick. */
record TickReport(Project project) {
    /** A catalog, with the commit that it was made from. */
    private record Known(String base, RepoSkillCatalog catalog) {}

    void tick() {
        tick(() -> project.github().tip(project.target().baseBranch()));
    }

    void tick(Supplier<Optional<String>> baseTip) {
        emit(new Event.Ticked());
        if (LogPaths.of(project.services().configuration().host()).analytics().isPresent()) {
            baseTip.get().map(this::catalog).ifPresent(this::emit);
        }
    }

    void quota() {
        project.github().pacing().quota().ifPresent(this::emit);
    }

    private void emit(Event event) {
        project.services().events().emit(new Events.Origin(project.target().slug(), 0, null), event);
    }

    /** Asks git only when the base has moved, and fetches only what the clone lacks: an idle daemon stays small. */
    private RepoSkillCatalog catalog(String base) {
        var target = project.target();
        var file = project.services()
                .configuration()
                .stateDir()
                .resolve("skills")
                .resolve(project.github().id() + ".json");
        var known = Disk.read(file)
                .flatMap(json -> Json.read(Json.parse(json), Known.class))
                .filter(earlier -> base.equals(earlier.base));
        if (known.isPresent()) {
            return known.get().catalog;
        }
        var arguments = Stream.concat(
                Stream.of("ls-tree", "-r", "-z", "--name-only", base, "--"), RepoSkillCatalog.ROOTS.stream());
        var list = project.git().git().command(arguments.toArray(String[]::new));
        var listing = Optional.of(list.run())
                .filter(Command.Result::ok)
                .map(Command.Result::output)
                .orElseGet(() -> {
                    project.git().remote().obtain(target.baseBranch(), base);
                    return Git.output(list);
                });
        var catalog = RepoSkillCatalog.of(target.baseBranch(), target.remote(), Arrays.stream(listing.split("\0")));
        Disk.write(file, Json.tree(new Known(base, catalog)).toString());
        return catalog;
    }
}
