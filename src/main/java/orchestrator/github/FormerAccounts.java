package orchestrator.github;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

/**
 * The accounts that the daemon signed in with before. What they wrote counts as ours, and a pinned comment of theirs
 * moves to the present account when it is next written.
 */
final class FormerAccounts {
    private final List<String> logins;
    private final Predicate<String> pinned;

    /** The issue of each pinned comment that has been read and has yet to move. */
    private final Map<Long, Integer> toMove = new ConcurrentHashMap<>();

    FormerAccounts(List<String> logins, Predicate<String> pinned) {
        this.logins = logins;
        this.pinned = pinned;
    }

    List<String> logins() {
        return logins;
    }

    boolean include(Author author) {
        return logins.stream().anyMatch(author.login()::equalsIgnoreCase);
    }

    /** The thread without a pinned comment that has moved, which a crash or a refusal may have left behind. */
    List<Comment> current(int issue, List<Comment> thread, Author present) {
        var theirs = thread.stream()
                .filter(comment -> include(comment.author())
                        && !present.sameAccount(comment.author())
                        && pinned.test(comment.body()))
                .toList();
        if (theirs.isEmpty()) {
            return thread;
        }
        if (thread.stream().anyMatch(comment -> present.sameAccount(comment.author()) && pinned.test(comment.body()))) {
            return thread.stream().filter(comment -> !theirs.contains(comment)).toList();
        }
        toMove.put(theirs.get(0).id(), issue);
        return thread;
    }

    /** The issue that the comment is on, if it has to be written anew there instead of being edited. */
    Optional<Integer> moving(long comment) {
        return Optional.ofNullable(toMove.get(comment));
    }
}
