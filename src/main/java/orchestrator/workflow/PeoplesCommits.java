package orchestrator.workflow;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import orchestrator.config.Setting;
import orchestrator.git.History.Commit;
import orchestrator.git.Patches;
import orchestrator.github.PullRequest;
import orchestrator.state.Key;
import orchestrator.state.Keys;
import orchestrator.state.Park;
import orchestrator.text.Text;

/** No push takes a person's commit off the pull request, whatever an agent has done to the branch. */
record PeoplesCommits(Pass pass) {
    /** People's commits that now live only inside a squash of ours, newest first. */
    private static final Key<List<String>> SQUASHED =
            Key.list("squashed_peoples_commits", String.class).removable();

    private static final int MAX_REMEMBERED = 20;

    /** The park for a candidate that would. A commit may be rebased or squashed, as long as its change stays. */
    Optional<Step> refuseLoss(Candidate candidate) {
        var history = pass.history();
        if (pass.findPull().filter(PullRequest::open).isEmpty()
                || history.contains(candidate.commit(), pass.pull().head())) {
            return Optional.empty();
        }
        var head = pass.checkouts().pullHead();
        var kept = history.between(head, candidate.commit());
        var ofTheBase = new ForkPoint(pass).of(head);
        var gone = history.between(candidate.commit(), head).stream()
                .filter(commit -> commit.parents().size() < 2 && !history.contains(ofTheBase, commit.id()))
                .filter(commit -> kept.stream().noneMatch(commit::sameOrigin))
                .toList();
        var theirs = gone.stream().filter(this::byAPerson).toList();
        if (history.commit(head)
                .tree()
                .equals(history.commit(candidate.commit()).tree())) {
            remember(theirs);
            return Optional.empty();
        }
        var atStake = Stream.concat(theirs.stream(), gone.size() > theirs.size() ? squashedInto(head) : Stream.empty());
        var lost = new Patches(pass.project().git()).missingFrom(candidate.commit(), atStake.toList());
        return lost.isEmpty() ? Optional.empty() : Optional.of(park(candidate, lost));
    }

    private boolean byAPerson(Commit commit) {
        var pushed = pass.state().get(Keys.PUSHED);
        if (pushed.equals(Optional.of(commit.id()))) {
            // Ours under whatever name, unless we only rebased it.
            return !commit.authorEmail().equals(commit.committerEmail()) && !ourAddress(commit.authorEmail());
        }
        // Whatever came after our last push is a person's, even if the operator has given us their own address.
        return !ourAddress(commit.authorEmail())
                || pushed.filter(last -> pass.history().contains(commit.id(), last))
                        .isPresent();
    }

    /** An App has an address of its own, and may have taken the issue over from a token. */
    private boolean ourAddress(String email) {
        return email.equalsIgnoreCase(pass.project().target().gitIdentity().get("GIT_AUTHOR_EMAIL"))
                || email.equalsIgnoreCase(pass.setting(Setting.AGENT_GIT_EMAIL));
    }

    private void remember(List<Commit> theirs) {
        if (!theirs.isEmpty()) {
            var all = Stream.concat(theirs.stream().map(Commit::id), pass.state().list(SQUASHED).stream());
            pass.state().set(SQUASHED, all.distinct().limit(MAX_REMEMBERED).toList());
        }
    }

    /** Those that no later commit has undone. */
    private Stream<Commit> squashedInto(String head) {
        var history = pass.history();
        var squashed = pass.state().list(SQUASHED).stream()
                .filter(history::has)
                .map(history::commit)
                .toList();
        var undone = new Patches(pass.project().git()).missingFrom(head, squashed);
        return squashed.stream().filter(commit -> !undone.contains(commit));
    }

    private Step park(Candidate candidate, List<Commit> lost) {
        return pass.parks()
                .park(
                        Park.DIVERGED_BRANCH,
                        Text.paragraphs(
                                "I did not push %s, because it would drop from #%d what I did not write:"
                                        .formatted(
                                                candidate.commit(), pass.pull().number()),
                                pass.quoting().commits(lost)),
                        "Reply, for example with \"rebase onto the pull request and keep %s\". If that work should go, have the developer revert it in a new commit."
                                .formatted(Text.head(lost.get(0).id(), 12)));
    }
}
