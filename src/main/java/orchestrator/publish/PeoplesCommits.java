package orchestrator.publish;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import orchestrator.config.Setting;
import orchestrator.engine.Branch;
import orchestrator.engine.Step;
import orchestrator.engine.View;
import orchestrator.git.History.Commit;
import orchestrator.state.Change;
import orchestrator.state.Park;
import orchestrator.text.Text;

/** No push takes a person's commit off the pull request, whatever an agent has done to the branch. */
record PeoplesCommits(View view) {

    /** The park for a candidate that would. A commit may be rebased or squashed, as long as its change stays. */
    Optional<Step> refuseLoss(Candidate candidate) {
        var gone = dropped(candidate);
        if (gone.isEmpty() || keepsTheFiles(candidate)) {
            return Optional.empty();
        }
        var theirs = gone.stream().filter(this::byAPerson).toList();
        var atStake = Stream.concat(
                theirs.stream(),
                gone.size() > theirs.size() ? squashedInto(view.pull().head()) : Stream.empty());
        var lost = view.git().patches().missingFrom(candidate.commit(), atStake.toList());
        return lost.isEmpty() ? Optional.empty() : Optional.of(park(candidate, lost));
    }

    /** Remembers the people's commits that the candidate squashes, so that a later push cannot lose them either. */
    Change squashedBy(Candidate candidate) {
        return WorkState.squashing(dropped(candidate).stream()
                .filter(commit -> keepsTheFiles(candidate) && byAPerson(commit))
                .map(Commit::id)
                .toList());
    }

    /** The pull request's own commits of which the candidate has neither the commit nor a copy. */
    private List<Commit> dropped(Candidate candidate) {
        var history = view.git().history();
        if (view.openPull().isEmpty()
                || history.contains(candidate.commit(), view.pull().head())) {
            return List.of();
        }
        var head = view.git().pullHead();
        var kept = history.between(head, candidate.commit());
        var ofTheBase = new ForkPoint(view).of(head);
        return history.between(candidate.commit(), head).stream()
                .filter(commit -> commit.parents().size() < 2 && !history.contains(ofTheBase, commit.id()))
                .filter(commit -> kept.stream().noneMatch(commit::sameOrigin))
                .toList();
    }

    private boolean keepsTheFiles(Candidate candidate) {
        var history = view.git().history();
        return history.commit(view.pull().head())
                .tree()
                .equals(history.commit(candidate.commit()).tree());
    }

    private boolean byAPerson(Commit commit) {
        var pushed = Branch.of(view).pushed();
        if (pushed.equals(Optional.of(commit.id()))) {
            // Ours under whatever name, unless we only rebased it.
            return !commit.authorEmail().equals(commit.committerEmail()) && !ourAddress(commit.authorEmail());
        }
        // Whatever came after our last push is a person's, even if the operator has given us their own address.
        return !ourAddress(commit.authorEmail())
                || pushed.filter(last -> view.git().history().contains(commit.id(), last))
                        .isPresent();
    }

    /** An App has an address of its own, and may have taken the issue over from a token. */
    boolean ourAddress(String email) {
        return email.equalsIgnoreCase(view.target().gitIdentity().get("GIT_AUTHOR_EMAIL"))
                || email.equalsIgnoreCase(view.setting(Setting.AGENT_GIT_EMAIL));
    }

    /** Those that no later commit has undone. */
    private Stream<Commit> squashedInto(String head) {
        var history = view.git().history();
        var squashed = WorkState.of(view).squashed().stream()
                .filter(history::has)
                .map(history::commit)
                .toList();
        var undone = view.git().patches().missingFrom(head, squashed);
        return squashed.stream().filter(commit -> !undone.contains(commit));
    }

    private Step park(Candidate candidate, List<Commit> lost) {
        return Step.park(
                Park.DIVERGED_BRANCH,
                Text.paragraphs(
                        "I did not push %s, because it would drop from #%d what I did not write:"
                                .formatted(candidate.commit(), view.pull().number()),
                        view.quoting().commits(lost)),
                "Reply, for example with \"rebase onto the pull request and keep %s\". If that work should go, have the developer revert it in a new commit."
                        .formatted(Text.head(lost.get(0).id(), 12)));
    }
}
