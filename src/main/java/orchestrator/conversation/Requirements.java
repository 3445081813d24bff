package orchestrator.conversation;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import orchestrator.github.Comment;
import orchestrator.text.Digest;

/** What people have asked for: the title, the body and their comments, as the hash that the state records. */
public final class Requirements {
    private final String hash;
    private final String legacyHash;

    /** The hashes that differ from the present one only by commands at the end of the thread. */
    private final Set<String> current = new HashSet<>();

    /** The hash that the thread had after each comment. */
    private final Set<String> earlier = new HashSet<>();

    /**
     * Hashes an issue.
     *
     * @param comments the trusted people's comments, oldest first
     * @param control whether a comment only steers the daemon, though the format counts it
     */
    Requirements(String title, String body, List<Comment> comments, Predicate<Comment> control) {
        var digest = Digest.start("SHA-256");
        digest.update((title + "\0" + body).getBytes(UTF_8));
        var legacy = copy(digest);
        var last = note(digest);
        for (var comment : comments) {
            var text = comment.body();
            if (Stream.of(
                            OperatorCommand.ADD_AGENT_RUNS,
                            OperatorCommand.AUTHORIZE_OVERSIZED,
                            OperatorCommand.ADD_BUDGET)
                    .anyMatch(command -> command.exactly(text))) {
                continue;
            }
            var bytes = ("\0" + text).getBytes(UTF_8);
            legacy.update(bytes);
            if (!OperatorCommand.CONTINUE.exactly(text)) {
                digest.update(bytes);
                if (!control.test(comment)) {
                    current.clear();
                }
                last = note(digest);
            }
        }
        hash = last;
        // Older versions of the original counted a bare continue.
        legacyHash = note(legacy);
    }

    public String hash() {
        return hash;
    }

    String legacyHash() {
        return legacyHash;
    }

    /** Whether a recorded hash still stands for what people ask. */
    public boolean are(String recorded) {
        return current.contains(recorded);
    }

    /** Whether anything has happened since the recorded hash other than new comments. */
    public boolean editedSince(String recorded) {
        return !earlier.contains(recorded);
    }

    private String note(MessageDigest digest) {
        var hex = Digest.hex(copy(digest).digest());
        current.add(hex);
        earlier.add(hex);
        return hex;
    }

    private static MessageDigest copy(MessageDigest digest) {
        try {
            return (MessageDigest) digest.clone();
        } catch (CloneNotSupportedException e) {
            throw new IllegalStateException(e);
        }
    }
}
