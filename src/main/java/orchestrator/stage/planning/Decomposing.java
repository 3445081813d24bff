package orchestrator.stage.planning;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Map;
import java.util.Set;
import orchestrator.agent.Ending;
import orchestrator.config.Setting;
import orchestrator.state.Family;
import orchestrator.state.Keys;
import orchestrator.state.Label;
import orchestrator.state.Park;
import orchestrator.text.Text;
import orchestrator.workflow.Launch;
import orchestrator.workflow.Pass;
import orchestrator.workflow.Run;
import orchestrator.workflow.Stage;
import orchestrator.workflow.Step;
import orchestrator.workflow.Task;
import orchestrator.workflow.conversation.Input;
import orchestrator.workflow.reply.Manifest;

/** Decomposing: a read-only agent decides whether the issue is one piece of work or several. */
public final class Decomposing implements Stage {
    private static final int MAX_FILES = 100;

    @Override
    public Step next(Pass pass) {
        var state = pass.state();
        boolean splitBegun = state.has(Family.EXPECTED_CHILDREN)
                || !state.list(Family.CHILDREN).isEmpty();
        if (splitBegun ? pass.conversation().drifted() : pass.conversation().edited()) {
            return Replanning.reset(pass).again();
        }
        if (splitBegun) {
            return state.parked() ? Step.none() : new Splitting(pass).resume();
        }
        if (!pass.setting(Setting.DECOMPOSE)) {
            state.unpark();
            pass.conversation().readAll();
            return Step.none()
                    .moveTo(Waiting.waitsForSiblings(pass) ? Label.BLOCKED : Label.IMPLEMENTING)
                    .again();
        }
        if (!state.parked()) {
            return Step.none()
                    .launch(Launch.fresh(
                                    Task.DECOMPOSE,
                                    prompt(pass),
                                    pass.conversation().unread().quoted())
                            .onDailyBudget());
        }
        // Its parks are all pinned alike, so a bare continue is allowed on each.
        var input = pass.conversation().unread();
        return input.hasWords() || input.hasContinue()
                ? Step.none().launch(Launch.resume(Task.DECOMPOSE, followUp(pass, input), prompt(pass), input.quoted()))
                : Step.none();
    }

    @Override
    public Step after(Run run, Pass pass) {
        var parks = pass.parks();
        var scratch = pass.checkouts().of(Task.DECOMPOSE);
        var changes = scratch.exists() ? scratch.changes() : List.<String>of();
        if (!run.ended(Ending.TIMED_OUT) && (run.committed() || !changes.isEmpty())) {
            return parks.park(
                    Park.DECOMPOSER_DIRTY,
                    Text.paragraphs(
                            "The decomposer must only read, but it " + (run.committed() ? "committed" : "changed files")
                                    + ". I ignored its answer and kept its worktree for you to inspect, until its next run.",
                            pass.quoting().paths(changes)));
        }
        scratch.remove();
        if (!run.spoke()) {
            return parks.park(
                    run.ended(Ending.TIMED_OUT) ? Park.DECOMPOSER_TIMEOUT : Park.DECOMPOSER_SILENT,
                    run.trouble(pass),
                    "Reply `/orchestrator continue` to try again, or reply with guidance.");
        }
        try {
            return Manifest.in(run.outcome().reply(), "orchestrator-manifest")
                    .map(manifest -> decided(pass, run, manifest))
                    .orElseGet(() -> parks.park(
                            Park.DECOMPOSER_QUESTION,
                            "The decomposer needs your input:\n\n"
                                    + pass.quoting().words(run.outcome().reply()),
                            "Reply here to answer."));
        } catch (Manifest.Invalid e) {
            pass.state().set(Keys.MANIFEST_ERROR, Text.head(e.why(), 300));
            return parks.park(
                    Park.DECOMPOSER_INVALID_MANIFEST,
                    "The decomposer's manifest is invalid, so I created nothing:\n\n"
                            + pass.quoting().words(e.why()),
                    "Reply `/orchestrator continue` to have it try again, or reply with guidance.");
        }
    }

    private static Step decided(Pass pass, Run run, Manifest manifest) {
        Manifest.require(
                Set.of("single", "split").contains(manifest.decision()), "decision must be 'single' or 'split'");
        pass.state().clear(Keys.MANIFEST_ERROR);
        boolean unedited = pass.conversation().requirements().are(run.requirements());
        if (manifest.decision().equals("split")) {
            // Children of requirements that changed during the run would be orphans at once.
            return unedited ? new Splitting(pass).begin(manifest) : Step.none().goOn(pass);
        }
        pass.state().set(Keys.DECOMPOSED_AT, pass.now());
        var said = Step.none().say(groundwork(pass, manifest));
        if (Waiting.waitsForSiblings(pass)) {
            return said.moveTo(Label.BLOCKED);
        }
        // When polling, ready would be left at once, and one write can carry both moves.
        return said.moveTo(Label.READY).then(unedited && !pass.turn().once() ? Ready.handOver(pass) : Step.none());
    }

    /** What the decomposer found out, for the developer to inherit. */
    private static String groundwork(Pass pass, Manifest manifest) {
        var quoting = pass.quoting();
        var files = manifest.affectedFiles().stream()
                .limit(MAX_FILES)
                .map(file -> "- " + quoting.code(file))
                .collect(joining("\n"));
        var rationale = manifest.text("rationale");
        var notes = manifest.text("notes");
        return Text.paragraphs(
                ":mag: decomposer says this fits one context: "
                        + (rationale.isEmpty() ? "(no rationale provided)" : quoting.inert(rationale)),
                files.isEmpty() ? "" : "**Affected files:**\n" + files,
                notes.isEmpty() ? "" : "**Implementation notes:**\n" + quoting.inert(notes));
    }

    private static String prompt(Pass pass) {
        return pass.prompts().render("decompose", Map.of("ceiling", pass.setting(Setting.MAX_ADDED_LINES)));
    }

    private static String followUp(Pass pass, Input input) {
        return pass.prompts()
                .render(
                        "decompose-reply",
                        Map.of(
                                "error",
                                        pass.state()
                                                .get(Keys.MANIFEST_ERROR)
                                                .map(error -> "Your last manifest was refused: " + error)
                                                .orElse(""),
                                "replies", Text.blockquote(input.hasWords() ? input.text() : "Please try again."),
                                "ceiling", pass.setting(Setting.MAX_ADDED_LINES)));
    }
}
