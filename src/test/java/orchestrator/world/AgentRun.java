package orchestrator.world;

import orchestrator.demo.Replies;
import orchestrator.demo.ScriptedAgents;
import orchestrator.text.Digest;

/**
 * One agent process, as the agent saw it.
 *
 * @param role plan, dev or review
 * @param nth its place among the issue's runs of this role in this stage, from 1
 */
public record AgentRun(ScriptedAgents.Call call, String role, int issue, String stage, int nth) {
    static final String AFTER_A_SLIP = "could not use your last turn";

    public boolean isSecondTurn() {
        return prompt().contains(AFTER_A_SLIP);
    }

    public String prompt() {
        return call.prompt();
    }

    public boolean is(String wantedRole, String wantedStage, int wantedNth) {
        return role.equals(wantedRole) && stage.equals(wantedStage) && nth == wantedNth;
    }

    /** What a well-behaved agent does in this role and stage. */
    public ScriptedAgents.Reply behave() {
        if (role.equals("review")) {
            return verdict("APPROVED", "Looks right.");
        }
        if (role.equals("plan")) {
            return stage.equals("decomposing")
                    ? Replies.single("Small enough, take " + nth + ".")
                    : ScriptedAgents.Reply.saying("It works by polling (round " + nth + ").");
        }
        return switch (stage) {
            case "documenting" -> Replies.noDocs("Nothing to document, take " + nth + ".");
            case "resolving_conflict" ->
                ScriptedAgents.Reply.saying("Resolved.")
                        .after("echo both > shared.txt && git add -A && GIT_EDITOR=true git rebase --continue");
            case "validating" -> Replies.report("The work as it stands, take " + nth + ".");
            default ->
                Replies.report("Work for " + stage + ", take " + nth + ".")
                        .after(commit("work/issue-" + issue + ".txt", 3));
        };
    }

    public ScriptedAgents.Reply verdict(String verdict, String findings) {
        return Replies.verdict(call.directory(), verdict, findings, "true");
    }

    /** Shell commands that commit so many new lines. */
    public static String commit(String path, int lines) {
        return Replies.commit(path, (Digest.random(8) + "\n").repeat(lines), "feat: add the work");
    }

    @Override
    public String toString() {
        return role + "/" + stage + "#" + issue;
    }
}
