package orchestrator.stage.talk;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import orchestrator.github.PullRequest;
import orchestrator.state.Keys;
import orchestrator.state.Label;
import orchestrator.state.Park;
import orchestrator.text.Text;
import orchestrator.workflow.Guard;
import orchestrator.workflow.Pass;
import orchestrator.workflow.Seat;
import orchestrator.workflow.Step;

/** A person has moved a question or a discussion on to be built. Nothing that its agent left may pass as the developer's work. */
public final class HandOver implements Guard {
    @Override
    public Optional<Step> check(Pass pass) {
        var state = pass.state();
        if (!pass.wears(Label.IMPLEMENTING, Label.READY, Label.DECOMPOSING)) {
            return Optional.empty();
        }
        if (state.park().filter(park -> park.of(Label.QUESTION)).isPresent()) {
            return Optional.of(unsafe(pass, Optional.empty())
                    .map(why -> refuse(pass, Park.QUESTION_UNSAFE_RELABEL, why))
                    .orElseGet(() -> accept(pass)));
        }
        if (state.park().filter(park -> park.of(Label.DISCUSSION)).isEmpty()
                && !state.is(Keys.ROUND_OPEN)
                && !state.has(Keys.PLAN_PUBLISHING)
                && !state.has(Keys.PLAN_PATH)) {
            return Optional.empty();
        }
        var why = state.has(Keys.PLAN_PUBLISHING)
                ? Optional.of(
                        "Its plan is still being published. Change the label back to `discussion` to finish that first.")
                : unsafe(pass, state.get(Keys.ROUND_ANCHOR));
        return Optional.of(why.map(reason -> refuse(pass, Park.DISCUSSION_UNSAFE_RELABEL, reason))
                .orElseGet(() -> accept(pass)));
    }

    private static Optional<String> unsafe(Pass pass, Optional<String> anchor) {
        var worktree = pass.checkouts().worktree();
        var changes = worktree.exists() ? worktree.changes() : List.<String>of();
        var pull = pass.findPull();
        boolean baseWillDo = anchor.isEmpty()
                || pull.filter(plan -> plan.state() == PullRequest.State.MERGED).isPresent();
        boolean moved = Stream.concat(
                        worktree.branchTip().stream(), worktree.exists() ? Stream.of(worktree.head()) : Stream.empty())
                .anyMatch(tip -> !anchor.equals(Optional.of(tip))
                        && pull.filter(plan -> plan.head().equals(tip)).isEmpty()
                        && !(baseWillDo
                                && pass.history().contains(pass.checkouts().base(), tip)));
        return !moved && changes.isEmpty()
                ? Optional.empty()
                : Optional.of(Text.paragraphs(
                        "Its worktree has changes or commits that nobody has vouched for. Run `git reset --hard %s && git clean -fd` there, and I will start."
                                .formatted(anchor.orElse(pass.project().target().baseRef())),
                        pass.quoting().paths(changes)));
    }

    private static Step refuse(Pass pass, Park park, String why) {
        return pass.parks()
                .parkOnce(park, "I can't start building this issue yet.", why)
                .retryLater();
    }

    private static Step accept(Pass pass) {
        var state = pass.state();
        var plan = pass.findPull().filter(pull -> state.has(Keys.PLAN_PATH));
        if (plan.isPresent()) {
            var start = plan.get().open()
                    ? pass.checkouts().pullHead()
                    : pass.checkouts().base();
            pass.checkouts().open().reset(start);
            state.set(Keys.PLAN_COMMIT, plan.get().head());
            state.set(Keys.PUSHED, plan.get().head());
            state.set(Keys.INHERITED, start);
        }
        state.clear(Keys.PLAN_PATH, Keys.ROUND_BRANCH, Keys.ROUND_ANCHOR, Keys.ROUND_BASE, Keys.ROUND_OPEN);
        state.unpark();
        state.set(Keys.REQUIREMENTS, pass.conversation().requirements().hash());
        pass.conversation().readAll();
        Seat.DEVELOPER.dropSession(pass);
        return Step.none().again();
    }
}
