package orchestrator.run;

import static java.util.stream.Collectors.joining;

import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import orchestrator.config.Setting;
import orchestrator.conversation.Conversation;
import orchestrator.conversation.IssueText;
import orchestrator.engine.View;
import orchestrator.git.PullTemplate;
import orchestrator.text.Disk;
import orchestrator.text.Text;

/** Fills in the prompt files under src/main/resources/prompts. Values stay text: nothing in them is expanded. */
public record Prompts(View view) {
    private static final Pattern PLACEHOLDER = Pattern.compile("\\{\\{(>?) ?([\\w/-]+)}}");

    public String render(String name) {
        return render(name, Map.of());
    }

    /** A file names a value as {{value}}, and includes another file as {{> file}}. */
    public String render(String name, Map<String, ?> values) {
        // A value that stands alone and is empty leaves no gap.
        var paragraphs = Arrays.stream(
                        Disk.resource("prompts/" + name + ".md").strip().split("\n\n", -1))
                .map(paragraph -> fill(paragraph, values));
        return Text.paragraphs(paragraphs.toArray(String[]::new)).strip();
    }

    private String fill(String template, Map<String, ?> values) {
        return PLACEHOLDER
                .matcher(template)
                .replaceAll(found -> Matcher.quoteReplacement(
                        found.group(1).isEmpty() ? value(found.group(2), values) : render(found.group(2), values)));
    }

    /** The issue and its conversation, as prompts show them. */
    String issue() {
        return render("parts/issue");
    }

    private String value(String name, Map<String, ?> values) {
        if (values.containsKey(name)) {
            return String.valueOf(values.get(name));
        }
        var target = view.target();
        return switch (name) {
            case "repository" -> target.slug();
            case "number" -> Integer.toString(view.number());
            case "title" -> new IssueText(view).titleForPrompt();
            case "body" -> new IssueText(view).bodyForPrompt();
            case "conversation" ->
                Optional.of(new Conversation(view).history())
                        .filter(text -> !text.isEmpty())
                        .orElse("(no prior comments)");
            case "base" -> target.baseRef();
            case "remote_branch" -> target.remote() + "/" + view.git().branch();
            case "report_shape" ->
                PullTemplate.in(view.git().history(), view.git().newestBase())
                        .map(text -> render("parts/template", Map.of("template", Text.codeBlock(text))))
                        .orElse("");
            case "sign_off" -> view.setting(Setting.SIGN_OFF) ? "\n" + render("parts/sign-off") : "";
            case "required_checks" -> requiredChecks();
            case "host_notes" -> Text.paragraphs(otherRepositories(), operatorInstructions());
            default -> throw new IllegalArgumentException("no value for {{" + name + "}}");
        };
    }

    private String otherRepositories() {
        var configuration = view.configuration();
        var others = configuration.othersShownTo(view.target());
        int more = configuration.targets().size() - 1 - others.size();
        if (others.isEmpty()) {
            return "";
        }
        var listed = others.stream()
                .map(other -> "- %s: %s (base branch %s)".formatted(other.slug(), other.root(), other.baseBranch()))
                .collect(joining("\n"));
        return render(
                "parts/other-repositories", Map.of("list", listed + (more > 0 ? "\n- and " + more + " more" : "")));
    }

    private String requiredChecks() {
        var commands = view.setting(Setting.VERIFY_COMMANDS);
        return commands.isEmpty()
                ? ""
                : render("parts/required-checks", Map.of("commands", Text.codeBlock(String.join("\n", commands))));
    }

    private String operatorInstructions() {
        var extra = view.setting(Setting.EXTRA_INSTRUCTIONS);
        return extra.isEmpty() ? "" : render("parts/operator", Map.of("instructions", extra));
    }
}
