package orchestrator.config;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import orchestrator.text.Text;

/** Reads the repositories out of REPOS, each with its own token and settings. */
public final class Targets {
    private static final String SHAPE = "owner/name|/path/to/clone|base-branch[|remote[|parallel-limit]]";

    private final Host host;
    private final List<String> problems;
    private final List<Target> targets = new ArrayList<>();

    private Targets(Host host, List<String> problems) {
        this.host = host;
        this.problems = problems;
    }

    public static List<Target> read(Host host, List<String> problems) {
        var reading = new Targets(host, problems);
        var settings = host.settings();
        var repos = settings.get(Setting.REPOS);
        if (!repos.isEmpty()) {
            reading.entries(repos);
        } else if (host.checkout().isEmpty() || settings.get(Setting.REPO).isEmpty()) {
            problems.add(
                    "REPOS must name a repository, as %s, in the environment or in %s. The command init OWNER/NAME writes it"
                            .formatted(SHAPE, host.dotEnv()));
        } else if (settings.get(Setting.TARGET_REPO_ROOT).isEmpty()) {
            problems.add("TARGET_REPO_ROOT must be the path of REPO's local clone");
        } else {
            reading.entry(
                    "REPO",
                    Stream.of(Setting.REPO, Setting.TARGET_REPO_ROOT, Setting.BASE_BRANCH, Setting.REMOTE_NAME)
                            .map(settings::get)
                            .toList());
        }
        return List.copyOf(reading.targets);
    }

    public static boolean isSlug(String text) {
        return text.matches("[\\w.-]+/[\\w.-]+") && !text.matches("\\.{1,2}/.*|.*/\\.{1,2}");
    }

    private void entries(String repos) {
        var entries = Arrays.stream(repos.split("[;\n]", -1)).map(Text::trim).toList();
        Predicate<String> skipped = entry -> entry.isEmpty() || entry.startsWith("#");
        if (entries.stream().allMatch(skipped)) {
            problems.add("REPOS has no entry; write " + SHAPE);
        }
        for (int i = 0; i < entries.size(); i++) {
            if (!skipped.test(entries.get(i))) {
                entry(
                        "REPOS entry " + (i + 1),
                        Arrays.stream(entries.get(i).split("\\|", -1))
                                .map(Text::trim)
                                .toList());
            }
        }
    }

    private void entry(String name, List<String> fields) {
        var slug = fields.get(0);
        if (fields.size() < 3 || fields.size() > 5 || fields.contains("")) {
            problems.add(name + " must be " + SHAPE + ", with no field empty");
        } else if (!isSlug(slug)) {
            problems.add(name + " must start with owner/name, not '" + slug + "'");
        } else if (fields.size() == 5 && !fields.get(4).matches("0*[1-9]\\d{0,5}")) {
            problems.add(name + " must have a parallel limit of 1 or more, not '" + fields.get(4) + "'");
        } else if (targets.stream().anyMatch(target -> target.slug().equalsIgnoreCase(slug))) {
            problems.add(name + " names " + slug + " a second time");
        } else {

            targets.add(new Target(
                    slug,
                    host.path(fields.get(1)),
                    fields.get(2),
                    fields.size() > 3 ? fields.get(3) : "origin",
                    fields.size() > 4
                            ? Integer.parseInt(fields.get(4))
                            : host.settings()
                                    .valid(Setting.MAX_PARALLEL_ISSUES_PER_REPO)
                                    .orElse(1),
                    settingsOf(host, slug, problems),
                    StoredToken.of(host, slug)));
        }
    }

    /** The host's settings under the repository's own. */
    public static Settings settingsOf(Host host, String slug, List<String> problems) {
        var file = host.folderOf(slug).resolve(".env");
        var values = DotEnv.read(file, problems);
        var settings = host.settings().under(new Settings.Layer(file.toString(), values));
        problems.addAll(settings.garbled());
        for (var name : values.keySet()) {
            var setting = Setting.named(name).filter(Setting::perRepository);
            if (setting.isPresent()) {
                settings.problem(setting.get()).ifPresent(problems::add);
            } else {
                problems.add("%s cannot be set in %s; a repository may set %s"
                        .formatted(
                                DotEnv.shown(name),
                                file,
                                Setting.all().stream()
                                        .filter(Setting::perRepository)
                                        .map(Setting::name)
                                        .collect(joining(", "))));
            }
        }
        return settings;
    }
}
