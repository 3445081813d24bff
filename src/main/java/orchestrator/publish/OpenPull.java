package orchestrator.publish;

import java.util.regex.Pattern;
import orchestrator.config.Setting;
import orchestrator.engine.Branch;
import orchestrator.engine.Effect;
import orchestrator.engine.Journal;
import orchestrator.engine.Pass;
import orchestrator.engine.PostComment;
import orchestrator.engine.View;
import orchestrator.event.Event;
import orchestrator.github.PullRequest;
import orchestrator.github.Refused;
import orchestrator.run.FreshStarts;
import orchestrator.state.Markers;
import orchestrator.state.Park;
import orchestrator.text.Fences;
import orchestrator.text.Text;

/** Opens the branch's pull request, or adopts the one that it has. */
public record OpenPull(String title, String body, Kind kind) implements Effect {

    public enum Kind {
        /** Announced on the issue. Its description must close the issue, and a person's is never rewritten. */
        IMPLEMENTATION,
        PLAN
    }

    @Override
    public void perform(Pass pass) {
        pass.view().openPull().ifPresentOrElse(known -> adopt(pass, known), () -> open(pass));
    }

    @Override
    public boolean landed(Pass pass) {
        var branch = Branch.of(pass);
        var name = pass.view().git().branch();
        var found = pass.github().pullsFrom(name).stream()
                .filter(pull -> pull.open() || branch.wePushed(pull.head()))
                .findFirst()
                .or(() -> branch.pushed()
                        .filter(plan -> kind == Kind.PLAN)
                        .flatMap(plan -> pass.github().pullCarrying(name, plan)));
        found.ifPresent(pull -> adopt(pass, pull));
        return found.isPresent();
    }

    /** Whether a description has a closing keyword for the issue, outside code. */
    public static boolean closesIssue(View view, String description) {
        var closing = Pattern.compile("(?i)\\b(close[sd]?|fix(e[sd])?|resolve[sd]?):? +("
                + Pattern.quote(view.target().slug()) + ")?#" + view.number() + "\\b");
        return Fences.lines(description).stream()
                .anyMatch(line -> !line.fenced()
                        && closing.matcher(line.text().replaceAll("`[^`]*`", ""))
                                .find());
    }

    private void open(Pass pass) {
        int number;
        try {
            number = pass.github()
                    .openPull(
                            title,
                            body,
                            pass.view().git().branch(),
                            pass.view().target().baseBranch());
        } catch (Refused refused) {
            if (refused.status() == 422 && landed(pass)) {
                return;
            }
            throw refused;
        }
        record(pass, number);
        pass.readings().noteOpened(body);
        announce(pass, number, true);
    }

    private void adopt(Pass pass, PullRequest pull) {
        boolean known = Branch.of(pass).hasPull(pull.number());
        record(pass, pull.number());
        if (kind == Kind.IMPLEMENTATION && (!closesIssue(pass.view(), pull.body()) || !attributed(pass.view(), pull))) {
            throw new Blocked(
                    Park.REPORT_UNDELIVERABLE,
                    "The work is on #%d, but I don't rewrite a description that is already there. Add these lines to it before you reply:\n\n%s"
                            .formatted(
                                    pull.number(), Text.codeBlock(String.join("\n\n", Description.essentials(body)))));
        }
        if (pull.body().equals(body) && !known) {
            // It is ours, and we were stopped before we heard so.
            announce(pass, pull.number(), false);
        }
    }

    /** One that we opened may name an earlier session. Any other must name the one that did the work. */
    private boolean attributed(View view, PullRequest pull) {
        boolean ours = view.said(view.number(), receipt(pull.number())).isPresent() || Description.ours(pull.body());
        return ours
                ? pull.body().contains(Description.ATTRIBUTION)
                : Description.essentials(body).stream()
                        .skip(1)
                        .allMatch(line -> pull.body().contains(line.replaceFirst("\\.$", "")));
    }

    private static void record(Pass pass, int number) {
        pass.record(Branch.withPull(number), Branch.sentTo(number));
    }

    private void announce(Pass pass, int number, boolean isNew) {
        var view = pass.view();
        // With no comment to show that a dead pass got this far, its report on the pull request does.
        if (view.said(pass.number(), receipt(number)).isEmpty()
                && (isNew || view.said(number, Markers.COMMENT).isEmpty())) {
            pass.emit(new Event.PrOpened(
                    number,
                    view.git().branch(),
                    Branch.of(view).pushed().orElseThrow(),
                    FreshStarts.of(view).used()));
        }
        if (kind == Kind.IMPLEMENTATION) {
            pass.record(Journal.noted("The developer wrote the change, and #%d was opened for it.".formatted(number)));
            if (view.setting(Setting.PROGRESS_COMMENTS)) {
                PostComment.plain(pass.number(), ":sparkles: PR opened: #" + number, receipt(number))
                        .performOnce(pass);
            }
        }
    }

    private static String receipt(int number) {
        return Markers.receipt("opened " + number);
    }
}
