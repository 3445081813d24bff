package orchestrator.publish;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import orchestrator.config.Setting;
import orchestrator.engine.View;
import orchestrator.text.Text;

/** The subject lines of the commits and pull requests that we publish. */
public record Subjects(View view) {
    private static final Pattern PREFIXED = Pattern.compile("([A-Za-z][\\w-]*)(\\([^)]*\\))?!?: \\S.*");
    private static final Set<String> CONVENTIONAL =
            Set.of("feat", "fix", "chore", "docs", "refactor", "test", "perf", "build", "ci", "style", "revert");
    private static final int RECENT_COMMITS = 30;

    /** The first commit's subject if it has a prefix; otherwise the issue's title, under the prefix that the base uses. */
    public String ofBranch(String head) {
        var base = view.git().base();
        var commits = view.git().history().between(base, head);
        var first = commits.isEmpty() ? "" : commits.get(commits.size() - 1).subject();
        var title = Text.trim(view.issue().title());
        if (PREFIXED.matcher(first).matches()) {
            return view.configuration().secrets().redact(first);
        }
        return PREFIXED.matcher(title).matches() ? title : prefix(base) + ": " + title;
    }

    public String title(String subject) {
        return Text.head(without(subject, view.number()), 250);
    }

    /** Ends the subject in exactly one reference to the pull request, and none to the issue, if the settings want that. */
    public String referenced(String subject) {
        int pull = view.pull().number();
        return view.setting(Setting.PR_REF_IN_SUBJECT)
                ? without(subject, view.number(), pull) + " (#" + pull + ")"
                : subject;
    }

    /** Drops these numbers from the references at the end of a subject. */
    private static String without(String subject, int... numbers) {
        var rest = subject.stripTrailing();
        var kept = "";
        var reference = Pattern.compile("[ \\t]?\\(#(\\d{1,9})\\)$");
        for (var last = reference.matcher(rest); last.find(); last = reference.matcher(rest)) {
            int named = Integer.parseInt(last.group(1));
            kept = Arrays.stream(numbers).anyMatch(number -> number == named) ? kept : last.group() + kept;
            rest = rest.substring(0, last.start()).stripTrailing();
        }
        return rest + kept;
    }

    private String prefix(String base) {
        var counts = view.git().history().latest(base, RECENT_COMMITS).stream()
                .map(commit -> PREFIXED.matcher(commit.subject()))
                .filter(Matcher::matches)
                .collect(Collectors.groupingBy(match -> match.group(1), LinkedHashMap::new, Collectors.counting()));
        boolean bug = view.issue().labels().stream().anyMatch(label -> label.matches("(?i)bug|fix"));
        return counts.entrySet().stream()
                .max(Map.Entry.comparingByValue())
                .map(Map.Entry::getKey)
                .filter(dominant -> !CONVENTIONAL.contains(dominant))
                .orElse(bug ? "fix" : "feat");
    }
}
