package orchestrator.sandbox;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.sun.security.auth.module.UnixSystem;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import orchestrator.config.Configuration;
import orchestrator.config.ListedHost;
import orchestrator.config.Network;
import orchestrator.config.Setting;
import orchestrator.git.PrivateGit;
import orchestrator.git.Worktree;
import orchestrator.text.Disk;
import orchestrator.text.ForeignFolder;

/** One run under AGENT_SANDBOX=on: what it is shown, and what has to last while it runs and be taken back after. */
final class Container implements AutoCloseable {
    private static final Path INSIDE = Path.of("/run/orchestrator");

    private static final String PNPM_STORE = ".cache/pnpm-store";

    /** Under the home folder: where package managers keep their downloads. */
    private static final List<String> CACHES = List.of(
            ".m2/repository",
            ".m2/wrapper",
            ".gradle/caches",
            ".gradle/wrapper",
            ".ivy2/cache",
            ".npm",
            ".yarn/berry/cache",
            PNPM_STORE,
            ".bun/install/cache",
            ".cargo/registry",
            ".cargo/git",
            "go/pkg/mod",
            ".nuget/packages",
            ".bundle/cache",
            ".cache/pip",
            ".cache/uv",
            ".cache/pypoetry/cache",
            ".cache/pypoetry/artifacts",
            ".cache/yarn",
            ".cache/pnpm",
            ".cache/node",
            ".cache/go-build",
            ".cache/composer",
            ".cache/coursier",
            ".cache/ms-playwright",
            ".cache/pre-commit");

    /** Variables that send a program's files to a folder of the host. Without them it uses its home. */
    private static final Pattern NAMES_A_FOLDER = Pattern.compile("TMPDIR|TMP|TEMP|XDG_\\w+_HOME|XDG_RUNTIME_DIR"
            + "|(CARGO|GRADLE_USER|MAVEN_USER|PNPM|COREPACK)_HOME|GO(PATH|CACHE|MODCACHE)|(PIP|UV|POETRY)_CACHE_DIR"
            + "|(?i:npm_config_cache)|YARN_CACHE_FOLDER");

    private final Configuration configuration;
    private final Job job;
    private final Workplace place;
    private final Path runFolder;
    private final Mounts mounts = new Mounts();
    private final Optional<CliFolder> cli;
    private final List<ListedHost> hosts;
    private Optional<Proxy> proxy = Optional.empty();
    private Optional<PrivateGit.Loan> loan = Optional.empty();

    Container(Configuration configuration, Job job) {
        this.configuration = configuration;
        this.job = job;
        place = job.place();
        runFolder = place.own().resolve("run");
        cli = job.agent().map(agent -> new CliFolder(agent.files(), configuration, place.own()));
        hosts = Stream.concat(
                        place.settings().get(Setting.SANDBOX_HOSTS).stream(),
                        job.agent().stream().flatMap(agent -> agent.files().provider(configuration.host()).stream()))
                .toList();
    }

    /** Sets everything up, changes the environment to suit, and gives the command line. */
    List<String> open(Map<String, String> environment, List<Path> hidden) {
        Disk.privateFolder(place.own());
        Disk.delete(runFolder);
        var shared = listed(Setting.SANDBOX_WRITE);
        environment
                .entrySet()
                .removeIf(variable -> NAMES_A_FOLDER.matcher(variable.getKey()).matches()
                        && shared.stream().noneMatch(Path.of(variable.getValue())::startsWith));
        mounts.fresh("--proc", "/proc");
        mounts.fresh("--dev", "/dev");
        Stream.of("/tmp", "/var/tmp", "/run").forEach(folder -> mounts.fresh("--tmpfs", folder));
        shared.forEach(mounts::share);
        var home = home(environment);
        var directory = work();
        job.agent().flatMap(Job.Agent::scratchFile).ifPresent(mounts::share);
        cli.ifPresent(folder -> folder.mount(mounts, environment));
        reading(environment, home);
        caches(home, environment);
        network(environment);
        mounts.hide(Stream.concat(hidden.stream(), alsoHidden()), write("empty", ""));

        var words = new ArrayList<>(Bubblewrap.CONTAINING);
        words.addAll(mounts.options());
        words.addAll(List.of("--remount-ro", "/", "--chdir", directory.toString()));
        write("start", Disk.resource("sandbox/start.sh"));
        words.addAll(List.of("/bin/sh", INSIDE.resolve("start").toString()));
        words.addAll(job.argv());
        return words;
    }

    /** Called often while the program runs. */
    void watch() {
        cli.ifPresent(CliFolder::watch);
    }

    List<String> refusals() {
        return proxy.map(Proxy::refusals).orElse(List.of());
    }

    @Override
    public void close() {
        try {
            proxy.ifPresent(Proxy::close);
            cli.ifPresent(CliFolder::finish);
            Disk.delete(runFolder);
        } finally {
            loan.ifPresent(PrivateGit.Loan::close);
        }
    }

    /** The home takes the place of the user's, so that paths in their settings and toolchains hold. */
    private Path home(Map<String, String> environment) {
        var users = configuration.host().home().toAbsolutePath();
        var named = Files.isDirectory(users) && users.getParent() != null ? users : Path.of("/home/agent");
        var home = mounts.trace(named).orElse(named);
        mounts.bind(home, new ForeignFolder(place.own()).folder(Path.of("home")), Mounts.Access.OWN);
        environment.put("HOME", named.toString());
        // Java asks this file for the home folder, and a user from a directory service is not in the host's.
        var user = new UnixSystem();
        replace(
                "passwd",
                "%s:x:%s:%s::%s:/bin/sh\n%s"
                        .formatted(
                                requireNonNullElse(user.getUsername(), "agent"),
                                Disk.unchecked(() -> Files.getAttribute(place.own(), "unix:uid")),
                                Disk.unchecked(() -> Files.getAttribute(place.own(), "unix:gid")),
                                named,
                                Disk.read(Path.of("/etc/passwd")).orElse("")));
        return home;
    }

    private Path work() {
        mounts.trace(place.directory());
        var directory = Disk.unchecked(place.directory()::toRealPath);
        mounts.bind(directory, directory, Mounts.Access.WRITE);
        loan = place.worktree().map(Worktree::lend);
        loan.ifPresent(git -> {
            mounts.bind(git.cloneDir(), git.privateDir(), Mounts.Access.OWN);
            mounts.bind(git.adminDir(), git.adminDir(), Mounts.Access.WRITE);
            git.toRead().forEach((inside, source) -> mounts.bind(inside, source, Mounts.Access.READ));
        });
        return directory;
    }

    private void reading(Map<String, String> environment, Path home) {
        new Toolchains(mounts, home, runFolder).show(environment, job.argv().get(0));
        new Installs(home, new ForeignFolder(place.own().resolve("home"))).redirect(environment);
        listed(Setting.SANDBOX_READ).forEach(mounts::show);
        place.neighbours().forEach(mounts::show);
        mounts.showOurs(Workplace.imagesIn(place.own()));
        // Our own git obeys it, so both must agree on what is untracked.
        mounts.show(home.resolve(".config/git/ignore"));
        // Such as GOOGLE_APPLICATION_CREDENTIALS, which is of no use without its file.
        place.settings().get(Setting.PASS_ENV).stream()
                .map(name -> environment.getOrDefault(name, ""))
                .filter(value -> value.startsWith("/") && new File(value).isFile())
                .forEach(value -> mounts.show(Path.of(value)));
    }

    private void caches(Path home, Map<String, String> environment) {
        // Unless told, pnpm puts its store in the worktree when that is on another mount. Version 11 reads the
        // variable.
        var pnpmStore = home.resolve(PNPM_STORE).toString();
        environment.put("pnpm_config_store_dir", pnpmStore);
        var own = new ForeignFolder(place.own());
        var pnpmSettings = Path.of("home/.config/pnpm/rc");
        if (Files.notExists(own.root().resolve(pnpmSettings))) {
            own.write(pnpmSettings, "store-dir=" + pnpmStore + "\n");
        }
        for (var name : CACHES) {
            var inside = home.resolve(name);
            // Parallel issues write to a cache, so nothing can safely be mounted inside one.
            if (mounts.isFree(inside)
                    || (Files.isDirectory(inside, LinkOption.NOFOLLOW_LINKS) && mounts.isOnlyShown(inside))) {
                var folder =
                        place.caches().resolve(name.replaceFirst("^\\.", "").replace('/', '-'));
                mounts.bind(inside, Disk.unchecked(() -> Files.createDirectories(folder)), Mounts.Access.WRITE);
            }
        }
    }

    private void network(Map<String, String> environment) {
        var inner = new InnerNetwork(hosts);
        inner.point(environment);
        replace("hosts", inner.hosts());
        write("ports", inner.ports());
        var classFile = Bridge.class.getName().replace('.', '/') + ".class";
        Disk.unchecked(() -> {
            try (var in = requireNonNull(Bridge.class.getResourceAsStream("/" + classFile))) {
                Files.copy(in, new ForeignFolder(runFolder).vacant(Path.of(classFile)));
            }
            return Files.createSymbolicLink(
                    runFolder.resolve("bridge"), Path.of(System.getProperty("java.home"), "bin/java"));
        });
        mounts.bind(INSIDE, runFolder, Mounts.Access.READ);
        proxy = Optional.of(new Proxy(
                runFolder.resolve("proxy.sock"),
                place.name(),
                AddressRules.of(place.settings().get(Setting.SANDBOX_NETWORK), hosts),
                Network.of(configuration.host().environment())));
    }

    /** What must stay out of sight although it lies in a folder that is shown. A clone's config may hold a token. */
    private Stream<Path> alsoHidden() {
        return Stream.concat(
                Stream.of(configuration.worktreesDir(), configuration.host().logDir()),
                place.neighbours().stream()
                        .flatMap(root -> Stream.of(".git/config", ".git/orchestrator", ".git/worktrees")
                                .map(root::resolve)));
    }

    private List<Path> listed(Setting<List<String>> setting) {
        return place.settings().get(setting).stream()
                .map(configuration.host()::path)
                .toList();
    }

    private void replace(String nameInEtc, String text) {
        mounts.trace(Path.of("/etc", nameInEtc))
                .filter(Files::exists)
                .ifPresent(real -> mounts.bind(real, write(nameInEtc, text), Mounts.Access.READ));
    }

    private Path write(String name, String text) {
        Disk.write(runFolder.resolve(name), text);
        return runFolder.resolve(name);
    }
}
