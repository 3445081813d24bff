package orchestrator.git;

import static orchestrator.git.Site.sh;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import orchestrator.process.Threads;
import orchestrator.text.Disk;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class CheckoutsHealTest {
    @AutoClose
    private final Site site = new Site();

    private final Clone clone = site.open();

    @Test
    void commitsAndEditsSurviveWhateverIsLostAroundThem() {
        var worktree = site.worktree(clone);
        var head = sh(
                worktree.path(),
                "echo a > a.txt; git add -A; git commit -qm a; echo edit >> a.txt; echo new > b.txt; git rev-parse HEAD");
        for (var damage : List.of(
                "rm $(git rev-parse --git-dir)/index",
                ": > $(git rev-parse --git-dir)/index",
                "rm $(git rev-parse --git-common-dir)/refs/heads/" + Site.BRANCH,
                "rm .git",
                "rm -r $(git rev-parse --git-dir) README.md")) {
            sh(worktree.path(), damage);
            assertThat(worktree.exists()).as(damage).isFalse();

            worktree.create(worktree.lastHead().orElseThrow());

            assertThat(worktree.head()).as(damage).isEqualTo(head);
            assertThat(worktree.changes()).as(damage).containsExactly("a.txt", "b.txt");
        }
        Disk.delete(worktree.path());
        worktree.create(worktree.lastHead().orElseThrow());
        assertThat(sh(worktree.path(), "git rev-parse HEAD; git status --short; git worktree list | wc -l"))
                .isEqualTo(head + "\n2");
    }

    @Test
    void aRebaseGoesOnAfterItsIndexIsLostAndItsFolderMoved() {
        var worktree = site.worktree(clone);
        sh(worktree.path(), "echo mine > shared.txt; git commit -qam mine");
        site.repo.commit("main", Map.of("shared.txt", "theirs\n"), "theirs");
        assertThat(worktree.rebase(site.base(clone))).isEqualTo(new Worktree.Rebase.Conflicted(List.of("shared.txt")));
        sh(worktree.path(), "echo both > shared.txt; rm $(git rev-parse --git-dir)/index");
        sh(site.deployment.folder, "mv worktrees moved; ln -s moved linked");
        site.deployment.settings.put("WORKTREES_DIR", site.deployment.folder + "/logs/../linked");

        var moved = site.open().worktree(1, Site.BRANCH);
        moved.create(moved.lastHead().orElseThrow());

        assertThat(
                        sh(
                                moved.path(),
                                "git worktree prune; git add -A; GIT_EDITOR=true git rebase --continue >&2; git log --format=%s -2; cat shared.txt"))
                .isEqualTo("mine\ntheirs\nboth");
        assertThat(moved.onItsBranch()).isTrue();
    }

    @Test
    void aFolderOfUnknownFilesIsSetAsideAndADeadProcessesLocksAreCleared() {
        var worktree = clone.worktree(1, Site.BRANCH);
        Disk.write(worktree.path().resolve("notes.txt"), "mine");
        Disk.write(site.root.resolve(".git/refs/heads/" + Site.BRANCH + ".lock"), "");
        worktree.create(site.base(clone));

        assertThat(worktree.changes()).isEmpty();
        assertThat(sh(worktree.path(), "cat ../.set-aside/issue-1-*/notes.txt")).isEqualTo("mine");

        sh(worktree.path(), "cd $(git rev-parse --git-dir); touch index.lock HEAD.lock");
        worktree.mend();
        sh(worktree.path(), "git commit -q --allow-empty -m works");
    }

    @Test
    void manyWorktreesAreMadeAtOnceFromOneFetch() {
        site.repo.commit("main", Map.of("new.txt", "new\n"), "new");
        var fetches = new AtomicInteger();
        site.deployment.github.listener =
                served -> fetches.addAndGet(served.request().path().endsWith("/info/refs") ? 1 : 0);

        var made = IntStream.rangeClosed(1, 8)
                .mapToObj(issue -> Threads.IO.submit(() -> {
                    var worktree = clone.worktree(issue, clone.names().branch(issue));
                    worktree.create(site.base(clone));
                    return worktree;
                }))
                .toList();

        assertThat(made)
                .allSatisfy(
                        worktree -> assertThat(Threads.await(worktree).path().resolve("new.txt"))
                                .exists());
        assertThat(fetches).hasValue(1);
    }

    @Test
    void aBranchThatAPersonIsRebasingCountsAsCheckedOut() {
        var worktree = site.worktree(clone);
        sh(
                site.root,
                "git checkout -q --ignore-other-worktrees " + Site.BRANCH
                        + "; GIT_SEQUENCE_EDITOR='echo break >' git rebase -q -i HEAD");

        assertThat(worktree.checkedOutElsewhere()).isTrue();
    }

    @Test
    void aBranchThatAPersonHasCheckedOutOutlivesItsWorktree() {
        var worktree = site.worktree(clone);
        assertThat(worktree.checkedOutElsewhere()).isFalse();
        sh(
                site.root,
                "git checkout -q --ignore-other-worktrees " + Site.BRANCH + "; git commit -q --allow-empty -m mine");

        worktree.removeWithBranch();

        assertThat(worktree.path()).doesNotExist();
        assertThat(sh(site.root, "git log -1 --format=%s")).isEqualTo("mine");
    }

    @Test
    void oldScratchFoldersGoAndPacksAreMergedWithoutLosingAnObject() {
        var worktree = site.worktree(clone);
        var state = site.deployment.folder.resolve("worktrees/.orchestrator/git");
        sh(
                state,
                "mkdir scratch-dead scratch-live; ln -s " + site.root
                        + "/.git/objects scratch-dead/objects; touch -t 200001010000 scratch-dead");
        var unreachable = clone.git()
                .run("commit-tree", "-m", "not pushed yet", "HEAD^{tree}")
                .strip();
        sh(
                site.root,
                "for n in $(seq 52); do printf 'blob\\ndata <<E\\n%s\\nE\\ncheckpoint\\n' $n; done | git -c fastimport.unpackLimit=0 fast-import --quiet");
        site.repo.commit("main", Map.of("new.txt", "new\n"), "new");

        var tip = site.base(site.open());

        assertThat(sh(state, "echo scratch-*")).isEqualTo("scratch-live");
        assertThat(Integer.parseInt(
                        sh(site.root, "git cat-file -e " + unreachable + "; ls .git/objects/pack/*.pack | wc -l")))
                .isLessThan(3);
        assertThat(clone.history().contains(tip, worktree.head())).isTrue();

        var head =
                sh(worktree.path(), "git commit -q --allow-empty -m later; git gc -q --prune=now; git rev-parse HEAD");
        assertThat(worktree.head()).isEqualTo(head);
        assertThat(clone.history().between(tip, head))
                .map(History.Commit::subject)
                .containsExactly("later");
    }
}
