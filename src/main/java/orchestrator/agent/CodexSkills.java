package orchestrator.agent;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import orchestrator.config.Backend;
import orchestrator.config.Host;
import orchestrator.event.RepoSkillCatalog;
import orchestrator.event.Transcript;
import orchestrator.text.Disk;

/** Codex has no tool for skills: it reads their files, so loads are inferred from its shell commands. */
final class CodexSkills {
    private static final Pattern SKILL =
            Pattern.compile("(?<![\\w-])skills/(?:\\.system/)?([\\w.-]{1,200})/SKILL\\.md");
    private static final Pattern SHELL = Pattern.compile("(.*/)?(ba|z|da)?sh");
    private static final Pattern READER = Pattern.compile("(.*/)?(cat|sed|head|tail|less|more|bat|nl)");
    private static final Pattern IN_PLACE = Pattern.compile("-[a-zA-Z]*i.*|--in-place.*");
    private static final Pattern ASSIGNMENT = Pattern.compile("(?s)\\w+=.*");

    /** Stands for an unquoted >, which no word of a command can hold. */
    private static final String REDIRECT = "\0";

    private final Map<String, Integer> loads = new LinkedHashMap<>();
    private final Map<String, Integer> mentions = new LinkedHashMap<>();

    void read(String script, UnaryOperator<String> safeName) {
        if (!script.contains("SKILL.md")) {
            return;
        }
        for (var command : commands(script)) {
            var words =
                    command.stream().dropWhile(ASSIGNMENT.asMatchPredicate()).toList();
            if (words.size() > 2
                    && SHELL.matcher(words.get(0)).matches()
                    && words.get(1).matches("-l?c")) {
                read(words.get(2), safeName);
                continue;
            }
            boolean reads = !words.isEmpty()
                    && READER.matcher(words.get(0)).matches()
                    && !(words.get(0).endsWith("sed") && words.stream().anyMatch(IN_PLACE.asMatchPredicate()));
            var before = "";
            for (var word : command) {
                var counts = reads && !before.equals(REDIRECT) ? loads : mentions;
                SKILL.matcher(word)
                        .results()
                        .forEach(path -> counts.merge(safeName.apply(path.group(1)), 1, Integer::sum));
                before = word;
            }
        }
    }

    Transcript.Skills found(Path worktree, Host host) {
        var own = Descriptor.of(Backend.CODEX).files().folder(host).resolve("skills");
        var levels = new LinkedHashMap<String, String>();
        RepoSkillCatalog.ROOTS.forEach(root -> offer(worktree.resolve(root), "project", levels));
        offer(own, "user", levels);
        offer(own.resolve(".system"), "harness", levels);
        return new Transcript.Skills(loads, false, mentions, List.copyOf(levels.keySet()), levels);
    }

    private static void offer(Path root, String level, Map<String, String> levels) {
        if (Files.isReadable(root)) {
            Disk.list(root).stream()
                    .filter(folder -> Files.isRegularFile(folder.resolve("SKILL.md")))
                    .forEach(folder -> levels.putIfAbsent(String.valueOf(folder.getFileName()), level));
        }
    }

    /** The words of each simple command. Unlike a setting, a script with a stray quote is read as far as it goes. */
    private static List<List<String>> commands(String script) {
        var commands = new ArrayList<List<String>>();
        var words = new ArrayList<String>();
        var word = new StringBuilder();
        char quote = 0;
        for (int i = 0; i <= script.length(); i++) {
            boolean end = i == script.length();
            char c = end ? '\n' : script.charAt(i);
            if (c == '\\' && quote != '\'' && i + 1 < script.length()) {
                word.append(script.charAt(++i));
            } else if (!end && (quote == 0 ? c == '\'' || c == '"' : c == quote)) {
                quote = quote == 0 ? c : 0;
            } else if (!end && (quote != 0 || " \t\n;|&()<>".indexOf(c) < 0)) {
                word.append(c);
            } else {
                if (!word.isEmpty()) {
                    words.add(word.toString());
                    word.setLength(0);
                }
                if (c == '>') {
                    words.add(REDIRECT);
                } else if ("\n;|&()".indexOf(c) >= 0) {
                    commands.add(List.copyOf(words));
                    words.clear();
                }
            }
        }
        return commands;
    }
}
