package orchestrator.stage.planning;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import orchestrator.agent.Ending;
import orchestrator.config.Setting;
import orchestrator.conversation.Conversation;
import orchestrator.conversation.Input;
import orchestrator.engine.Journal;
import orchestrator.engine.Milestone;
import orchestrator.engine.Parking;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.publish.RemoveCheckout;
import orchestrator.reply.Manifest;
import orchestrator.run.Launch;
import orchestrator.run.Prompts;
import orchestrator.run.Run;
import orchestrator.run.Slip;
import orchestrator.run.Task;
import orchestrator.split.Family;
import orchestrator.stage.Stage;
import orchestrator.state.Label;
import orchestrator.state.Park;
import orchestrator.text.Text;

/** Decomposing: a read-only agent decides whether the issue is one piece of work or several. */
public final class Decomposing implements Stage {
    private static final int MAX_FILES = 100;

    @Override
    public Step next(View view) {
        boolean splitBegun = Family.of(view).begun();
        if (splitBegun ? new Conversation(view).drifted() : new Conversation(view).edited()) {
            return Replanning.reset(view).continueNow();
        }
        if (splitBegun) {
            return view.parked() ? Step.none() : new Splitting(view).resume();
        }
        if (!view.setting(Setting.DECOMPOSE)) {
            return Step.of(Parking.lifted(), new Conversation(view).allRead())
                    .moveTo(Waiting.waitsForSiblings(view) ? Label.BLOCKED : Label.IMPLEMENTING)
                    .continueNow();
        }
        if (!view.parked()) {
            return Step.start(Launch.fresh(
                            Task.DECOMPOSE,
                            prompt(view),
                            new Conversation(view).unread().quoted())
                    .onDailyBudget());
        }
        // Its parks are all pinned alike, so a bare continue is allowed on each.
        var input = new Conversation(view).unread();
        return input.hasWords() || input.hasContinue()
                ? Step.start(Launch.resume(Task.DECOMPOSE, followUp(view, input), prompt(view), input.quoted()))
                : Step.none();
    }

    @Override
    public Step after(Run run, View view) {

        var scratch = view.git().scratch();
        var changes = scratch.exists() ? scratch.changes() : List.<String>of();
        if (!run.ended(Ending.TIMED_OUT) && (run.committed() || !changes.isEmpty())) {
            return Step.park(
                            Park.DECOMPOSER_DIRTY,
                            Text.paragraphs(
                                    "The planner must only read, but it "
                                            + (run.committed() ? "committed" : "changed files")
                                            + ". I ignored its answer and kept its worktree for you to inspect, until its next run.",
                                    view.quoting().paths(changes)))
                    .then(
                            Slip.of(
                                    "You must only read, but you changed the checkout. That has been undone. Give your answer again, and change nothing."));
        }
        return Step.of(new RemoveCheckout(RemoveCheckout.What.SCRATCH)).then(judge(run, view));
    }

    private static Step judge(Run run, View view) {
        if (!run.spoke()) {
            return Step.park(
                    run.ended(Ending.TIMED_OUT) ? Park.DECOMPOSER_TIMEOUT : Park.DECOMPOSER_SILENT,
                    run.trouble(view),
                    "Reply `/orchestrator continue` to try again, or reply with guidance.");
        }
        try {
            return Manifest.in(run.outcome().reply(), "orchestrator-manifest")
                    .map(manifest -> decided(view, run, manifest).with(Family.manifestRefused(Optional.empty())))
                    .orElseGet(
                            () -> Step.park(
                                            Park.DECOMPOSER_QUESTION,
                                            "The planner needs your input:\n\n"
                                                    + view.quoting()
                                                            .words(run.outcome().reply()),
                                            "Reply here to answer.")
                                    .then(
                                            Slip.of(
                                                    "Your reply has no block fenced as `orchestrator-manifest`, and asks no question. It must end on one or the other.")));
        } catch (Manifest.Invalid e) {

            return Step.park(
                            Park.DECOMPOSER_INVALID_MANIFEST,
                            "The planner's answer could not be used, so I created nothing:\n\n"
                                    + view.quoting().words(e.why()),
                            "Reply `/orchestrator continue` to have it try again, or reply with guidance.")
                    .with(Family.manifestRefused(Optional.of(Text.head(e.why(), 300))))
                    .then(Slip.of("Your manifest is invalid: " + e.why()));
        }
    }

    private static Step decided(View view, Run run, Manifest manifest) {
        if (!view.wears(Label.DECOMPOSING)) {
            return new Rethinking(view).decided(run, manifest, next -> single(next, manifest, true));
        }
        Manifest.require(
                Set.of("single", "split").contains(manifest.decision()), "decision must be 'single' or 'split'");

        boolean unedited = new Conversation(view).requirements().are(run.requirements());
        if (manifest.decision().equals("split")) {
            // Children of requirements that changed during the run would be orphans at once.
            return unedited ? new Splitting(view).begin(manifest) : Step.none().continueSoon();
        }
        return single(view, manifest, unedited);
    }

    private static Step single(View view, Manifest manifest, boolean unedited) {
        var said = Step.of(Milestone.DECOMPOSED.at(view.now()))
                .then(Journal.planned(
                        view, "The planner found that it fits in one pull request.", groundwork(view, manifest)));
        if (Waiting.waitsForSiblings(view)) {
            return said.moveTo(Label.BLOCKED);
        }
        if (!unedited || view.occasion().once()) {
            return said.moveTo(Label.READY);
        }
        // When polling, ready is left at once, so both moves share one write of the state.
        return said.moveTo(Label.READY).then(Ready.handOver(view));
    }

    /** What the decomposer found out, for the developer to inherit. */
    private static String groundwork(View view, Manifest manifest) {
        var quoting = view.quoting();
        var files = manifest.affectedFiles().stream()
                .limit(MAX_FILES)
                .map(file -> "- " + quoting.code(file))
                .collect(joining("\n"));
        var rationale = manifest.text("rationale");
        var notes = manifest.text("notes");
        return Text.paragraphs(
                ":mag: The planner says that this fits in one pull request: "
                        + (rationale.isEmpty() ? "(no rationale provided)" : quoting.inert(rationale)),
                files.isEmpty() ? "" : "**Affected files:**\n" + files,
                notes.isEmpty() ? "" : "**Implementation notes:**\n" + quoting.inert(notes));
    }

    private static String prompt(View view) {
        return new Prompts(view).render("decompose", Map.of("ceiling", view.setting(Setting.MAX_ADDED_LINES)));
    }

    private static String followUp(View view, Input input) {
        return new Prompts(view)
                .render(
                        "decompose-reply",
                        Map.of(
                                "error",
                                        Family.of(view)
                                                .manifestError()
                                                .map(error -> "Your last manifest was refused: " + error)
                                                .orElse(""),
                                "replies", Text.blockquote(input.hasWords() ? input.text() : "Please try again."),
                                "ceiling", view.setting(Setting.MAX_ADDED_LINES)));
    }
}
