package orchestrator.stage.late;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import orchestrator.agent.Ending;
import orchestrator.event.LateEvent;
import orchestrator.state.Keys;
import orchestrator.state.Park;
import orchestrator.state.PinnedCodec;
import orchestrator.state.PinnedState;
import orchestrator.state.Slice;
import orchestrator.state.late.Late;
import orchestrator.state.late.LateCycle;
import orchestrator.text.Text;
import orchestrator.workflow.Launch;
import orchestrator.workflow.Ledger;
import orchestrator.workflow.Pass;
import orchestrator.workflow.Run;
import orchestrator.workflow.Step;
import orchestrator.workflow.Task;
import orchestrator.workflow.conversation.Input;
import orchestrator.workflow.conversation.Quoted;
import orchestrator.workflow.late.LateEvents;
import orchestrator.workflow.reply.Manifest;

/** The adjudicator's run, and the ruling that it leaves. */
record Adjudicator(Pass pass, LateCycle cycle) {
    private static final int ROOM_FOR_LATER_WRITES = 4096;
    static final int MAX_RATIONALE = 2048;
    private static final String CUT = " [... rationale truncated by the orchestrator]";
    private static final Set<String> CATEGORIES =
            Set.of("generated_artifacts", "scope_ambiguous", "unsafe_split", "lineage_bound");

    static boolean fits(PinnedState state) {
        return PinnedCodec.render(state).length() + ROOM_FOR_LATER_WRITES <= PinnedCodec.LIMIT;
    }

    /** The recorded ruling, if it is on this very candidate. */
    Optional<Late.Ruling> ruling() {
        return pass.state()
                .get(Late.RULING)
                .filter(ruling -> pass.state().holds(Late.ADJUDICATED, cycle.asAdjudicated()));
    }

    Step start() {
        return launch(Launch.fresh(Task.ADJUDICATE, prompt(), Quoted.NOTHING));
    }

    /** The question is dropped in a step of its own, so that a launch that is turned away never asks it again. */
    Step answer(Input input) {
        if (pass.state().has(Late.RULING)) {
            pass.state().clear(Late.RULING);
            return Step.none()
                    .say(":straight_ruler: Taking your answer to the adjudicator (run %d)."
                            .formatted(new Ledger(pass).used() + 1))
                    .again();
        }
        var followUp = pass.prompts().render("adjudicate-reply", values(Text.blockquote(input.text())));
        return launch(Launch.resume(Task.ADJUDICATE, followUp, prompt(), Guidance.quoted(input)));
    }

    Step after(Run run) {
        var parks = pass.parks();
        if (!run.launch().quoted().upTo().isEmpty() && !Guidance.edited(pass)) {
            Guidance.renew(pass);
            if (pass.state()
                    .get(Keys.REQUIREMENTS)
                    .filter(pass.conversation().requirements()::editedSince)
                    .isEmpty()) {
                Guidance.workStands(pass, run.requirements());
            }
        }
        if (run.ended(Ending.TIMED_OUT)) {
            return parks.park(Park.LATE_ADJUDICATOR_TIMEOUT, run.trouble(pass));
        }
        return mutated().orElseGet(() -> {
            try {
                Manifest.require(run.spoke(), run.trouble(pass));
                return record(
                        parse(pass.quoting().secrets().redact(run.outcome().reply())));
            } catch (Manifest.Invalid e) {
                return parks.park(
                        Park.LATE_MANIFEST_INVALID,
                        run.spoke()
                                ? "The adjudicator's manifest is invalid:\n\n"
                                        + pass.quoting().words(e.why())
                                : e.why());
            }
        });
    }

    private Step launch(Launch launch) {
        var state = pass.state();
        var displaced = cycle.hold()
                .map(hold -> pass.pull(hold.number()))
                .filter(pull -> pull.open() && !cycle.holdNotices().contains(pull.body()));
        if (displaced.isPresent()) {
            LateEvents.failure(pass, "plan_pr_hold_failed");
            return pass.parks()
                    .park(
                            Park.LATE_PLAN_PR_HOLD_FAILED,
                            "Someone replaced my notice on #%d, so nothing there says that it must not be merged. Restore that description from its edit history."
                                    .formatted(displaced.get().number()));
        }
        var lost = new LostWorktree(pass, cycle.candidate())
                .park(Park.LATE_WORKTREE_MISSING, !pass.parks().retrying());
        return lost.or(this::mutated).orElseGet(() -> {
            state.set(Late.PHASE, Late.Phase.ADJUDICATING);
            state.set(Late.ADJUDICATED, cycle.asAdjudicated());
            state.clear(Late.RULING, Late.AUTHORIZATION);
            return Step.none().launch(launch.onDailyBudget());
        });
    }

    private Optional<Step> mutated() {
        var worktree = pass.checkouts().open();
        var changes = worktree.changes();
        return worktree.head().equals(cycle.candidate()) && changes.isEmpty()
                ? Optional.empty()
                : Optional.of(pass.parks()
                        .park(
                                Park.LATE_WORKTREE_MUTATED,
                                Text.paragraphs(
                                        "The worktree is no longer clean on the held commit, so no ruling counts. Run `git reset --hard %s && git clean -fd` in %s."
                                                .formatted(
                                                        cycle.candidate(),
                                                        pass.quoting()
                                                                .code(worktree.path()
                                                                        .toString())),
                                        pass.quoting().paths(changes))));
    }

    private Step record(Late.Ruling ruling) {
        var ruled = pass.state().copy();
        ruled.set(Late.RULING, ruling);
        if (!fits(ruled)) {
            return pass.parks()
                    .park(
                            Park.LATE_RESULT_UNRECORDABLE,
                            "The adjudicator's ruling is too long for my pinned comment, so it was not used.");
        }
        pass.state().revertTo(ruled);
        var children = ruling.children().isEmpty() ? null : ruling.children().size();
        return Step.none()
                .emit(new LateEvent.LateVerdict(
                        LateEvents.of(ruled), LateEvents.name(ruling.verdict()), children, ruling.category()))
                .again();
    }

    private Late.Ruling parse(String reply) {
        var manifest = Manifest.in(reply, "orchestrator-late-manifest")
                .orElseThrow(() ->
                        new Manifest.Invalid("expected one orchestrator-late-manifest block at the end of the reply"));
        var named = Text.lower(manifest.text("category")).replace(' ', '_');
        var category = CATEGORIES.contains(named) ? named : "unknown";
        var whole = manifest.text("rationale");
        var rationale = whole.isEmpty()
                ? null
                : Text.length(whole) > MAX_RATIONALE ? Text.head(whole, MAX_RATIONALE - CUT.length()) + CUT : whole;
        switch (manifest.decision()) {
            case "single" -> {
                Manifest.require(
                        !manifest.text("split_blocker").isEmpty(),
                        "single decision requires a non-empty split_blocker");
                return new Late.Ruling(
                        Late.Ruling.Decision.SINGLE,
                        named.isEmpty() ? null : category,
                        null,
                        manifest.text("split_blocker"),
                        rationale,
                        List.of());
            }
            case "question" -> {
                Manifest.require(
                        !manifest.text("question").isEmpty(), "question decision requires a non-empty question");
                return new Late.Ruling(
                        Late.Ruling.Decision.QUESTION, category, manifest.text("question"), null, null, List.of());
            }
            case "split" -> {
                var slices = estimated(manifest.slices());
                return cycle.identity().maySplit()
                        ? new Late.Ruling(
                                Late.Ruling.Decision.SPLIT,
                                named.isEmpty() ? null : category,
                                null,
                                null,
                                rationale,
                                slices)
                        : new Late.Ruling(
                                Late.Ruling.Decision.QUESTION,
                                "lineage_bound",
                                "This work has been split as often as it may be. Should it land whole, or will you split it by hand?",
                                null,
                                null,
                                List.of());
            }
            default -> throw new Manifest.Invalid("decision must be 'single', 'split', or 'question'");
        }
    }

    private List<Slice> estimated(List<Slice> slices) {
        for (int index = 0; index < slices.size(); index++) {
            int estimate = requireNonNullElse(slices.get(index).estimatedAddedLines(), 0);
            Manifest.require(estimate >= 1, "child " + index + " needs an estimated_added_lines of 1 or more");
            Manifest.require(
                    estimate < ceiling(),
                    "child %d declares an estimated_added_lines of %d, which is not below the ceiling of %d"
                            .formatted(index, estimate, ceiling()));
        }
        return slices;
    }

    private int ceiling() {
        return requireNonNull(cycle.measured().threshold());
    }

    private String prompt() {
        return pass.prompts().render("adjudicate", values(""));
    }

    private Map<String, Object> values(String replies) {
        var identity = cycle.identity();
        return Map.of(
                "replies", replies,
                "scope", pass.state().get(Late.DECLARED_SCOPE).orElse("(the whole issue)"),
                "candidate", cycle.candidate(),
                "base_commit", cycle.measured().baseSha(),
                "additions", requireNonNull(cycle.measured().additions()),
                "ceiling", ceiling(),
                "sample", Math.max(1, Math.min(250, ceiling() / 2)),
                "lineage",
                        "The root issue is #%d, and this one is %s of at most %d splits below it."
                                .formatted(
                                        identity.rootIssue(),
                                        requireNonNullElse(identity.lineageDepth(), "an unknown number"),
                                        Late.MAX_DEPTH),
                "may_split",
                        identity.maySplit()
                                ? "It may be split."
                                : "It may not be split again: answer `single`, or `question` with the category `lineage_bound`.");
    }
}
