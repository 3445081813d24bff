package orchestrator.cli.init;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import orchestrator.config.BadSettings;
import orchestrator.config.DotEnv;
import orchestrator.config.Host;
import orchestrator.config.Setting;
import orchestrator.config.Settings;
import orchestrator.config.Target;
import orchestrator.config.Targets;
import orchestrator.text.Disk;
import orchestrator.text.Text;

/** Adds one repository's settings to the .env files. No value that a person wrote is changed, but REPOS grows. */
public final class SettingsFiles {
    private final String slug;
    private final Map<String, String> process;
    private final Optional<Path> checkout;
    private final Consumer<String> say;

    public SettingsFiles(String slug, Map<String, String> process, Optional<Path> checkout, Consumer<String> say) {
        this.slug = slug;
        this.process = process;
        this.checkout = checkout;
        this.say = say;
    }

    /** As the files are now. Throws BadSettings when a value is bad. */
    Host host() {
        var problems = new ArrayList<String>();
        var host = Host.read(process, checkout, problems, warning -> {});
        BadSettings.throwIfAny(problems);
        return host;
    }

    /** The repository's own, over the host's. */
    Settings settings() {
        var problems = new ArrayList<String>();
        var settings = Targets.settingsOf(host(), name(), problems);
        BadSettings.throwIfAny(problems);
        return settings;
    }

    /** The repository's name, spelt as in REPOS if it is there. */
    String name() {
        return served().map(Target::slug).orElse(slug);
    }

    Optional<Target> served() {
        return targets().stream()
                .filter(target -> target.slug().equalsIgnoreCase(slug))
                .findFirst();
    }

    List<Target> others() {
        return targets().stream()
                .filter(target -> !target.slug().equalsIgnoreCase(slug))
                .toList();
    }

    /** Stops before anything is made when what would be written could not take effect. */
    void checkWritable() {
        var host = host();
        if (host.settings().get(Setting.ORCHESTRATOR_SKIP_DOTENV)) {
            throw new BadSettings(List.of("ORCHESTRATOR_SKIP_DOTENV must be off, since init writes " + host.dotEnv()));
        }
        if (served().isEmpty() && process.containsKey(Setting.REPOS.name())) {
            throw new BadSettings(List.of(
                    "REPOS is set in the environment, where init cannot add to it. Move it to " + host.dotEnv()));
        }
    }

    /** For this repository. The host's file takes it only while no other repository would be changed by that. */
    void set(Setting<?> setting, String value) {
        var settings = settings();
        if (settings.text(setting).equals(value)) {
            return;
        }
        var own = host().folderOf(name()).resolve(".env");
        boolean named =
                settings.written(setting).filter(text -> !text.isEmpty()).isPresent();
        if (settings.source(setting).equals(own.toString()) && named) {
            throw new BadSettings(List.of(
                    "%s is set in %s, and init overwrites nothing. Change it there".formatted(setting.name(), own)));
        }
        boolean hostWide = others().isEmpty()
                && !named
                && !process.containsKey(setting.name())
                && !settings.source(setting).equals(own.toString());
        write(hostWide ? host().dotEnv() : own, setting, value);
    }

    /** For the whole host, unless its file already has a value. */
    void setForHost(Setting<?> setting, String value) {
        var file = host().dotEnv();
        if (DotEnv.valueIn(Disk.read(file).orElse(""), setting).isEmpty()) {
            write(file, setting, value);
        }
    }

    /** Keeps a value that only this shell has, so that a later start has it too. */
    void keep(Setting<?> setting) {
        Optional.ofNullable(process.get(setting.name()))
                .map(Text::trim)
                .filter(value -> !value.isEmpty())
                .ifPresent(value -> setForHost(setting, value));
    }

    void serve(Target target) {
        var written = host().settings().get(Setting.REPOS);
        // REPOS takes the place of REPO, whose repository must stay served.
        var earlier = written.isEmpty()
                ? others().stream().map(other -> entry(other) + "|" + other.remote())
                : Stream.of(written.replaceFirst("\\s*;$", ""));
        write(
                host().dotEnv(),
                Setting.REPOS,
                Stream.concat(earlier, Stream.of(entry(target))).collect(joining("; ")));
    }

    /** A new file that only its owner can read. */
    void saveSecret(Path file, String secret) {
        Disk.unchecked(() -> {
            Files.createDirectories(
                    requireNonNull(file.getParent()),
                    PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
            return Files.writeString(createPrivate(file), secret);
        });
        say.accept("Saved " + file);
    }

    private List<Target> targets() {
        var host = host();
        var problems = new ArrayList<String>();
        var targets = Targets.read(host, problems);
        if (!host.settings().get(Setting.REPOS).isEmpty()) {
            BadSettings.throwIfAny(problems);
        }
        return targets;
    }

    private static String entry(Target target) {
        var fields = List.of(target.slug(), target.root().toString(), target.baseBranch());
        if (fields.stream().anyMatch(field -> field.matches("(?s).*[|;\n].*"))) {
            throw new BadSettings(List.of("REPOS cannot hold a path or a branch with | or ; in it: " + fields));
        }
        return String.join("|", fields);
    }

    /** In place, so that the file keeps its owner, its mode and any link to it. */
    private void write(Path file, Setting<?> setting, String value) {
        var text = DotEnv.with(Disk.read(file).orElse(""), setting, value);
        Disk.unchecked(() -> {
            Files.createDirectories(requireNonNull(file.getParent()));
            return Files.writeString(Files.exists(file) ? file : createPrivate(file), text);
        });
        say.accept("Wrote %s=%s to %s".formatted(setting.name(), value, file));
    }

    private static Path createPrivate(Path file) throws IOException {
        return Files.createFile(
                file, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
    }
}
