package orchestrator.upgrade;

import java.util.List;
import java.util.stream.Stream;
import orchestrator.demo.github.LocalRepository;
import orchestrator.demo.github.PersonsGit;
import orchestrator.world.AgentRun;
import orchestrator.world.World;

/**
 * An agent run, by what it had to work on. A run that equals a finished one is that one paid for again.
 *
 * @param tree the files of the checkout's commit; empty for a planner, which changes none
 * @param heard how many comments people had written by then
 */
record PaidRun(int issue, String role, String stage, String tree, long heard) {
    /** As things stand now: for a finished run what it left, and for a new one what it finds. */
    static PaidRun of(World world, AgentRun run) {
        var tree =
                run.role().equals("plan") ? "" : new PersonsGit(run.call().directory()).run("rev-parse", "HEAD^{tree}");
        long heard = world.repo.issues().stream()
                .flatMap(issue -> Stream.of(issue.comments, issue.inlineComments, issue.reviews))
                .flatMap(List::stream)
                .filter(comment -> !comment.author.equals(LocalRepository.BOT))
                .count();
        return new PaidRun(run.issue(), run.role(), run.stage(), tree, heard);
    }
}
