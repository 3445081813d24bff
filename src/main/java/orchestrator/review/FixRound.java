package orchestrator.review;

import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import orchestrator.conversation.Conversation;
import orchestrator.conversation.Input;
import orchestrator.conversation.Surface;
import orchestrator.engine.View;
import orchestrator.run.Ledger;
import orchestrator.state.Change;
import orchestrator.state.HasState;
import orchestrator.state.Key;

/**
 * What a fix was asked for, kept until its round closes so that it can be asked for again.
 *
 * @param fromReview whether the reviewer asked for it, as against people or checks
 * @param findings the comment that holds the reviewer's findings
 * @param checks the names of the checks that failed
 * @param verifyCommands whether it is VERIFY_COMMANDS that failed
 * @param feedback the ids of people's comments
 * @param pushRetried whether a refused push of this round has been tried again
 */
public record FixRound(
        boolean fromReview,
        Optional<Long> findings,
        Optional<List<String>> checks,
        boolean verifyCommands,
        Map<Surface, Set<Long>> feedback,
        boolean pushRetried) {
    private static final Key<Instant> ASKED_AT = Key.time("pending_fix_at");
    private static final Key<Long> FINDINGS = Key.of("pending_fix_reviewer_comment_id", Long.class);
    private static final Key<List<String>> CHECKS =
            Key.list("pending_fix_checks", String.class).removable();
    private static final Key<Boolean> VERIFY_COMMANDS =
            Key.of("pending_fix_verify", Boolean.class).removable();
    private static final Key<Boolean> PUSH_RETRIED =
            Key.of("pending_fix_push_retried", Boolean.class).removable();
    private static final Key<Boolean> COUNTED =
            Key.of("pending_fix_counted", Boolean.class).removable();

    public static FixRound of(HasState holder) {
        var state = holder.state();
        var feedback = Arrays.stream(Surface.values())
                .collect(Collectors.toUnmodifiableMap(
                        surface -> surface,
                        surface -> Stream.concat(state.list(ids(surface)).stream(), state.get(lastId(surface)).stream())
                                .collect(Collectors.toUnmodifiableSet())));
        return new FixRound(
                !state.has(ASKED_AT),
                state.get(FINDINGS),
                state.get(CHECKS),
                state.is(VERIFY_COMMANDS),
                feedback,
                state.is(PUSH_RETRIED));
    }

    /** The round's feedback, as far as its comments still exist. */
    public List<Input.Item> comments(View view) {
        return Arrays.stream(Surface.values())
                .flatMap(surface -> new Conversation(view)
                        .items(
                                surface,
                                comment ->
                                        feedback.getOrDefault(surface, Set.of()).contains(comment.id())))
                .filter(Input.Item::words)
                .toList();
    }

    /** Begins a round for the reviewer, whatever an unfinished one left. */
    public static Change forReviewer() {
        return Change.clear(ASKED_AT, COUNTED, VERIFY_COMMANDS);
    }

    /** Begins a round that no reviewer has asked for yet, so it neither spends a review round nor starts their count again. */
    public static Change beforeReview() {
        return Change.clear(ASKED_AT, FINDINGS, CHECKS).and(COUNTED.set(true));
    }

    /** The same for people or checks. */
    public static Change askedAt(Instant now) {
        return Change.clear(COUNTED, FINDINGS, VERIFY_COMMANDS).and(ASKED_AT.set(now));
    }

    public static Change answering(List<Input.Item> items) {
        return Change.each(
                items,
                item -> Change.add(ids(item.surface()), item.comment().id())
                        .and(Change.raise(lastId(item.surface()), item.comment().id())));
    }

    public static Change fixing(List<String> checks) {
        return CHECKS.set(checks);
    }

    static Change fixingVerifyCommands() {
        return VERIFY_COMMANDS.set(true);
    }

    /** The findings are in this comment, and go to the developer from here on. */
    public static Change findingsPosted(long comment) {
        return findingsIn(comment)
                .and(Change.given(state -> ReviewState.of(state)
                        .verdict()
                        .map(verdict -> ReviewState.decided(
                                verdict.handedOver(Ledger.of(state).used(), comment)))
                        .orElse(Change.NONE)));
    }

    public static Change findingsIn(long comment) {
        return FINDINGS.set(comment);
    }

    public static Change pushRetried(boolean retried) {
        return retried ? PUSH_RETRIED.set(true) : PUSH_RETRIED.clear();
    }

    /** A reviewer's round counts towards the cap; people's feedback starts the count again. */
    public static Change counted() {
        return Change.given(state -> (state.has(ASKED_AT) ? ReviewState.atRound(0) : ReviewState.nextRound())
                        .onlyIf(!state.is(COUNTED)
                                && ReportState.of(state)
                                        .saved()
                                        .filter(SavedReport::countsRound)
                                        .isEmpty()))
                .and(COUNTED.set(true));
    }

    public static Change forgotten() {
        return Change.all(
                Change.clear(ASKED_AT, FINDINGS, CHECKS, VERIFY_COMMANDS, PUSH_RETRIED, COUNTED),
                ReviewState.verdictSpent(),
                Change.each(List.of(Surface.values()), surface -> Change.clear(ids(surface), lastId(surface))));
    }

    private static Key<List<Long>> ids(Surface surface) {
        return Key.list(prefix(surface) + "_ids", Long.class);
    }

    private static Key<Long> lastId(Surface surface) {
        return Key.of(prefix(surface) + "_max_id", Long.class);
    }

    private static String prefix(Surface surface) {
        return "pending_fix_"
                + switch (surface) {
                    case ISSUE, PULL -> "issue";
                    case INLINE -> "review";
                    case REVIEW -> "review_summary";
                };
    }
}
