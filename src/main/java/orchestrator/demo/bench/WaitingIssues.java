package orchestrator.demo.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import orchestrator.conversation.ReadState;
import orchestrator.conversation.Surface;
import orchestrator.demo.github.LocalRepository;
import orchestrator.engine.Branch;
import orchestrator.engine.OwnComments;
import orchestrator.git.Git;
import orchestrator.git.Names;
import orchestrator.review.DocsState;
import orchestrator.review.PingState;
import orchestrator.review.ReviewState;
import orchestrator.state.Change;
import orchestrator.state.Label;
import orchestrator.state.Markers;
import orchestrator.state.PinnedCodec;
import orchestrator.state.PinnedState;
import orchestrator.text.Digest;

/** Issues as the daemon leaves them once their pull request is ready to merge, last touched a day ago. */
final class WaitingIssues {
    private WaitingIssues() {}

    static List<Rig.Item> open(Rig rig) {
        var dayAgo = Instant.now().truncatedTo(ChronoUnit.SECONDS).minus(Duration.ofDays(1));
        var items = IntStream.range(0, rig.sizes.issues()).mapToObj(rig::open).toList();
        for (var repository : rig.repositories) {
            var head = repository.commit("work", Map.of("work.txt", "done\n"), "feat: add the work");
            var own = items.stream()
                    .filter(item -> item.repository() == repository)
                    .toList();
            var refs = own.stream()
                    .map(item -> "create refs/heads/" + branch(item) + " " + head + "\n")
                    .collect(joining());
            Git.output(repository.git.command("update-ref", "--stdin").withInput(refs.getBytes(UTF_8)));
            repository.refsMoved();
            own.forEach(item -> review(item, head, item.equals(items.get(0)) ? rig.sizes.comments() : 1));
            var time = dayAgo;
            for (var issue : repository.issues().stream()
                    .sorted(Comparator.comparing(each -> -each.number))
                    .toList()) {
                time = time.minusSeconds(1);
                issue.updated = time;
                for (var comment : issue.comments) {
                    comment.updated = time;
                }
            }
        }
        return items;
    }

    private static void review(Rig.Item item, String head, int comments) {
        var repository = item.repository();
        var issue = item.issue();
        var pull = repository.openPull(LocalRepository.BOT, issue.title, "Resolves #" + issue.number, branch(item));
        repository.addLabel(issue, Label.IN_REVIEW.wireName(), LocalRepository.BOT);
        var state = Change.all(
                        Change.each(List.of(Surface.values()), ReadState::begun),
                        ReadState.seen(Digest.sha256(issue.title, issue.body)),
                        Branch.named(branch(item)),
                        Branch.withPull(pull.number),
                        ReviewState.atRound(0),
                        DocsState.finished(head, DocsState.Result.NO_CHANGE),
                        PingState.pinged(head))
                .apply(PinnedState.BLANK);
        for (int n = 0; n < comments; n++) {
            long id = repository.comment(issue, LocalRepository.BOT, Markers.signed("Note " + n + ".")).id;
            state = Change.all(
                            OwnComments.with(id), ReadState.read(Surface.ISSUE, id), ReadState.read(Surface.PULL, id))
                    .apply(state);
        }
        repository.comment(issue, LocalRepository.BOT, PinnedCodec.render(state));
    }

    private static String branch(Rig.Item item) {
        return new Names(item.repository().slug).branch(item.issue().number);
    }
}
