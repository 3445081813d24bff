package orchestrator.reply;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import orchestrator.text.Json;
import orchestrator.text.Text;

/** The JSON block that ends a decomposer's or an adjudicator's reply. It is checked whole before anything is made. */
public record Manifest(JsonNode json) {
    private static final int MAX_CHILDREN = 10;

    /** The message says which check failed. */
    public static final class Invalid extends RuntimeException {
        public Invalid(String why) {
            super(why, null, false, false);
        }

        public String why() {
            return String.valueOf(getMessage());
        }
    }

    /** Empty when the reply has no block of that name. */
    public static Optional<Manifest> in(String reply, String fence) {
        // A block that is never closed matches too, and is dropped, so that the reply is read only once.
        var blocks = Pattern.compile("```" + fence + "[ \\t\\r]*+\\n(.*?)(\\n```|\\z)", Pattern.DOTALL)
                .matcher(reply)
                .results()
                .filter(block -> !block.group(2).isEmpty())
                .toList();
        if (blocks.isEmpty()) {
            return Optional.empty();
        }
        require(blocks.size() == 1, "expected exactly one " + fence + " block, found " + blocks.size());
        require(
                Markup.onlyCloses(reply.substring(blocks.get(0).end())),
                fence + " must be the final block; found content after the closing fence");
        try {
            var json = Json.MAPPER.readTree(blocks.get(0).group(1));
            require(!json.isMissingNode(), "invalid JSON: the block is empty");
            require(json.isObject(), "manifest is not a JSON object");
            return Optional.of(new Manifest(json));
        } catch (JsonProcessingException e) {
            throw new Invalid("invalid JSON: " + e.getOriginalMessage());
        }
    }

    public static void require(boolean holds, String otherwise) {
        if (!holds) {
            throw new Invalid(otherwise);
        }
    }

    public String decision() {
        return Json.text(json, "decision");
    }

    /** An optional member; empty when it is absent or of another type. */
    public String text(String member) {
        return Text.trim(Json.text(json, member));
    }

    public List<String> affectedFiles() {
        return Json.items(json.path("affected_files"))
                .filter(JsonNode::isTextual)
                .map(file -> Text.trim(file.textValue()))
                .filter(file -> !file.isEmpty())
                .toList();
    }

    public boolean umbrella() {
        return json.path("umbrella").booleanValue();
    }

    /** The same manifest, where each child that only names an existing issue has that issue's title and body. */
    public Manifest withChildrenFrom(IntFunction<Optional<Slice>> existing) {
        var filled = json.<JsonNode>deepCopy();
        for (var child : filled.path("children")) {
            if (child instanceof ObjectNode named && named.hasNonNull("issue")) {
                var number = named.get("issue").asText().replaceFirst("^#", "");
                var slice = Optional.of(number)
                        .filter(digits -> digits.matches("\\d{1,9}"))
                        .flatMap(digits -> existing.apply(Integer.parseInt(digits)))
                        .orElseThrow(() -> new Invalid("#" + Text.head(number, 20) + " is not a child that can stay"));
                require(
                        Json.items(filled.path("children"))
                                        .filter(other -> other.path("issue").equals(named.get("issue")))
                                        .count()
                                == 1,
                        "#" + number + " is listed twice");
                named.put("title", slice.title()).put("body", slice.body());
            }
        }
        return new Manifest(filled);
    }

    /** The children of a split, in order. */
    public List<Slice> slices() {
        var children = json.path("children");
        require(children.isArray() && !children.isEmpty(), "split decision requires non-empty children list");
        require(
                children.size() <= MAX_CHILDREN,
                "too many children (%d > %d)".formatted(children.size(), MAX_CHILDREN));
        require(!json.hasNonNull("umbrella") || json.get("umbrella").isBoolean(), "umbrella must be a boolean");
        var slices = IntStream.range(0, children.size())
                .mapToObj(index -> slice(children, index))
                .toList();
        var free = new HashSet<Integer>();
        for (int round = 0; round < slices.size(); round++) {
            IntStream.range(0, slices.size())
                    .filter(index -> free.containsAll(slices.get(index).dependsOn()))
                    .forEach(free::add);
        }
        require(free.size() == slices.size(), "dependency graph has a cycle");
        return slices;
    }

    private static Slice slice(JsonNode children, int index) {
        var child = children.get(index);
        require(child.isObject(), "child " + index + " is not an object");
        require(
                !Json.text(child, "title").isBlank()
                        && !Json.text(child, "body").isEmpty(),
                "child " + index + " missing title or body");
        require(
                !child.hasNonNull("depends_on") || child.get("depends_on").isArray(),
                "child " + index + " depends_on must be a list");
        for (var needed : child.path("depends_on")) {
            require(
                    needed.isInt()
                            && needed.intValue() >= 0
                            && needed.intValue() < children.size()
                            && needed.intValue() != index,
                    "child " + index + " has invalid dependency " + needed);
        }
        var estimate = child.path("estimated_added_lines");
        return new Slice(
                Json.text(child, "title"),
                Json.text(child, "body"),
                Json.items(child.path("depends_on")).map(JsonNode::intValue).toList(),
                estimate.isInt() ? estimate.intValue() : null);
    }
}
