package orchestrator.conversation;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import orchestrator.github.Comment;
import orchestrator.text.Digest;

/** What people have asked for: the title, the body and their comments, as the hash that the state records. */
public final class Requirements {
    private final String hash;
    private final String legacyHash;

    /** The hash that the thread had after each comment, with a number that only a comment which asks for something raises. */
    private final Map<String, Integer> meanings = new HashMap<>();

    /**
     * Hashes an issue.
     *
     * @param comments the trusted people's comments, oldest first
     * @param control whether a comment only steers the daemon or thanks it, though the format counts it
     */
    Requirements(
            String title, String body, List<Comment> comments, Predicate<Comment> control, Optional<OnlyTalk> talk) {
        var digest = Digest.start("SHA-256");
        digest.update((title + "\0" + body).getBytes(UTF_8));
        var legacy = copy(digest);
        int meaning = 0;
        var last = note(digest, meaning);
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
                    meaning++;
                }
                last = note(digest, meaning);
            }
        }
        hash = last;
        // Older versions of the original counted a bare continue.
        legacyHash = note(legacy, meaning);
        talk.ifPresent(this::disregard);
    }

    public String hash() {
        return hash;
    }

    String legacyHash() {
        return legacyHash;
    }

    /** Whether a recorded hash still stands for what people ask. */
    public boolean are(String recorded) {
        return same(recorded, hash);
    }

    /** Whether two recorded hashes ask for the same. */
    public boolean same(String one, String other) {
        return one.equals(other)
                || (meanings.containsKey(one) && Objects.equals(meanings.get(one), meanings.get(other)));
    }

    /** Whether anything has happened since the recorded hash other than new comments. */
    public boolean editedSince(String recorded) {
        return !meanings.containsKey(recorded);
    }

    private void disregard(OnlyTalk talk) {
        var from = meanings.get(talk.before());
        var to = meanings.get(talk.after());
        if (from != null && to != null) {
            meanings.replaceAll((known, meaning) -> meaning > from && meaning <= to ? from : meaning);
        }
    }

    private String note(MessageDigest digest, int meaning) {
        var hex = Digest.hex(copy(digest).digest());
        meanings.put(hex, meaning);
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
