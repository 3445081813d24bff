package orchestrator.state;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import orchestrator.text.Text;

/** The workflow labels, in the order in which they are created. An issue wears one, and it names the stage. */
public enum Label {
    DECOMPOSING(true, "fbca04", "Orchestrator is breaking this issue into sub-issues"),
    READY(true, "0e8a16", "Decomposed and ready for implementation"),
    BLOCKED(true, "b60205", "Blocked on another issue"),
    UMBRELLA(true, "ededed", "Parent of child issues with no implementation of its own"),
    IMPLEMENTING(true, "1d76db", "A coding agent is working on this"),
    VALIDATING(true, "8a2be2", "Reviewer agent is checking the diff; verify gate runs on approval"),
    DOCUMENTING(true, "c2e0c6", "Documentation pass after reviewer approval (final-docs hop), before in_review"),
    IN_REVIEW(false, "d93f0b", "PR is open, awaiting human review"),
    FIXING(true, "fef2c0", "Dev fix-loop addressing reviewer changes or in_review PR feedback before re-validation"),
    RESOLVING_CONFLICT(
            true, "e99695", "Resolving an actual rebase conflict (clean rebases route straight to validating)"),
    QUESTION(false, "d876e3", "Awaiting a clarifying answer from a human before the orchestrator can advance"),
    DISCUSSION(
            false,
            "0ea5e9",
            "Decomposer-led architecture discussion; the agent proposes, humans decide, nothing is implemented"),
    DONE(false, "cccccc", "Merged to main"),
    REJECTED(false, "5c0000", "Issue rejected / closed without merge");

    private final boolean prefixed;
    private final String colour;
    private final String description;

    Label(boolean prefixed, String colour, String description) {
        this.prefixed = prefixed;
        this.colour = colour;
        this.description = description;
    }

    /** The stage that an issue with these labels is in. A wire name outranks a legacy spelling. */
    public static Optional<Label> of(List<String> names) {
        return first(names, Label::wireName).or(() -> first(names, Label::stage));
    }

    /** The labels that come off when an issue with these labels changes stage. */
    public static List<String> leaving(List<String> names) {
        boolean anyWireName = first(names, Label::wireName).isPresent();
        return names.stream()
                .filter(name -> of(List.of(name))
                        .filter(label -> !anyWireName || names.contains(label.wireName()))
                        .isPresent())
                .toList();
    }

    @JsonValue
    public String wireName() {
        return prefixed ? "workflow:" + stage() : stage();
    }

    /** The name without its prefix, which is also how older repositories spell the label. */
    public String stage() {
        return Text.lower(name());
    }

    public LabelLook look() {
        return new LabelLook(wireName(), stage(), colour, description);
    }

    public boolean ended() {
        return this == DONE || this == REJECTED;
    }

    /** Whether the stage works on an open pull request. */
    public boolean published() {
        return EnumSet.range(VALIDATING, RESOLVING_CONFLICT).contains(this);
    }

    /** Whether the stage builds the change, before or after its pull request exists. */
    public boolean building() {
        return this == IMPLEMENTING || published();
    }

    /** Whether the stage comes before any implementation, so that a closed issue gets only cleaned up. */
    public boolean planning() {
        return EnumSet.range(DECOMPOSING, UMBRELLA).contains(this);
    }

    private static Optional<Label> first(List<String> names, Function<Label, String> spelling) {
        return names.stream()
                .flatMap(name -> Arrays.stream(values())
                        .filter(label -> spelling.apply(label).equals(name)))
                .findFirst();
    }
}
