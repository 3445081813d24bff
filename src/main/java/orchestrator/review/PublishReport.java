package orchestrator.review;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.Optional;
import orchestrator.engine.Branch;
import orchestrator.engine.Effect;
import orchestrator.engine.Parking;
import orchestrator.engine.Pass;
import orchestrator.github.Comment;
import orchestrator.publish.WorkState;
import orchestrator.state.Park;
import orchestrator.text.Digest;
import org.jspecify.annotations.Nullable;

/** Puts the saved report on the pull request, as the report of this commit. Its text is in the state. */
public record PublishReport(String commit) implements Effect {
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
                WorkState.leftUnfinished(Optional.empty()),
                Parking.liftedFrom(Park.REPORT_UNDELIVERABLE));
    }

    private static int pull(Pass pass) {
        return Branch.of(pass).pull().orElseThrow();
    }
}
