package orchestrator.stage.inreview;

import java.util.ArrayList;
import java.util.List;
import orchestrator.conversation.Conversation;
import orchestrator.engine.View;
import orchestrator.github.Author;
import orchestrator.github.Check;
import orchestrator.github.Checks;
import orchestrator.github.MergeRules;
import orchestrator.github.PullRequest;
import orchestrator.github.Review;

/** Words for what GitHub still asks before it lets a pull request be merged. */
record Obstacles(View view, Checks.Reading checks) {
    /** Empty when nothing is known to stand in the way. */
    String text() {
        var pull = view.pull();
        var base = view.target().baseBranch();
        var rules = view.github().merging().rules(base);
        boolean blocked = pull.mergeState() == PullRequest.MergeState.BLOCKED;
        var needs = new ArrayList<String>();
        if (pull.mergeState() == PullRequest.MergeState.BEHIND) {
            needs.add("the branch to be up to date with " + view.quoting().code(base)
                    + ". I rebase it when it is approved or the oldest, or now if you reply `/orchestrator rebase`");
        }
        if (reviewers(Review.State.APPROVED).size() < rules.approvals()) {
            needs.add(rules.approvals() == 1 ? "an approving review" : rules.approvals() + " approving reviews");
        }
        rules.checks().stream()
                .filter(name -> blocked || checks.otherApps())
                .filter(name -> checks.in(Check.State.PASSED).stream()
                        .noneMatch(check -> check.name().equals(name)))
                .forEach(
                        name -> needs.add("the required check " + view.quoting().code(name) + " to pass"));
        if (blocked) {
            reviewers(Review.State.CHANGES_REQUESTED).stream()
                    .filter(new Conversation(view)::trusts)
                    .forEach(author -> needs.add("a new review from %s, who asked for changes"
                            .formatted(view.quoting().code(author.login()))));
            rules.others().forEach(demand -> needs.add(words(demand) + ", if that is still missing"));
            if (needs.isEmpty()) {
                needs.add(
                        "what the branch protection of %s asks for, often a review. I may not read which: see the pull request's merge box"
                                .formatted(view.quoting().code(base)));
            }
        }
        return needs.isEmpty() ? "" : "Before GitHub allows the merge, it needs:\n\n- " + String.join("\n- ", needs);
    }

    /** Those whose last word, on whichever commit, is this. */
    private List<Author> reviewers(Review.State word) {
        return Review.lastWords(view.reviews().stream()).stream()
                .filter(review -> review.state() == word)
                .map(review -> review.summary().author())
                .toList();
    }

    private static String words(MergeRules.Demand demand) {
        return switch (demand) {
            case CODE_OWNER -> "a code owner's approval";
            case LAST_PUSH_APPROVED -> "an approval of the last push";
            case THREADS_RESOLVED -> "every review thread resolved";
            case SIGNATURES -> "signed commits";
            case DEPLOYMENTS -> "a successful deployment";
            case CODE_SCANNING -> "code scanning results";
            case WORKFLOWS -> "a pass of the required workflows";
            case BYPASS -> "someone who may bypass the restriction on updates";
        };
    }
}
