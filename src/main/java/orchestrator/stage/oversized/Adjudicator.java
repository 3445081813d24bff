package orchestrator.stage.oversized;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import orchestrator.agent.Ending;
import orchestrator.conversation.Conversation;
import orchestrator.conversation.Input;
import orchestrator.conversation.Quoted;
import orchestrator.engine.Journal;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.event.LateEvent;
import orchestrator.reply.Manifest;
import orchestrator.reply.Slice;
import orchestrator.review.ReportState;
import orchestrator.run.Launch;
import orchestrator.run.Ledger;
import orchestrator.run.Prompts;
import orchestrator.run.Run;
import orchestrator.run.Slip;
import orchestrator.run.Task;
import orchestrator.sizegate.Cycle;
import orchestrator.sizegate.GateEvents;
import orchestrator.sizegate.GateState;
import orchestrator.sizegate.Ruling;
import orchestrator.sizegate.SizeGate;
import orchestrator.split.Ancestry;
import orchestrator.split.Descent;
import orchestrator.state.Change;
import orchestrator.state.Park;
import orchestrator.text.Text;

/** The adjudicator's run, and the ruling that it leaves. */
record Adjudicator(View view, Cycle cycle) {
    private static final int ROOM_FOR_LATER_WRITES = 4096;
    static final int MAX_RATIONALE = 2048;
    private static final String CUT = " [... rationale truncated by the orchestrator]";
    private static final Set<String> CATEGORIES =
            Set.of("generated_artifacts", "scope_ambiguous", "unsafe_split", "lineage_bound");

    static boolean fits(View view, Change change) {
        return change.apply(view.state()).excess(ROOM_FOR_LATER_WRITES) <= 0;
    }

    /** The recorded ruling, if it is on this very candidate. */
    Optional<Ruling> ruling() {
        var gate = GateState.of(view);
        return gate.ruling().filter(ruling -> gate.adjudicated().equals(Optional.of(cycle.asAdjudicated())));
    }

    Step start() {
        return launch(Launch.fresh(Task.ADJUDICATE, prompt(), Quoted.NOTHING));
    }

    /** The question is dropped in a step of its own, so that a launch that is turned away never asks it again. */
    Step answer(Input input) {
        if (GateState.of(view).ruling().isPresent()) {
            return Step.of(GateState.ruled(Optional.empty()))
                    .then(Journal.progress(
                            view,
                            "Your answer went to the planner.",
                            Step.none()
                                    .say(":straight_ruler: Taking your answer to the planner (run %d)."
                                            .formatted(Ledger.of(view).used() + 1))))
                    .continueNow();
        }
        var followUp = new Prompts(view).render("adjudicate-reply", values(Text.blockquote(input.text())));
        return launch(Launch.resume(
                Task.ADJUDICATE, followUp, prompt(), input.quoted().commentsOnly()));
    }

    Step after(Run run) {
        boolean answered = !run.launch().quoted().upTo().isEmpty() && !Guidance.edited(view);
        var taken = new SizeGate(view)
                .baselineRenewed()
                .and(ReportState.draftAnswers(run.requirements()).onlyIf(!new Conversation(view).textEdited()));
        return view.after(taken.onlyIf(answered), next -> new Adjudicator(next, cycle).judge(run));
    }

    private Step judge(Run run) {
        if (run.ended(Ending.TIMED_OUT)) {
            return Step.park(Park.LATE_ADJUDICATOR_TIMEOUT, run.trouble(view));
        }
        return mutated().orElseGet(() -> {
            try {
                Manifest.require(run.spoke(), run.trouble(view));
                return record(
                        parse(view.quoting().secrets().redact(run.outcome().reply())));
            } catch (Manifest.Invalid e) {
                return Step.park(
                                Park.LATE_MANIFEST_INVALID,
                                run.spoke()
                                        ? "The planner's answer could not be used:\n\n"
                                                + view.quoting().words(e.why())
                                        : e.why())
                        .then(Slip.of("Your manifest is invalid: " + e.why()));
            }
        });
    }

    private Step launch(Launch launch) {

        var displaced = cycle.hold()
                .map(hold -> view.pull(hold.number()))
                .filter(pull -> pull.open() && !cycle.holdNotices().contains(pull.body()));
        if (displaced.isPresent()) {
            return GateEvents.failed(
                    view,
                    "plan_pr_hold_failed",
                    Step.park(
                            Park.LATE_PLAN_PR_HOLD_FAILED,
                            "Someone replaced my notice on #%d, so nothing there says that it must not be merged. Restore that description from its edit history."
                                    .formatted(displaced.get().number())));
        }
        var lost = new LostWorktree(view, cycle.candidate()).park(Park.LATE_WORKTREE_MISSING, !view.retrying());
        return lost.or(this::mutated)
                .orElseGet(() -> Step.start(launch.onDailyBudget())
                        .with(GateState.shownTo(cycle.asAdjudicated()), GateState.undecided()));
    }

    private Optional<Step> mutated() {
        var worktree = view.git().open();
        var changes = worktree.changes();
        return worktree.head().equals(cycle.candidate()) && changes.isEmpty()
                ? Optional.empty()
                : Optional.of(Step.park(
                        Park.LATE_WORKTREE_MUTATED,
                        Text.paragraphs(
                                "The worktree is no longer clean on the oversized commit, so the planner's answer does not count. Run `git reset --hard %s && git clean -fd` in %s."
                                        .formatted(
                                                cycle.candidate(),
                                                view.quoting()
                                                        .code(worktree.path().toString())),
                                view.quoting().paths(changes))));
    }

    private Step record(Ruling ruling) {
        var ruled = GateState.ruled(Optional.of(ruling));
        if (!fits(view, ruled)) {
            return Step.park(
                    Park.LATE_RESULT_UNRECORDABLE,
                    "The planner's answer is too long for my pinned comment, so it was not used.");
        }

        var children = ruling.children().isEmpty() ? null : ruling.children().size();
        return Step.of(ruled)
                .emit(new LateEvent.LateVerdict(
                        GateEvents.facts(view), GateEvents.name(ruling.verdict()), children, ruling.category()))
                .continueNow();
    }

    private Ruling parse(String reply) {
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
                return new Ruling(
                        Ruling.Decision.SINGLE,
                        named.isEmpty() ? null : category,
                        null,
                        manifest.text("split_blocker"),
                        rationale,
                        List.of());
            }
            case "question" -> {
                Manifest.require(
                        !manifest.text("question").isEmpty(), "question decision requires a non-empty question");
                return new Ruling(Ruling.Decision.QUESTION, category, manifest.text("question"), null, null, List.of());
            }
            case "split" -> {
                var slices = estimated(manifest.slices());
                return cycle.identity().maySplit()
                        ? new Ruling(
                                Ruling.Decision.SPLIT, named.isEmpty() ? null : category, null, null, rationale, slices)
                        : new Ruling(
                                Ruling.Decision.QUESTION,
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
        return new Prompts(view).render("adjudicate", values(""));
    }

    private Map<String, Object> values(String replies) {
        var identity = cycle.identity();
        return Map.of(
                "replies", replies,
                "scope", Descent.of(view).scope().orElse("(the whole issue)"),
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
                                        Ancestry.MAX_DEPTH),
                "may_split",
                        identity.maySplit()
                                ? "It may be split."
                                : "It may not be split again: answer `single`, or `question` with the category `lineage_bound`.");
    }
}
