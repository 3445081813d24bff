package orchestrator.review;

import java.util.Optional;
import java.util.stream.Stream;
import orchestrator.conversation.ReadState;
import orchestrator.state.Change;
import orchestrator.state.HasState;
import orchestrator.state.Key;
import orchestrator.state.Shapes;

/**
 * The developer's reports of an issue.
 *
 * @param draft the report that is not on the pull request yet
 * @param posted the report that stands there
 * @param postedOnRecord whether the state has one, readable or not
 * @param handoff the receipt of the report that was posted last
 * @param rewritten a head that we made and that has no report yet. Its review waits for one
 * @param rewrittenOnRecord whether the state has one, readable or not
 */
public record ReportState(
        Draft draft,
        Gap gap,
        Optional<PostedReport> posted,
        boolean postedOnRecord,
        Optional<PostedReport.Handoff> handoff,
        Optional<Rewritten> rewritten,
        boolean rewrittenOnRecord) {
    private static final Key<SavedReport> SAVED = Key.of("developer_report_delivery", SavedReport.class);
    private static final Key<String> WRITTEN_FOR =
            Key.commit("developer_report_commit").removable();
    private static final Key<SavedReport> BOUND = Key.of("developer_report_pending", SavedReport.class);
    private static final Key<PostedReport> POSTED = Key.of("developer_report_current", PostedReport.class);
    private static final Key<PostedReport.Handoff> HANDOFF =
            Key.of("developer_report_handoff", PostedReport.Handoff.class);
    private static final Key<Boolean> MISSING = Key.of("developer_report_owed", Boolean.class);
    private static final Key<Boolean> NEW_WORK = Key.of("developer_report_unreported_work", Boolean.class);
    private static final Key<Rewritten> REWRITTEN = Key.of("developer_report_rewrite_debt", Rewritten.class);

    /** How far a report has got on its way to the pull request. */
    public sealed interface Draft {
        record None() implements Draft {}

        record Saved(SavedReport report, Optional<String> commit) implements Draft {}

        /** The original has tied it to a commit, and may have posted it already. */
        record Bound(SavedReport report) implements Draft {}

        record Unreadable() implements Draft {}
    }

    /** What the reports are known to lack. */
    public enum Gap {
        NONE,
        /** The developer was to give a report, and none could be used. */
        REPORT,
        /** There are commits that no report covers, not even the draft. */
        NEW_WORK
    }

    public record Rewritten(int pr, String branch, String previousHead, String rewrittenHead) {
        public Rewritten {
            Shapes.commits(previousHead, rewrittenHead);
        }
    }

    public static ReportState of(HasState holder) {
        var state = holder.state();
        var draft = state.get(SAVED)
                .<Draft>map(report -> new Draft.Saved(report, state.get(WRITTEN_FOR)))
                .or(() -> state.get(BOUND).map(Draft.Bound::new))
                .orElse(state.has(SAVED) || state.has(BOUND) ? new Draft.Unreadable() : new Draft.None());
        var gap = state.is(MISSING) ? Gap.REPORT : Gap.NONE;
        return new ReportState(
                draft,
                state.is(NEW_WORK) ? Gap.NEW_WORK : gap,
                state.get(POSTED),
                state.has(POSTED),
                state.get(HANDOFF),
                state.get(REWRITTEN),
                state.has(REWRITTEN));
    }

    /** The key of a bound report that cannot be read, or that neither follows on the last one posted nor is that one. */
    public static Optional<String> unsoundBoundRecord(HasState holder) {
        var state = holder.state();
        var reports = of(state);
        boolean first = !state.written(POSTED) && !state.written(HANDOFF);
        var sound = state.get(BOUND)
                .filter(bound -> first
                        || reports.settled()
                                .filter(posted -> reports.postedAs(bound.receipt())
                                        ? bound.became(posted)
                                        : posted.revision() <= bound.revision())
                                .isPresent());
        return Optional.of(BOUND.toString()).filter(key -> state.has(BOUND) && sound.isEmpty());
    }

    public Optional<SavedReport> saved() {
        return draft instanceof Draft.Saved saved
                ? Optional.of(saved.report)
                : draft instanceof Draft.Bound bound ? Optional.of(bound.report) : Optional.empty();
    }

    /** The posted report, if its receipt bears it out. */
    public Optional<PostedReport> settled() {
        return posted.filter(
                report -> handoff.filter(receipt -> receipt.of(report)).isPresent());
    }

    public boolean postedAs(String receipt) {
        return handoff.filter(last -> last.receipt().equals(receipt)).isPresent();
    }

    public boolean postedFor(String commit) {
        return posted.filter(report -> report.sha().equals(commit)).isPresent();
    }

    public boolean hasDraft() {
        return !(draft instanceof Draft.None);
    }

    /** Whether the pull request lacks a report that it must have before anyone reviews it. */
    public boolean lacking() {
        return gap != Gap.NONE || hasDraft();
    }

    int nextRevision() {
        return 1
                + Stream.of(
                                saved().map(SavedReport::revision),
                                posted.map(PostedReport::revision),
                                handoff.map(PostedReport.Handoff::revision))
                        .flatMap(Optional::stream)
                        .reduce(0, Math::max);
    }

    public static Change missing() {
        return MISSING.set(true);
    }

    public static Change newWork() {
        return missing().and(NEW_WORK.set(true));
    }

    /** Gives up the draft, so that no repair of the checkout can publish it. */
    public static Change draftDropped() {
        return Change.clear(SAVED, BOUND, WRITTEN_FOR);
    }

    public static Change boundDropped() {
        return BOUND.clear();
    }

    /** The draft stands as it is for these requirements. */
    public static Change draftAnswers(String requirements) {
        return Change.given(state -> state.get(SAVED)
                .map(report -> SAVED.set(report.answering(requirements)).and(ReadState.seen(requirements)))
                .orElse(Change.NONE));
    }

    public static Change rewrittenAs(Optional<Rewritten> head) {
        return REWRITTEN.put(head);
    }

    /** The work has gone elsewhere, and needs no report here. */
    public static Change superseded() {
        return Change.clear(SAVED, MISSING, NEW_WORK, REWRITTEN);
    }

    static Change drafted(SavedReport report, String commit) {
        return Change.all(SAVED.set(report), WRITTEN_FOR.set(commit), Change.clear(BOUND, MISSING, NEW_WORK));
    }

    static Change published(PostedReport report, PostedReport.Handoff handoff) {
        return Change.all(
                POSTED.set(report),
                HANDOFF.set(handoff),
                draftDropped(),
                MISSING.clear(),
                REWRITTEN.clear().onlyIf(report.mode() == SavedReport.Mode.PUBLISH));
    }
}
