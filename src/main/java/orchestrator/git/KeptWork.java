package orchestrator.git;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import orchestrator.text.Disk;
import orchestrator.text.Text;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What a host had of an issue that another host has taken over. None of it is deleted, and none of it is pushed. */
public record KeptWork(Clone repository) {
    private static final Logger LOG = LoggerFactory.getLogger(KeptWork.class);
    private static final Pattern FOLDER = Pattern.compile("issue-([1-9]\\d{0,8})");

    /** The issues that have a checkout on this host. */
    public List<Integer> checkedOut() {
        return Disk.list(repository.worktrees()).stream()
                .map(folder -> FOLDER.matcher(String.valueOf(folder.getFileName())))
                .filter(Matcher::matches)
                .map(name -> Integer.valueOf(name.group(1)))
                .toList();
    }

    /** The refs that keep unpushed commits. */
    public List<String> refs() {
        return repository.history().refs(prefix()).keySet().stream().sorted().toList();
    }

    /** Takes the issue's checkout and branch out of use, so that its next one begins from the remote. */
    public void setAside(int issue) {
        var names = repository.names();
        for (var branch : List.of(names.branch(issue), Names.legacyBranch(issue))) {
            var worktree = repository.worktree(issue, branch);
            // The older name is the same in every repository of a shared clone, so only a checkout on it proves it
            // ours.
            if (branch.equals(names.branch(issue)) ? !onOlderBranch(issue) : worktree.onItsBranch()) {
                setAside(issue, branch, worktree);
            }
        }
    }

    private boolean onOlderBranch(int issue) {
        return repository.worktree(issue, Names.legacyBranch(issue)).onItsBranch();
    }

    private void setAside(int issue, String branch, Worktree worktree) {
        if (!repository.hasWorktree(issue) && (worktree.branchTip().isEmpty() || worktree.checkedOutElsewhere())) {
            return;
        }
        var heads = Stream.concat(worktree.lastHead().stream(), worktree.branchTip().stream())
                .distinct()
                .toList();
        var name = repository.target().slug() + "#" + issue;
        for (var head : heads) {
            if (!pushed(branch, head)) {
                var ref = prefix() + "issue-" + issue + "/" + Text.head(head, 12);
                repository.setRef(ref, head);
                LOG.warn("{}: another host has taken it over. Commits that were not pushed are kept as {}", name, ref);
            }
        }
        if (repository.hasWorktree(issue) && !spotless(worktree)) {
            LOG.warn("{}: another host has taken it over. Uncommitted files are kept in {}", name, worktree.setAside());
        }
        worktree.removeWithBranch();
    }

    private boolean pushed(String branch, String commit) {
        var remote = repository.remote();
        return Stream.concat(remote.tracked(branch).stream(), remote.trackedBase().stream())
                .anyMatch(tip -> repository.history().contains(tip, commit));
    }

    private boolean spotless(Worktree worktree) {
        try {
            return worktree.exists()
                    && new Disposal(repository).obstacle(worktree).isEmpty();
        } catch (GitFailure unreadable) {
            return false;
        }
    }

    private String prefix() {
        return "refs/orchestrator/kept/" + repository.names().branchSegment() + "/";
    }
}
