package orchestrator.review;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import orchestrator.conversation.Conversation;
import orchestrator.conversation.OnlyTalk;
import orchestrator.engine.Branch;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.publish.OpenPull;
import orchestrator.publish.WorkState;
import orchestrator.reply.OneLiners;
import orchestrator.reply.ReportReply;
import orchestrator.run.Developer;
import orchestrator.run.Run;
import orchestrator.run.Slip;
import orchestrator.state.Change;
import orchestrator.state.Label;
import orchestrator.state.Markers;
import orchestrator.state.Park;
import orchestrator.text.Digest;
import orchestrator.text.Text;
import org.jspecify.annotations.Nullable;

/** The developer's report: saved before the push, posted after it, and held to its digest from then on. */
public record Reports(View view) {
    /** What a developer is told who forgot it. */
    public static final String NO_REPORT =
            "Your reply has no report. It must end on one: a line `REPORT: READY`, the report, and a line `REPORT: END`.";

    private static final int MAX_TEXT = 57_344;

    /** Room that stays free in the pinned comment for the writes that follow a report. */
    private static final int ROOM_AFTER_REPORT = 2048;

    /** Room for the outbox and the comment's id of a step that records a rewritten head. */
    private static final int ROOM_AFTER_REWRITE = 256;

    /** What comes of the report that a run ended on. */
    public sealed interface Saving {
        record Saved(Change change) implements Saving {}

        /** Why, for people and for the developer. */
        record Unusable(String why, String slip) implements Saving {
            Unusable(String why) {
                this(why, why);
            }
        }

        default Step then(View view, Function<View, Step> saved, Function<String, Step> unusable) {
            if (this instanceof Unusable refused) {
                return unusable.apply(refused.why).then(Slip.of(refused.slip));
            }
            return view.after(((Saved) this).change, saved);
        }
    }

    public Saving save(ReportReply reply, Run run) {
        if (reply instanceof ReportReply.Ready ready) {
            var text = view.quoting().inert(ready.text());
            if (ready.text().contains(Markers.RESERVED)) {
                return new Saving.Unusable(
                        "The developer's report holds one of my hidden receipt markers, so it can't be posted.");
            }
            return Text.length(text) > MAX_TEXT
                    ? new Saving.Unusable("The developer's report has %d characters, and the most is %d."
                            .formatted(Text.length(text), MAX_TEXT))
                    : draft(run, SavedReport.Mode.PUBLISH, text, null, null);
        }
        if (reply instanceof ReportReply.Verified verified) {
            boolean here = verified.repository().equalsIgnoreCase(view.target().slug())
                    && verified.pull() == Branch.of(view).pull().orElse(0);
            return here && textAt(verified.comment(), verified.digest()).isPresent()
                    ? draft(run, SavedReport.Mode.VERIFY, null, verified.comment(), verified.digest())
                    : new Saving.Unusable(
                            "The developer says that its report is already on the pull request, but I find no such text there by a trusted author.");
        }
        return reply instanceof ReportReply.Malformed malformed
                ? new Saving.Unusable("The developer's report is malformed: " + malformed.why() + ".")
                : new Saving.Unusable(
                        Text.paragraphs(
                                "The developer committed, but gave no report.",
                                view.quoting().words(run.outcome().reply())),
                        NO_REPORT);
    }

    /** The developer has answered new comments with an ACK, so its report, and all that rests on it, still holds. */
    public Change keptByAck(Run run) {
        var reports = ReportState.of(view);
        return reports.saved()
                .map(SavedReport::requirements)
                .or(() -> reports.posted().map(PostedReport::requirements))
                .filter(writtenFor -> reports.gap() == ReportState.Gap.NONE
                        && !run.committed()
                        && !run.reported()
                        && OneLiners.ack(run.outcome()).isPresent())
                .map(writtenFor -> OnlyTalk.between(writtenFor, run.requirements()))
                .orElse(Change.NONE);
    }

    /** Whether the saved report covers all the work, was written for the requirements as they are, and is to be had. */
    public boolean publishable() {
        var reports = ReportState.of(view);
        return reports.gap() != ReportState.Gap.NEW_WORK
                && reports.saved()
                        .filter(report -> new Conversation(view).requirements().are(report.requirements()))
                        .filter(report -> report.mode() != SavedReport.Mode.VERIFY
                                || textAt(report.locationComment(), requireNonNull(report.content()))
                                        .isPresent())
                        .isPresent();
    }

    /** Whether the saved report is about this commit. One that names none is about our last push. */
    public boolean describes(String commit) {
        var reports = ReportState.of(view);
        return reports.saved()
                .map(SavedReport::sha)
                .or(() -> reports.draft() instanceof ReportState.Draft.Saved saved ? saved.commit() : Optional.empty())
                .or(Branch.of(view)::pushed)
                .map(commit::equals)
                .orElse(true);
    }

    /** Posts the saved report as the report of this commit, if it is publishable. */
    public Step publish(String commit) {
        return publishable() ? Step.of(new PublishReport(commit)) : Step.none();
    }

    /** The posted report's text, read again where it stands. Empty when it is gone, changed or unvouched for. */
    public Optional<String> text() {
        return ReportState.of(view)
                .settled()
                .filter(report -> Branch.of(view).hasPull(report.pr()))
                .flatMap(report -> textAt(report.locationComment(), report.content()));
    }

    public static Step parkUndeliverable(String why) {
        return Step.park(
                        Park.REPORT_UNDELIVERABLE,
                        why,
                        "Reply here, for example with \"write the report\", and the developer will report on the branch as it stands.")
                .with(ReportState.missing());
    }

    /** No report can vouch for a checkout that has uncommitted changes. */
    public Optional<Step> parkIfUntidy() {
        return new Developer(view)
                .parkIfUntidy(Park.REPORT_UNDELIVERABLE)
                .map(park -> park.with(ReportState.missing()));
    }

    /** Notes that our rewrite of a head needs a report. A record of the replaced head moves on; any other is not ours to change. */
    public Change rewritten(String replaced, String head) {
        int pull = view.pull().number();
        var branch = view.git().branch();
        var reports = ReportState.of(view);
        var first = reports.rewrittenOnRecord()
                ? reports.rewritten()
                        .filter(old -> old.pr() == pull
                                && old.branch().equals(branch)
                                && old.rewrittenHead().equals(replaced))
                        .map(ReportState.Rewritten::previousHead)
                : Optional.of(replaced);
        return ReportState.rewrittenAs(first.map(previous -> new ReportState.Rewritten(pull, branch, previous, head)))
                .onlyIf(first.isPresent());
    }

    /** Whether the pinned comment has room for such a note, or another small change. */
    public boolean roomFor(Change change) {
        return change.apply(view.state()).excess(ROOM_AFTER_REWRITE) <= 0;
    }

    /** The step of a stage that can do nothing while a head that we rewrote has no report. */
    public Optional<Step> awaitReportOfRewrite() {
        var reports = ReportState.of(view);
        if (!reports.rewrittenOnRecord()) {
            return Optional.empty();
        }
        boolean ofThisHead = reports.rewritten()
                .filter(ours -> ours.rewrittenHead().equals(view.pull().head()))
                .isPresent();
        return Optional.of(
                ofThisHead
                        ? Step.none().moveTo(Label.VALIDATING)
                        : Step.none()
                                .waitingFor(
                                        "a new report after its rebase, which needs the label workflow:validating"));
    }

    private Optional<String> textAt(@Nullable Long commentId, String digest) {
        var pull = view.pull();
        if (commentId == null) {
            return Optional.of(pull.body())
                    .filter(body -> Digest.sha256(body).equals(digest) && OpenPull.closesIssue(view, body));
        }
        return view.thread(pull.number()).stream()
                .filter(comment -> comment.id() == commentId)
                .filter(comment ->
                        view.github().wrote(comment.author()) || new Conversation(view).trusts(comment.author()))
                .flatMap(comment -> Stream.concat(
                        Stream.of(comment.body()),
                        ReportComment.parse(comment.body()).map(ReportComment::text).stream()))
                .filter(text -> Digest.sha256(text).equals(digest))
                .findFirst();
    }

    private Saving draft(
            Run run, SavedReport.Mode mode, @Nullable String text, @Nullable Long comment, @Nullable String digest) {
        int revision = ReportState.of(view).nextRevision();
        var report = new SavedReport(
                "issue-" + view.number() + "-report-" + revision,
                revision,
                mode,
                run.label(),
                run.requirements(),
                List.of(),
                List.of(),
                text,
                digest == null ? null : view.pull().number(),
                comment,
                digest,
                null,
                null);
        var saved = ReportState.drafted(report, run.headAfter()).and(WorkState.leftUnfinished(Optional.empty()));
        int over = saved.apply(view.state()).excess(ROOM_AFTER_REPORT);
        return over <= 0
                ? new Saving.Saved(saved)
                : new Saving.Unusable(
                        "The developer's report does not fit my pinned comment. It must be shorter by %d characters, where one outside ASCII counts as six."
                                .formatted(over));
    }
}
