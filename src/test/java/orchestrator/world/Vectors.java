package orchestrator.world;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import orchestrator.text.Disk;
import orchestrator.text.Json;
import org.junit.jupiter.api.DynamicTest;

/** The test vectors of the stored formats. */
public final class Vectors {
    private static final JsonNode ALL = Json.parse(Disk.resource("vectors.json"));

    private Vectors() {}

    /** One test for each vector of the group, given its input and what is expected. */
    public static Stream<DynamicTest> each(String group, BiConsumer<JsonNode, JsonNode> check) {
        return Json.items(ALL.required(group))
                .map(vector -> DynamicTest.dynamicTest(
                        group + ": " + vector.path("name").asText(),
                        () -> check.accept(vector.get("input"), vector.get("expected"))));
    }
}
