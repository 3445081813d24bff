package orchestrator.publish;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import orchestrator.config.Setting;
import orchestrator.conversation.IssueText;
import orchestrator.engine.View;
import orchestrator.git.History;
import orchestrator.text.Text;

/** The subject lines of the commits and pull requests that we publish. */
public record Subjects(View view) {
    private static final Pattern PREFIXED = Pattern.compile("([A-Za-z][\\w-]*)(\\([^)]*\\))?!?: \\S.*");
    private static final Set<String> CONVENTIONAL =
            Set.of("feat", "fix", "chore", "docs", "refactor", "test", "perf", "build", "ci", "style", "revert");
    private static final Pattern PROVISIONAL = Pattern.compile("(?i)|(fixup|squash|amend)!.*|\\[?wip\\b.*");
    private static final int RECENT_COMMITS = 30;

    /** The developer's first subject that says something; otherwise the issue's title, with a prefix if the base's have one. */
    public String ofBranch(String head) {
        var base = new ForkPoint(view).upstream(head);
        var title = Text.trim(new IssueText(view).title());
        var subject = view.git().history().between(base, head).stream()
                .filter(commit -> commit.parents().size() < 2
                        && !WorkState.of(view).inherited().equals(Optional.of(commit.id())))
                .map(History.Commit::subject)
                .filter(written -> !PROVISIONAL.matcher(written).matches())
                .reduce((newer, older) -> older)
                .orElseGet(() -> PREFIXED.matcher(title).matches() ? title : prefix(base) + title);
        return ClosingWords.of(view).disarmed(view.configuration().secrets().redact(subject));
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

    String unreferenced(String subject) {
        return without(subject, view.number(), view.pull().number());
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

    /** Empty unless most of the base's recent subjects have one. */
    private String prefix(String base) {
        var recent = view.git().history().latest(base, RECENT_COMMITS).stream()
                .filter(commit -> commit.parents().size() < 2)
                .toList();
        var counts = recent.stream()
                .map(commit -> PREFIXED.matcher(commit.subject()))
                .filter(Matcher::matches)
                .collect(Collectors.groupingBy(match -> match.group(1), LinkedHashMap::new, Collectors.counting()));
        boolean bug = view.issue().labels().stream().anyMatch(label -> label.matches("(?i)bug|fix"));
        if (2 * counts.values().stream().mapToLong(Long::longValue).sum() <= recent.size()) {
            return "";
        }
        return counts.entrySet().stream()
                        .max(Map.Entry.comparingByValue())
                        .map(Map.Entry::getKey)
                        .filter(dominant -> !CONVENTIONAL.contains(dominant))
                        .orElse(bug ? "fix" : "feat")
                + ": ";
    }
}
