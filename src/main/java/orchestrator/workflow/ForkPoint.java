package orchestrator.workflow;

import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import orchestrator.git.FormerBases;
import orchestrator.git.History.Commit;
import orchestrator.github.PullRequest;
import orchestrator.state.Key;
import orchestrator.state.Park;
import orchestrator.state.PinnedState;
import orchestrator.text.Text;

/**
 * Where a branch's own commits begin. After a force push to the base that is not the merge base: the commits between
 * the two were taken off the base on purpose, and must not come back as the branch's.
 */
public record ForkPoint(Pass pass) {
    /** The fork point of our last push, for a host that never saw the base as it was then. */
    private static final Key<String> RECORDED =
            Key.commit("forked_from_base_sha").removable();

    /** The newest commit under the head that the base has, or once had. */
    public String of(String head) {
        var history = pass.history();
        var base = pass.checkouts().newestBase();
        return Stream.concat(
                        pass.state().get(RECORDED).stream(),
                        new FormerBases(pass.project().git()).all().stream())
                .filter(history::has)
                .flatMap(former -> history.mergeBase(former, head).stream())
                .reduce(
                        history.mergeBase(base, head).orElse(base),
                        (newest, other) -> history.contains(other, newest) ? other : newest);
    }

    /** Whether the head stands on the base as it is now, and on nothing that was taken off it. */
    public boolean upToDate(String head) {
        var base = pass.checkouts().base();
        return pass.history().contains(head, base) && of(head).equals(base);
    }

    /** What to give a rebase or a squash as the end of the base's commits. */
    public String upstream(String head) {
        var fork = of(head);
        var base = pass.checkouts().newestBase();
        return pass.history().contains(base, fork) ? base : fork;
    }

    /** The park for a candidate that would publish such a commit anew, or a copy of one.  */
    Optional<Step> refuseReturn(Candidate candidate) {
        var history = pass.history();
        var published = pass.findPull()
                .filter(PullRequest::open)
                .map(pull -> pass.checkouts().pullHead());
        var base = pass.checkouts().newestBase();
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
        var name = pass.project().target().baseBranch();
        return Optional.of(pass.parks()
                .park(
                        Park.DIVERGED_BRANCH,
                        Text.paragraphs(
                                "I did not push %s, because it would bring back what was forced off `%s`:"
                                        .formatted(candidate.commit(), name),
                                pass.quoting().commits(back)),
                        "Reply, for example with \"rebase onto %s without %s\"."
                                .formatted(name, Text.head(back.get(0).id(), 12))));
    }

    /** The change of state that goes with the candidate's push. */
    Consumer<PinnedState> noting(Candidate candidate) {
        var fork = of(candidate.commit());
        return state -> state.set(RECORDED, fork);
    }
}
