package orchestrator.sandbox;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import orchestrator.text.CanonicalJson;
import orchestrator.text.Disk;
import orchestrator.text.ForeignFolder;

/**
 * The user's toolchains are read-only in a sandbox. So what `pip install`, `npm install -g` and their like would put
 * there goes to a folder in the home.
 *
 * @param home the user's home folder, by its real path
 * @param ownHome the folder that takes its place inside
 */
record Installs(Path home, ForeignFolder ownHome) {
    private static final Path FOLDER = Path.of(".installed");

    /** Variables that name a folder with a bin in it, and those that name the bin itself. */
    private static final List<String> ROOTS =
            List.of("PYTHONUSERBASE", "npm_config_prefix", "CARGO_INSTALL_ROOT", "GEM_HOME");

    private static final List<String> BINS = List.of("GOBIN", "PIPX_BIN_DIR", "UV_TOOL_BIN_DIR");

    void redirect(Map<String, String> environment) {
        keepPythonPackages(Path.of(environment.getOrDefault(
                "PYTHONUSERBASE", home.resolve(".local").toString())));
        // An empty entry stands for Ruby's own folders.
        Optional.ofNullable(environment.get("GEM_HOME"))
                .ifPresent(gems -> environment.put("GEM_PATH", gems + ":" + environment.getOrDefault("GEM_PATH", "")));
        environment.remove("NPM_CONFIG_PREFIX");
        // Some npm commands fail where there is no such folder.
        ownHome.folder(FOLDER.resolve("lib"));
        var root = home.resolve(FOLDER);
        var bin = root.resolve("bin").toString();
        ROOTS.forEach(name -> environment.put(name, root.toString()));
        BINS.forEach(name -> environment.put(name, bin));
        // Last, so that no run can put a program of its own in place of the reviewer's CLI.
        environment.computeIfPresent("PATH", (name, path) -> path + ":" + bin);
    }

    /** Python has one folder for a user's packages, so the new one refers to the old. */
    private void keepPythonPackages(Path usersBase) {
        for (var version : Disk.list(usersBase.resolve("lib"))) {
            var packages = version.resolve("site-packages");
            if (Files.isDirectory(packages)) {
                ownHome.write(
                        FOLDER.resolve(usersBase.relativize(packages)).resolve("user.pth"),
                        "import site; site.addsitedir(%s)\n".formatted(CanonicalJson.quoted(packages.toString())));
            }
        }
    }
}
