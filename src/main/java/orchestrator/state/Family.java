package orchestrator.state;

import com.fasterxml.jackson.core.type.TypeReference;
import java.util.List;
import java.util.Map;

/** The pinned keys that tie a split issue to its children. */
public final class Family {
    public static final Key<Integer> PARENT = Key.of("parent_number", Integer.class);
    public static final Key<List<Integer>> CHILDREN = Key.list("children", Integer.class);

    /** For a child's index, the indexes of the children that must be done first. */
    public static final Key<Map<Integer, List<Integer>>> DEPENDENCIES = Key.of("dep_graph", new TypeReference<>() {});

    public static final Key<Integer> EXPECTED_CHILDREN = Key.of("expected_children_count", Integer.class);
    public static final Key<Boolean> UMBRELLA = Key.of("umbrella", Boolean.class);
    public static final Key<String> SPLIT_ATTEMPT = Key.of("split_attempt", String.class);

    private Family() {}
}
