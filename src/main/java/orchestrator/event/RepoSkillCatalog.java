package orchestrator.event;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The skills on a repository's base branch. */
public record RepoSkillCatalog(
        String baseBranch,
        String remoteName,
        List<String> skillsAvailable,
        @Nullable Map<String, List<String>> skillPaths,
        @Nullable Map<String, String> skillLevels)
        implements Event {
    /** The folders of a repository that hold skills. */
    public static final List<String> ROOTS = List.of(".agents/skills", ".claude/skills");

    private static final Pattern SKILL = Pattern.compile("\\.(?:agents|claude)/skills/([^/]+)/SKILL\\.md");

    /** The catalog of a tree that has these files. */
    public static RepoSkillCatalog of(String baseBranch, String remoteName, Stream<String> files) {
        var paths = new TreeMap<String, List<String>>();
        files.sorted()
                .map(SKILL::matcher)
                .filter(Matcher::matches)
                .forEach(path -> paths.computeIfAbsent(path.group(1), name -> new ArrayList<>())
                        .add(path.group()));
        var levels = paths.keySet().stream().collect(Collectors.toMap(name -> name, name -> "project"));
        return new RepoSkillCatalog(
                baseBranch,
                remoteName,
                List.copyOf(paths.keySet()),
                paths.isEmpty() ? null : paths,
                paths.isEmpty() ? null : levels);
    }
}
