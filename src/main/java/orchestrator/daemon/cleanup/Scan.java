package orchestrator.daemon.cleanup;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import orchestrator.engine.Project;
import orchestrator.event.TerminalArtifactCleanup;
import orchestrator.git.Clone;
import orchestrator.git.Disposal;
import orchestrator.git.Names;
import orchestrator.git.Worktree;
import orchestrator.sandbox.Homes;
import orchestrator.text.Disk;

/** Finds one repository's artifacts by their names. A name that another repository could own is left alone. */
final class Scan {
    private static final String HEADS = "refs/heads/";
    private static final Pattern ISSUE = Pattern.compile(".*/(?:issue|decompose)-([1-9]\\d{0,8})");

    /** One naming scheme. */
    private record Scheme(TerminalArtifactCleanup.Layout layout, Path folder, IntFunction<String> branch) {}

    private final Project project;
    private final Disposal disposal;
    private final Homes homes;
    private final List<Scheme> schemes;
    private final Map<String, String> local;
    private final Map<String, String> remote;

    /** Throws when the clone's refs or the remote's cannot be read. */
    Scan(Project project) {
        this.project = project;
        disposal = new Disposal(project.git());
        homes = new Homes(project.services().configuration(), project.target());
        schemes = ownSchemes();
        local = project.git().history().refs(HEADS + "orchestrator/");
        remote = project.git().remote().list(HEADS + "orchestrator/*");
    }

    List<Artifacts> artifacts() {
        var folders = Stream.concat(schemes.stream().map(Scheme::folder), Stream.of(homes.folder()))
                .flatMap(folder -> Disk.list(folder).stream())
                .map(Path::toString);
        return Stream.of(folders, local.keySet().stream(), remote.keySet().stream())
                .flatMap(names -> names)
                .flatMap(name -> Stream.of(ISSUE.matcher(name)).filter(Matcher::matches))
                .map(found -> Integer.valueOf(found.group(1)))
                .distinct()
                .sorted()
                .flatMap(issue -> artifactsOf(issue).stream())
                .toList();
    }

    private List<Scheme> ownSchemes() {
        var configuration = project.services().configuration();
        var names = project.git().names();
        var others = configuration.targets().stream()
                .filter(other -> !other.slug().equals(project.target().slug()))
                .map(other -> new Clone(other, configuration))
                .toList();
        var root = configuration.worktreesDir();
        var own = new ArrayList<Scheme>();
        if (others.stream().noneMatch(other -> other.names().directory().equals(names.directory()))) {
            own.add(new Scheme(TerminalArtifactCleanup.Layout.CURRENT, root.resolve(names.directory()), names::branch));
        }
        if (others.stream().noneMatch(disposal::sharesCloneWith)) {
            own.add(new Scheme(TerminalArtifactCleanup.Layout.LEGACY, root, Names::legacyBranch));
        }
        return own;
    }

    private Optional<Artifacts> artifactsOf(int issue) {
        var checkouts = new ArrayList<Worktree>();
        var localTips = new HashMap<String, String>();
        var remoteTips = new HashMap<String, String>();
        var layouts = new ArrayList<TerminalArtifactCleanup.Layout>();
        for (var scheme : schemes) {
            var branch = scheme.branch.apply(issue);
            var checkout = disposal.checkout(scheme.folder.resolve("issue-" + issue));
            checkout.ifPresent(checkouts::add);
            Optional.ofNullable(local.get(HEADS + branch)).ifPresent(tip -> localTips.put(branch, tip));
            Optional.ofNullable(remote.get(HEADS + branch)).ifPresent(tip -> remoteTips.put(branch, tip));
            if (checkout.isPresent() || localTips.containsKey(branch) || remoteTips.containsKey(branch)) {
                layouts.add(scheme.layout);
            }
        }
        var scratch = Stream.concat(
                        Stream.of(homes.of(issue)),
                        schemes.stream()
                                .filter(scheme -> scheme.layout == TerminalArtifactCleanup.Layout.CURRENT)
                                .map(scheme -> scheme.folder.resolve("decompose-" + issue)))
                .filter(Files::isDirectory)
                .toList();
        boolean onThisHost = !checkouts.isEmpty() || !localTips.isEmpty() || !scratch.isEmpty();
        return layouts.stream()
                .reduce((one, other) -> TerminalArtifactCleanup.Layout.MIXED)
                .or(() -> Optional.of(TerminalArtifactCleanup.Layout.CURRENT).filter(layout -> onThisHost))
                .map(layout -> onThisHost ? layout : TerminalArtifactCleanup.Layout.REMOTE_ONLY)
                .map(layout -> new Artifacts(project, issue, checkouts, scratch, localTips, remoteTips, layout));
    }
}
