package orchestrator.publish;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.git.History.Commit;
import orchestrator.git.Worktree;
import orchestrator.state.Change;
import orchestrator.state.Park;
import orchestrator.text.Text;

/**
 * Where a branch's own commits begin. After a force push to the base that is not the merge base: the commits between
 * the two were taken off the base on purpose, and must not come back as the branch's.
 */
public record ForkPoint(View view) {

    /** The newest commit under the head that the base has, or once had. */
    public String of(String head) {
        var history = view.git().history();
        var base = view.git().newestBase();
        return Stream.concat(WorkState.of(view).forkedFrom().stream(), view.git().formerBases().stream())
                .filter(history::has)
                .flatMap(former -> history.mergeBase(former, head).stream())
                .reduce(
                        history.mergeBase(base, head).orElse(base),
                        (newest, other) -> history.contains(other, newest) ? other : newest);
    }

    /** Whether the head stands on the base as it is now, and on nothing that was taken off it. */
    public boolean upToDate(String head) {
        var base = view.git().base();
        return view.git().history().contains(head, base) && of(head).equals(base);
    }

    /** What a rebase of the checkout onto the base would give. */
    public Worktree.Rebase trial() {
        var checkout = view.git().open();
        return checkout.trial(view.git().base(), upstream(checkout.head()));
    }

    /** What to give a rebase or a squash as the end of the base's commits. */
    public String upstream(String head) {
        var fork = of(head);
        var base = view.git().newestBase();
        return view.git().history().contains(base, fork) ? base : fork;
    }

    /** The park for a candidate that would publish such a commit anew, or a copy of one.  */
    Optional<Step> refuseReturn(Candidate candidate) {
        var history = view.git().history();
        var published = view.openPull().map(pull -> view.git().pullHead());
        var base = view.git().newestBase();
        var fork = of(candidate.commit());
        var removed = Stream.concat(Stream.of(fork), published.map(this::of).stream())
                .flatMap(former -> history.between(base, former).stream())
                .toList();
        List<Commit> back = removed.isEmpty()
                ? List.of()
                : history.between(base, candidate.commit()).stream()
                        .filter(commit -> published
                                .filter(head -> history.contains(head, commit.id()))
                                .isEmpty())
                        .filter(commit -> removed.stream().anyMatch(commit::sameOrigin))
                        .toList();
        if (back.isEmpty()) {
            return Optional.empty();
        }
        var name = view.target().baseBranch();
        return Optional.of(Step.park(
                Park.DIVERGED_BRANCH,
                Text.paragraphs(
                        "I did not push %s, because it would bring back what was forced off `%s`:"
                                .formatted(candidate.commit(), name),
                        view.quoting().commits(back)),
                "Reply, for example with \"rebase onto %s without %s\"."
                        .formatted(name, Text.head(back.get(0).id(), 12))));
    }

    /** What is recorded with the candidate's push. */
    Change noting(Candidate candidate) {
        return WorkState.forkingFrom(of(candidate.commit()));
    }
}
