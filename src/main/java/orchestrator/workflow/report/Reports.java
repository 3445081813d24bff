package orchestrator.workflow.report;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import orchestrator.state.Key;
import orchestrator.state.Keys;
import orchestrator.state.Markers;
import orchestrator.state.Park;
import orchestrator.state.PinnedCodec;
import orchestrator.state.PostedReport;
import orchestrator.state.SavedReport;
import orchestrator.state.Subject;
import orchestrator.text.Digest;
import orchestrator.text.Text;
import orchestrator.workflow.Pass;
import orchestrator.workflow.Run;
import orchestrator.workflow.Step;
import orchestrator.workflow.effect.OpenPull;
import orchestrator.workflow.effect.PublishReport;
import orchestrator.workflow.reply.ReportReply;
import org.jspecify.annotations.Nullable;

/** The developer's report: saved before the push, posted after it, and held to its digest from then on. */
public record Reports(Pass pass) {
    private static final int MAX_TEXT = 57_344;

    /** Room that stays free in the pinned comment for the writes that follow a report. */
    private static final int RESERVE = 2048;

    /** The commit that the saved report was written about. */
    private static final Key<String> WRITTEN_FOR =
            Key.commit("developer_report_commit").removable();

    /** A report that is recorded and not on the pull request yet. */
    public Optional<SavedReport> saved() {
        return pass.state().get(Keys.REPORT_SAVED).or(() -> pass.state().get(Keys.REPORT_BOUND));
    }

    /** Whether the pull request lacks a report that it must have before anyone reviews it. */
    public boolean owed() {
        var state = pass.state();
        return state.is(Keys.REPORT_OWED) || state.has(Keys.REPORT_SAVED) || state.has(Keys.REPORT_BOUND);
    }

    /** Notes commits that no report covers. A report saved before them no longer tells the whole story. */
    public void oweForNewWork() {
        pass.state().set(Keys.REPORT_OWED, true);
        pass.state().set(Keys.UNREPORTED_WORK, true);
    }

    /** Records the report that a run ended on. When it cannot be, nothing changes and the reason is given. */
    public Optional<String> save(ReportReply reply, Run run) {
        if (reply instanceof ReportReply.Ready ready) {
            var text = pass.quoting().inert(ready.text());
            if (ready.text().contains(Markers.RESERVED)) {
                return Optional.of(
                        "The developer's report holds one of my hidden receipt markers, so it can't be posted.");
            }
            return Text.length(text) > MAX_TEXT
                    ? Optional.of("The developer's report has %d characters, and the most is %d."
                            .formatted(Text.length(text), MAX_TEXT))
                    : record(run, SavedReport.Mode.PUBLISH, text, null, null);
        }
        if (reply instanceof ReportReply.Verified verified) {
            boolean here = verified.repository()
                            .equalsIgnoreCase(pass.project().target().slug())
                    && verified.pull() == pass.state().count(Keys.PULL);
            return here && standing(verified.comment(), verified.digest()).isPresent()
                    ? record(run, SavedReport.Mode.VERIFY, null, verified.comment(), verified.digest())
                    : Optional.of(
                            "The developer says that its report is already on the pull request, but I find no such text there by a trusted author.");
        }
        return Optional.of(
                reply instanceof ReportReply.Malformed malformed
                        ? "The developer's report is malformed: " + malformed.why() + "."
                        : Text.paragraphs(
                                "The developer committed, but gave no report.",
                                pass.quoting().words(run.outcome().reply())));
    }

    /** Whether the saved report covers all the work, was written for the requirements as they are, and is to be had. */
    public boolean publishable() {
        return !pass.state().is(Keys.UNREPORTED_WORK)
                && saved().filter(report -> pass.conversation().requirements().are(report.requirements()))
                        .filter(report -> report.mode() != SavedReport.Mode.VERIFY
                                || standing(report.locationComment(), requireNonNull(report.content()))
                                        .isPresent())
                        .isPresent();
    }

    /** Whether the saved report is about this commit. One that names none is about our last push. */
    public boolean describes(String commit) {
        var state = pass.state();
        return saved().map(SavedReport::sha)
                .or(() -> state.get(WRITTEN_FOR))
                .or(() -> state.get(Keys.PUSHED))
                .map(commit::equals)
                .orElse(true);
    }

    /** Gives up the saved report, so that no repair of the checkout can publish it. */
    public void discard() {
        pass.state().clear(Keys.REPORT_SAVED, Keys.REPORT_BOUND, WRITTEN_FOR);
    }

    /** Posts the saved report as the report of this commit, if it is publishable. */
    public Step publish(String commit) {
        return publishable() ? Step.none().then(new PublishReport(commit)) : Step.none();
    }

    /** Makes a report the current one, now that it stands on the pull request. */
    public void settle(SavedReport saved, String commit, @Nullable Long comment, String digest) {
        var state = pass.state();
        int pull = state.count(Keys.PULL);
        var mode = requireNonNullElse(saved.mode(), SavedReport.Mode.PUBLISH);
        state.set(
                Keys.REPORT,
                new PostedReport(
                        pass.project().target().slug(),
                        pull,
                        pass.branch(),
                        commit,
                        saved.requirements(),
                        pull,
                        comment,
                        digest,
                        saved.revision(),
                        mode));
        state.set(
                Keys.REPORT_HANDOFF,
                new PostedReport.Handoff(
                        saved.receipt(),
                        pull,
                        saved.revision(),
                        commit,
                        pass.label().orElse(null)));
        saved.settle(state);
        discard();
        state.clear(Keys.REPORT_OWED, Keys.INCOMPLETE_RUN);
        if (mode == SavedReport.Mode.PUBLISH) {
            state.clear(Keys.REWRITE_DEBT);
        }
        if (state.parked(Park.REPORT_UNDELIVERABLE)) {
            state.unpark();
        }
    }

    /** The current report's text, read again where it was posted. Empty when it is gone, changed or unvouched for. */
    public Optional<String> text() {
        var state = pass.state();
        return state.get(Keys.REPORT)
                .filter(report -> state.holds(Keys.PULL, report.pr())
                        && state.get(Keys.REPORT_HANDOFF)
                                .filter(handoff -> handoff.of(report))
                                .isPresent())
                .flatMap(report -> standing(report.locationComment(), report.content()));
    }

    /** Whether nothing that a review was of has moved. */
    public boolean stillIs(Subject subject) {
        return pass.state().holds(Keys.PULL, subject.pr())
                && pass.pull().head().equals(subject.sha())
                && pass.conversation().requirements().are(subject.requirements())
                && subject.covers(pass.state().get(Keys.REPORT))
                && (subject.reportRevision() == null || text().isPresent());
    }

    public Step parkUndeliverable(String why) {
        pass.state().set(Keys.REPORT_OWED, true);
        return pass.parks()
                .park(
                        Park.REPORT_UNDELIVERABLE,
                        why,
                        "Reply here, for example with \"write the report\", and the developer will report on the branch as it stands.");
    }

    /** No report can vouch for a checkout that has uncommitted changes. */
    public Optional<Step> parkIfUntidy() {
        var park = pass.developer().parkIfUntidy(Park.REPORT_UNDELIVERABLE);
        if (park.isPresent()) {
            pass.state().set(Keys.REPORT_OWED, true);
        }
        return park;
    }

    private Optional<String> standing(@Nullable Long commentId, String digest) {
        var pull = pass.pull();
        if (commentId == null) {
            return Optional.of(pull.body())
                    .filter(body -> Digest.sha256(body).equals(digest) && OpenPull.closesIssue(pass, body));
        }
        return pass.thread(pull.number()).stream()
                .filter(comment -> comment.id() == commentId)
                .filter(comment -> pass.project().github().wrote(comment.author())
                        || pass.conversation().trusts(comment.author()))
                .flatMap(comment -> Stream.concat(
                        Stream.of(comment.body()),
                        ReportComment.parse(comment.body()).map(ReportComment::text).stream()))
                .filter(text -> Digest.sha256(text).equals(digest))
                .findFirst();
    }

    private Optional<String> record(
            Run run, SavedReport.Mode mode, @Nullable String text, @Nullable Long comment, @Nullable String digest) {
        var state = pass.state();
        int revision = 1
                + Stream.of(
                                saved().map(SavedReport::revision),
                                state.get(Keys.REPORT).map(PostedReport::revision),
                                state.get(Keys.REPORT_HANDOFF).map(PostedReport.Handoff::revision))
                        .flatMap(Optional::stream)
                        .reduce(0, Math::max);
        var report = new SavedReport(
                "issue-" + pass.number() + "-report-" + revision,
                revision,
                mode,
                run.label(),
                run.requirements(),
                List.of(),
                List.of(),
                text,
                digest == null ? null : state.count(Keys.PULL),
                comment,
                digest,
                null,
                null);
        var next = state.copy();
        next.set(Keys.REPORT_SAVED, report);
        next.set(WRITTEN_FOR, run.headAfter());
        next.clear(Keys.REPORT_BOUND, Keys.REPORT_OWED, Keys.UNREPORTED_WORK, Keys.INCOMPLETE_RUN);
        int over = PinnedCodec.render(next).length() + RESERVE - PinnedCodec.LIMIT;
        if (over > 0) {
            return Optional.of(
                    "The developer's report does not fit my pinned comment. It must be shorter by %d characters, where one outside ASCII counts as six."
                            .formatted(over));
        }
        state.revertTo(next);
        return Optional.empty();
    }
}
