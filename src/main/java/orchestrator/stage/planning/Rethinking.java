package orchestrator.stage.planning;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import orchestrator.conversation.Conversation;
import orchestrator.engine.Journal;
import orchestrator.engine.Parking;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.github.Issue;
import orchestrator.reply.Manifest;
import orchestrator.reply.Slice;
import orchestrator.run.Launch;
import orchestrator.run.Prompts;
import orchestrator.run.Run;
import orchestrator.run.Task;
import orchestrator.split.Family;
import orchestrator.state.Label;
import orchestrator.state.Markers;
import orchestrator.state.Park;
import orchestrator.text.Text;

/** A remark or an edit on a parent goes to the planner with the present children. They stay unless its plan changes. */
record Rethinking(View view) {
    private static final int MAX_BODY = 4000;

    /** The planner's run, if there is something new for it. */
    Optional<Step> ifAsked() {
        var conversation = new Conversation(view);
        var input = conversation.unread();
        boolean waits = plannerWaits(view);
        if (!conversation.drifted() && !(waits && input.hasContinue())) {
            return Optional.empty();
        }
        var prompt = new Prompts(view)
                .render(
                        "replan",
                        Map.of(
                                "children", listed(),
                                "own_work",
                                        Family.of(view).umbrella()
                                                ? "has no work of its own"
                                                : "has work of its own once they are done",
                                "news",
                                        Text.paragraphs(
                                                conversation.textEdited() ? "The issue has been edited." : "",
                                                Text.blockquote(input.text()))));
        return Optional.of(Step.start(
                waits
                        ? Launch.resume(Task.DECOMPOSE, prompt, prompt, input.quoted())
                        : Launch.fresh(Task.DECOMPOSE, prompt, input.quoted())));
    }

    /** Whether the planner asked a question, or failed. The children go on meanwhile. */
    static boolean plannerWaits(View view) {
        return Parking.cause(view)
                .filter(Set.of(
                        Park.DECOMPOSER_QUESTION,
                        Park.DECOMPOSER_SILENT,
                        Park.DECOMPOSER_TIMEOUT,
                        Park.DECOMPOSER_DIRTY,
                        Park.DECOMPOSER_INVALID_MANIFEST)::contains)
                .isPresent();
    }

    /** What follows from the planner's answer. The other step is that of an issue that is one piece of work. */
    Step decided(Run run, Manifest answer, Function<View, Step> single) {
        Manifest.require(
                Set.of("keep", "single", "split").contains(answer.decision()),
                "decision must be 'keep', 'single' or 'split'");
        if (!new Conversation(view).requirements().are(run.requirements())) {
            return Step.none().continueSoon();
        }
        return switch (answer.decision()) {
            case "keep" -> unchanged(answer);
            case "single" -> view.after(dropAllBut(List.of()), single);
            default -> split(answer);
        };
    }

    private Step split(Manifest answer) {
        var fit = present().filter(Rethinking::canStay).toList();
        var manifest = answer.withChildrenFrom(number -> fit.stream()
                .filter(child -> child.number() == number)
                .findFirst()
                .map(child -> new Slice(child.title(), child.body(), List.of(), null)));
        var plan = NewPlan.of(manifest.slices(), fit, view.quoting());
        var family = Family.of(view);
        if (manifest.umbrella() == family.umbrella() && plan.isThatOf(family)) {
            return unchanged(answer);
        }
        return new Splitting(view)
                .refusal(plan.added())
                .orElseGet(
                        () -> view.after(dropAllBut(plan.kept()), next -> new Splitting(next).begin(manifest, plan)));
    }

    private Step unchanged(Manifest answer) {
        return Step.none()
                .say(Text.paragraphs(
                        ":bookmark_tabs: The plan stays as it is.",
                        view.quoting().words(Text.head(answer.text("rationale"), MAX_BODY))))
                .continueNow();
    }

    /** The children are made under decomposing, which knows how to finish a split that was interrupted. */
    private Step dropAllBut(List<Integer> kept) {
        var dropped = Family.of(view).children().stream()
                .filter(child -> !kept.contains(child))
                .toList();
        return Step.of(Journal.planDropped(), new Lineage(view).snapshotKeptFor(dropped), Family.dissolved())
                .moveTo(Label.DECOMPOSING)
                .say(
                        Text.paragraphs(
                                ":pencil2: The plan has changed.",
                                kept.isEmpty() ? "" : "Kept: " + Replanning.named(kept) + ".",
                                dropped.isEmpty()
                                        ? ""
                                        : "Dropped: " + Replanning.named(dropped)
                                                + ". I no longer wait for them or release them, so close any that no longer apply."));
    }

    private Stream<Issue> present() {
        return Family.of(view).read(view).stream().flatMap(Optional::stream);
    }

    /** One that ended without a merge would only stop its parent again. */
    private static boolean canStay(Issue child) {
        var label = Label.of(child.labels());
        return !label.equals(Optional.of(Label.REJECTED))
                && (child.open()
                        || label.filter(Set.of(Label.DONE, Label.IN_REVIEW)::contains)
                                .isPresent());
    }

    private String listed() {
        var family = Family.of(view);
        return present()
                .map(child -> {
                    var needs = family.needed(child.number());
                    return Text.paragraphs(
                            "### #%d: %s".formatted(child.number(), child.title()),
                            "State: %s. Waits for: %s."
                                    .formatted(
                                            canStay(child)
                                                    ? Label.of(child.labels())
                                                            .map(Label::stage)
                                                            .orElse("no label")
                                                    : "ended without a merge",
                                            needs.isEmpty() ? "nothing" : Replanning.named(List.copyOf(needs))),
                            Text.blockquote(Text.cut(Markers.stripped(child.body()), MAX_BODY)));
                })
                .collect(joining("\n\n"));
    }
}
