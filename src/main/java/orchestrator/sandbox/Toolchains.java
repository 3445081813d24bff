package orchestrator.sandbox;

import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import orchestrator.text.Disk;

/** Shows the system's folders and the programs on PATH, with as little around them as they need to run. */
final class Toolchains {
    private static final List<Path> SYSTEM = Stream.of(
                    "/usr",
                    "/bin",
                    "/sbin",
                    "/lib",
                    "/lib32",
                    "/lib64",
                    "/libx32",
                    "/etc",
                    "/opt",
                    "/sys",
                    "/nix/store")
            .map(Path::of)
            .toList();

    /** Variables that name a toolchain, or certificates that it must trust. */
    private static final Pattern NAMES_ONE = Pattern.compile(
            "(JAVA|RUSTUP|M2|MAVEN|GRADLE|VOLTA|ANDROID)_HOME|PYTHONUSERBASE|(PYENV|RBENV|DOTNET|ANDROID_SDK)_ROOT|GOROOT|(NVM|SDKMAN|ASDF)_DIR"
                    + "|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|(REQUESTS|CURL|AWS)_CA_BUNDLE|GIT_SSL_CA(INFO|PATH)|PIP_CERT");

    /** Under the home folder: what programs in a folder on PATH look for elsewhere. */
    private static final Map<String, List<String>> COMPANIONS = Map.of(
            ".cargo/bin", List.of(".rustup"),
            ".local/bin", List.of(".local/lib"),
            ".volta/bin", List.of(".volta"),
            ".asdf/shims", List.of(".tool-versions"),
            ".local/share/mise/shims", List.of(".config/mise", ".tool-versions"));

    private final Mounts mounts;
    private final Path home;
    private final Path runFolder;
    private final Set<Path> seen = new HashSet<>();

    /** The home folder is the user's, by its real path. What is put in the run's folder goes when the run ends. */
    Toolchains(Mounts mounts, Path home, Path runFolder) {
        this.runFolder = runFolder;
        this.mounts = mounts;
        this.home = home;
    }

    void show(Map<String, String> environment, String program) {
        SYSTEM.forEach(mounts::show);
        narrow(Path.of(System.getProperty("java.home")));
        environment.forEach((name, value) -> {
            if (NAMES_ONE.matcher(name).matches()) {
                paths(value).forEach(this::narrow);
            } else if (name.matches("GEM_(HOME|PATH)")) {
                // Not the whole folder, which may hold the user's key for publishing gems.
                paths(value)
                        .flatMap(gems -> Stream.of("gems", "specifications", "extensions")
                                .map(gems::resolve))
                        .forEach(this::narrow);
            }
        });
        paths(environment.getOrDefault("PATH", "")).forEach(this::programs);
        if (program.startsWith("/")) {
            program(Path.of(program));
        }
    }

    private static Stream<Path> paths(String list) {
        return Arrays.stream(list.split(":"))
                .filter(entry -> entry.startsWith("/"))
                .map(Path::of);
    }

    private void programs(Path folder) {
        narrow(folder).filter(seen::add).filter(Files::isReadable).ifPresent(real -> {
            installation(real);
            if (real.endsWith("shims")) {
                copyShims(real);
            }
            // Links from the distribution's own folders stay within the system's, and there are thousands.
            if (!real.toString().matches("(/usr)?/s?bin")) {
                Disk.list(real).stream().filter(Files::isSymbolicLink).forEach(this::program);
            }
        });
    }

    private void program(Path file) {
        if (Files.isRegularFile(file) && Files.isExecutable(file)) {
            mounts.show(file).map(Path::getParent).ifPresent(folder -> {
                if (folder.endsWith("bin") && hasLibraries(folder.resolve("..").normalize())) {
                    programs(folder);
                } else {
                    packages(folder);
                }
            });
        }
    }

    /** The folder above holds the rest of a toolchain when it has libraries, or when these are a version manager's shims. */
    private void installation(Path folder) {
        var above = folder.resolve("..").normalize();
        if (folder.endsWith("shims") || (folder.endsWith("bin") && hasLibraries(above))) {
            narrow(above);
        }
        packages(folder);
        COMPANIONS.forEach((programs, others) -> {
            if (folder.equals(home.resolve(programs))) {
                others.forEach(other -> narrow(home.resolve(other)));
            }
        });
    }

    /** A version manager writes its shims anew after each install, and fails the install if it can't. */
    private void copyShims(Path shims) {
        var copy = runFolder.resolve("shims-" + seen.size());
        Disk.privateFolder(copy);
        Disk.list(shims).stream()
                .filter(shim -> !shim.toFile().isHidden())
                .forEach(shim -> Disk.unchecked(
                        () -> Files.copy(shim, copy.resolve(shim.getFileName()), LinkOption.NOFOLLOW_LINKS)));
        mounts.bind(shims, copy, Mounts.Access.OWN);
    }

    /** A project's checkout may have bin and lib too, and is no toolchain. */
    private static boolean hasLibraries(Path folder) {
        return Stream.of("lib", "lib64", "libexec").map(folder::resolve).anyMatch(Files::isDirectory)
                && !Files.exists(folder.resolve(".git"));
    }

    /** A Node program finds what it needs anywhere in the outermost node_modules. */
    private void packages(Path folder) {
        Stream.iterate(folder, Objects::nonNull, Path::getParent)
                .filter(above -> above.endsWith("node_modules"))
                .reduce((inner, outer) -> outer)
                .ifPresent(this::narrow);
    }

    /** Shows the path, unless it is a folder where people keep all kinds of things. */
    private Optional<Path> narrow(Path path) {
        if (!Files.exists(path)) {
            return Optional.empty();
        }
        var real = Disk.unchecked(path::toRealPath);
        boolean wide = Stream.of(
                        home.resolve(".local/share"),
                        home.resolve(".config"),
                        Path.of("/tmp"),
                        Path.of("/run"),
                        Path.of("/var/tmp"))
                .anyMatch(mixed -> mixed.startsWith(real));
        return wide ? Optional.empty() : mounts.show(path);
    }
}
