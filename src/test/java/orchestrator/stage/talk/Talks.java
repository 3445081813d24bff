package orchestrator.stage.talk;

import java.util.Map;
import orchestrator.demo.Replies;
import orchestrator.demo.github.Exchange;
import orchestrator.demo.github.LocalIssue;
import orchestrator.demo.github.PersonsGit;
import orchestrator.world.World;

/** Discussions for tests to start from. */
final class Talks {
    static final String BRANCH = "orchestrator/acme__widgets/issue-1";
    static final String WRITE_PLAN = Replies.commit("plans/issue-1.md", "The plan.\n", "docs: plan the widget (#1)");

    private Talks() {}

    /** The first issue, with a first round that does this in its worktree. */
    static LocalIssue whoseAgentRuns(World w, String shell) {
        w.script = run -> run.is("plan", "discussion", 1) ? run.behave().after(shell) : null;
        return w.open("Design the widget", "discussion");
    }

    /** The same, but that round is cut short by a pause, which is then lifted. */
    static LocalIssue afterADeadRound(World w, String shell) {
        var issue = whoseAgentRuns(w, shell);
        pauseDuringNextRun(w, issue);
        return issue;
    }

    static void pauseDuringNextRun(World w, LocalIssue issue) {
        var script = w.script;
        w.script = run -> {
            w.repo.addLabel(issue, "paused", World.MAINTAINER);
            return script.apply(run);
        };
        w.tick();
        w.script = script;
        w.repo.removeLabel(issue, "paused");
    }

    static boolean opensPull(Exchange request) {
        return request.write() && request.path().endsWith("/pulls");
    }

    static String amend(World w) {
        return w.repo.commit(BRANCH, Map.of("plans/issue-1.md", "A better plan.\n"), "docs: amend the plan");
    }

    static PersonsGit checkout(World w) {
        return new PersonsGit(w.worktree(w.repo.issue(1)));
    }

    static void loseCheckout(World w) {
        var clone = new PersonsGit(w.clonePath());
        clone.run("worktree", "remove", "--force", w.worktree(w.repo.issue(1)).toString());
        clone.run("branch", "-D", BRANCH);
    }
}
