package orchestrator.state;

import java.util.Arrays;
import java.util.Objects;
import java.util.regex.Pattern;

/** Checks on the members of pinned records. One that fails makes its record damaged. */
public final class Shapes {
    private static final Pattern COMMIT = Pattern.compile("[0-9a-f]{40}|[0-9a-f]{64}");

    private Shapes() {}

    public static boolean isCommit(String text) {
        return COMMIT.matcher(text).matches();
    }

    public static void commits(String... ids) {
        require(Arrays.stream(ids).allMatch(Shapes::isCommit));
    }

    public static void present(Object... members) {
        require(Arrays.stream(members).allMatch(Objects::nonNull));
    }

    public static void require(boolean holds) {
        if (!holds) {
            throw new IllegalArgumentException("damaged record");
        }
    }
}
