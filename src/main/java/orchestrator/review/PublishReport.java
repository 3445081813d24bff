package orchestrator.review;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.Optional;
import java.util.function.UnaryOperator;
import orchestrator.engine.Branch;
import orchestrator.engine.Effect;
import orchestrator.engine.Journal;
import orchestrator.engine.Parking;
import orchestrator.engine.Pass;
import orchestrator.github.Comment;
import orchestrator.github.Refused;
import orchestrator.publish.DescribePull;
import orchestrator.publish.Description;
import orchestrator.publish.WorkState;
import orchestrator.state.Park;
import orchestrator.text.Digest;
import orchestrator.text.Text;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Puts the saved report in the description and, for the record, in a comment, as the report of this commit. Its text is in the state. */
public record PublishReport(String commit) implements Effect {
    private static final Logger LOG = LoggerFactory.getLogger(PublishReport.class);

    @Override
    public boolean landed(Pass pass) {
        var saved = ReportState.of(pass).saved().orElseThrow(() -> new Overtaken("the report was withdrawn"));
        var found = pass.view().said(pull(pass), ReportComment.searchPrefix(saved.receipt()));
        found.ifPresent(comment -> record(pass, saved, comment));
        return found.isPresent();
    }

    @Override
    public void perform(Pass pass) {
        var reports = ReportState.of(pass);
        var saved = reports.saved().orElseThrow();
        if (saved.mode() == SavedReport.Mode.VERIFY) {
            record(pass, saved, saved.locationComment(), requireNonNull(saved.content()));
        } else if (reports.draft() instanceof ReportState.Draft.Saved || !landed(pass)) {
            describe(pass, requireNonNull(saved.report()));
            var body = new ReportComment(
                            saved.receipt(),
                            pull(pass),
                            saved.revision(),
                            commit,
                            saved.requirements(),
                            requireNonNull(saved.report()))
                    .body();
            record(pass, saved, pass.github().comment(pull(pass), body));
        }
    }

    /** It comes before the comment, by which a dead pass's work is found. No review rests on it, so a refusal is only logged. */
    private static void describe(Pass pass, String report) {
        var view = pass.view();
        int number = pull(pass);
        UnaryOperator<String> updated = body -> new Description(view)
                .with(
                        body,
                        report,
                        () -> view.thread(number).stream()
                                .flatMap(comment -> ReportComment.parse(comment.body()).stream())
                                .map(ReportComment::text)
                                .toList());
        var known = pass.readings().takeOpened().orElseGet(() -> view.pull().body());
        if (updated.apply(known).equals(known)) {
            return;
        }
        // GitHub has no conditional write, so the reading is as late as it can be.
        var body = pass.github().pull(number).body();
        try {
            new DescribePull(number, updated.apply(body)).perform(pass);
        } catch (Refused e) {
            LOG.warn("{}: the description of #{} stays as it was: {}", pass, number, e.getMessage());
        }
    }

    private void record(Pass pass, SavedReport saved, Comment comment) {
        pass.record(pull(pass), comment);
        record(pass, saved, comment.id(), Digest.sha256(requireNonNull(saved.report())));
    }

    private void record(Pass pass, SavedReport saved, @Nullable Long comment, String digest) {
        var view = pass.view();
        int pull = pull(pass);
        var posted = new PostedReport(
                view.target().slug(),
                pull,
                view.git().branch(),
                commit,
                saved.requirements(),
                pull,
                comment,
                digest,
                saved.revision(),
                requireNonNullElse(saved.mode(), SavedReport.Mode.PUBLISH));
        pass.record(
                ReportState.published(
                        posted,
                        new PostedReport.Handoff(
                                saved.receipt(),
                                pull,
                                saved.revision(),
                                commit,
                                view.label().orElse(null))),
                saved.oncePosted(),
                Journal.noted("The developer brought the work up to date, as %s (report %d)."
                                .formatted(Text.shortId(commit), saved.revision()))
                        .onlyIf(saved.revision() > 1),
                WorkState.leftUnfinished(Optional.empty()),
                Parking.liftedFrom(Park.REPORT_UNDELIVERABLE));
    }

    private static int pull(Pass pass) {
        return Branch.of(pass).pull().orElseThrow();
    }
}
