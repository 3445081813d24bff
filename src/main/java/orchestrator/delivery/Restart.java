package orchestrator.delivery;

import static java.util.stream.Collectors.joining;

import java.util.Optional;
import java.util.function.Function;
import orchestrator.config.Setting;
import orchestrator.conversation.Conversation;
import orchestrator.conversation.OperatorCommand;
import orchestrator.conversation.Steering;
import orchestrator.engine.Branch;
import orchestrator.engine.Journal;
import orchestrator.engine.MoveLabel;
import orchestrator.engine.PostComment;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.event.LateEvent;
import orchestrator.github.PullRequest;
import orchestrator.publish.AbandonPull;
import orchestrator.publish.DeleteBranch;
import orchestrator.publish.KeepWork;
import orchestrator.run.Seat;
import orchestrator.run.Session;
import orchestrator.sizegate.Cycle;
import orchestrator.sizegate.CycleId;
import orchestrator.sizegate.GateEvents;
import orchestrator.sizegate.GateState;
import orchestrator.sizegate.HoldPull;
import orchestrator.sizegate.Leftovers;
import orchestrator.split.Descent;
import orchestrator.split.Family;
import orchestrator.state.Change;
import orchestrator.state.Label;
import orchestrator.state.Markers;
import orchestrator.state.PinnedState;
import orchestrator.text.Text;

/** Begins an issue again from the base, with new sessions. What it has spent still counts, and its old work stays reachable. */
public record Restart(View view) {
    /** Asked before anything else, so that the command works in any state. */
    public static Step onCommand(View view, Function<View, Step> rest) {
        return Optional.of(view)
                .filter(any -> view.issue().open())
                .flatMap(any -> new Steering(view).pending(OperatorCommand.RESTART))
                .map(command -> new Restart(view)
                        .begin(
                                Steering.obeyed(command),
                                "restarted",
                                "comment-" + command.comment().id())
                        .continueNow())
                .orElseGet(() -> rest.apply(view));
    }

    /** For an issue whose size gate cycle a close has cancelled, once a person has taken `rejected` off. */
    public Step afterCancelling(Cycle cycle) {
        return begin(
                Steering.keptFrom(view.state()),
                "cancelled",
                "cycle-" + cycle.identity().cycleId());
    }

    private Step begin(Change remembered, String kind, String name) {
        var git = view.git();
        var target = target();
        var backup = "refs/orchestrator/%s/%s/issue-%d/%s"
                .formatted(kind, git.names().branchSegment(), view.number(), name);
        var fresh = PinnedState.BLANK.patchFor(Change.all(
                remembered,
                nextCycle().map(GateState::inCycle).orElse(Change.NONE),
                new Conversation(view).requirementsSeen(),
                Journal.noted("Restarted from the base branch.")));
        var restarted = view.with(new ForgetWork(fresh).change());
        var receipt = Cycle.of(restarted)
                .map(cycle -> cycle.marker("late-restart"))
                .orElse(Markers.receipt("restart " + name));
        var step = Step.of(new KeepWork(backup))
                .then(closePull())
                .then(new Leftovers(view).releaseSnapshots())
                // Left in place, the old commits would be taken for the new work.
                .then(new DeleteBranch(
                        git.branch(),
                        view.findPull()
                                .map(PullRequest::head)
                                .or(Branch.of(view)::pushed)
                                .orElse("")))
                .then(new ForgetWork(fresh))
                .then(new PostComment(view.number(), notice(backup), receipt, PostComment.Purpose.GREETING))
                .then(view.wears(target) ? Step.none() : Step.of(MoveLabel.of(view, target)));
        return Cycle.of(view)
                .map(old -> old.identity().cycleId())
                .map(old -> step.emit(
                                new LateEvent.LateRestart(GateEvents.facts(view), "pending", old, target.wireName()))
                        .emit(new LateEvent.LateRestart(GateEvents.facts(restarted), "reconciled", old, null)))
                .orElse(step);
    }

    /** A question or a discussion begins again as one, and is not built. A child must look at its siblings first. */
    private Label target() {
        boolean neverBuilt = view.wears(Label.DONE, Label.REJECTED) && !had(Seat.DEVELOPER) && !had(Seat.DECOMPOSER);
        if (view.wears(Label.DISCUSSION) || (neverBuilt && had(Seat.DISCUSSION))) {
            return Label.DISCUSSION;
        }
        if (view.wears(Label.QUESTION) || (neverBuilt && had(Seat.QUESTION))) {
            return Label.QUESTION;
        }
        return view.setting(Setting.DECOMPOSE) || Descent.of(view).parent().isPresent()
                ? Label.DECOMPOSING
                : Label.IMPLEMENTING;
    }

    private boolean had(Seat seat) {
        return Session.of(view, seat).spec().isPresent();
    }

    /** The size gate's markers and snapshots are named by their cycle, so no number is used twice. */
    private Optional<CycleId> nextCycle() {
        var gate = GateState.of(view);
        var descent = Descent.of(view);
        int root = gate.id().map(CycleId::rootIssue).orElse(descent.rootOr(view.number()));
        return gate.id()
                .map(CycleId::cycleId)
                .or(gate::retired)
                .map(last -> new CycleId(last + 1, 0, root, view.number(), descent.depth()));
    }

    private Step closePull() {
        var description = Cycle.of(view)
                .flatMap(Cycle::hold)
                .map(hold -> Step.of(new HoldPull(false)))
                .orElse(Step.none());
        return view.openPull()
                .map(pull -> description.then(new AbandonPull(pull.number())))
                .orElse(Step.none());
    }

    private String notice(String backup) {
        var checkout = view.git().checkout();
        var children = Family.of(view).children();
        return Text.paragraphs(
                ":arrows_counterclockwise: Starting again from `%s`, with new agent sessions. The runs and the cost so far still count."
                        .formatted(view.target().baseBranch()),
                view.openPull()
                        .map(pull -> "I have closed #" + pull.number() + ", which keeps the commits that were pushed.")
                        .orElse(""),
                checkout.exists() || checkout.branchTip().isPresent()
                        ? "The earlier work, uncommitted changes included, is kept in the daemon's clone as `" + backup
                                + "`."
                        : "",
                children.isEmpty()
                        ? ""
                        : "I no longer track the sub-issues %s, so close any that no longer apply."
                                .formatted(children.stream()
                                        .map(child -> "#" + child)
                                        .collect(joining(", "))));
    }
}
