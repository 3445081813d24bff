package orchestrator.state;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import orchestrator.text.Text;

/** A label as it is created on GitHub, with the spelling that older repositories have for it. */
public record LabelLook(String name, String legacyName, String colour, String description) {
    public static final LabelLook BACKLOG = new LabelLook(
            "backlog", "backlog", "c5def5", "Skip orchestrator processing entirely until the label is removed");
    public static final LabelLook PAUSED = new LabelLook(
            "paused",
            "paused",
            "d4c5f9",
            "Pause an in-flight issue: skip orchestrator processing entirely until the label is removed");
    public static final LabelLook COMMUNITY = new LabelLook(
            "workflow:community_contribution",
            "community_contribution",
            "7057ff",
            "PR opened by an author outside ALLOWED_ISSUE_AUTHORS; human review requested");

    public static List<LabelLook> all() {
        return Stream.concat(Arrays.stream(Label.values()).map(Label::look), Stream.of(BACKLOG, PAUSED, COMMUNITY))
                .toList();
    }

    /** Whether a person has told the daemon to leave the issue alone. */
    public static boolean paused(List<String> labels) {
        return BACKLOG.among(labels) || PAUSED.among(labels);
    }

    public static boolean urgent(List<String> labels) {
        return labels.stream().anyMatch("urgent"::equalsIgnoreCase);
    }

    /** The name in a label such as `agent:strong`, in lower case. */
    public static Optional<String> profile(String label) {
        return Optional.of(Text.lower(label))
                .filter(name -> name.startsWith("agent:"))
                .map(name -> Text.trim(name.substring(name.indexOf(':') + 1)));
    }

    public boolean among(List<String> labels) {
        return labels.stream().anyMatch(label -> label.equalsIgnoreCase(name) || label.equalsIgnoreCase(legacyName));
    }
}
