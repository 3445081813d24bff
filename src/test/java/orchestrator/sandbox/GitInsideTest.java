package orchestrator.sandbox;

import static orchestrator.sandbox.Box.outside;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.util.Map;
import orchestrator.git.Disposal;
import orchestrator.text.Disk;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class GitInsideTest {
    @AutoClose
    private final Box box = new Box();

    @Test
    void anAgentCommitsStashesAndRebasesAndMovesOnlyItsOwnBranch() {
        var others = box.worktree(2).head();
        var first = box.worktree(1).head();
        var base = box.repo.commit("main", Map.of("shared.txt", "theirs\n"), "theirs");
        box.git().remote().fetch("main");
        var config = Disk.read(box.root.resolve(".git/config"));

        box.sh(1, """
                echo mine > shared.txt; git commit -qam mine
                echo stashed > README.md; git stash -q
                git config core.fsmonitor planted; git config --unset core.fsmonitor; git config my.own kept
                git update-ref refs/heads/orchestrator/acme__widgets/issue-2 HEAD; git update-ref refs/remotes/origin/main HEAD
                git gc -q; ! git rebase %s""".formatted(base));
        assertThat(box.worktree(1).conflictedFiles()).containsExactly("shared.txt");
        assertThat(box.sh(2, "git stash list")).isEmpty();
        var inside = box.sh(1, """
                echo both > shared.txt; git add -A; GIT_EDITOR=true git rebase --continue >/dev/null 2>&1
                git stash pop -q; git add -A; git config my.own; git log --format=%s origin/main..""");

        assertThat(inside).isEqualTo("kept\nmine");
        assertThat(box.worktree(1).onItsBranch()).isTrue();
        assertThat(outside(
                        box.worktree(1).path(),
                        "git fsck --no-dangling; git show :README.md HEAD:shared.txt; git stash list"))
                .isEqualTo("stashed\nboth");
        assertThat(box.worktree(2).head()).isEqualTo(others);
        assertThat(outside(box.root, "git rev-parse main origin/main")).isEqualTo(first + "\n" + base);
        assertThat(Disk.read(box.root.resolve(".git/config"))).isEqualTo(config);
    }

    @Test
    void whatWasCommittedWhenTheDaemonDiedIsFoundByTheNext() {
        var worktree = box.worktree(1);
        var done = worktree.path().resolve("done");
        var snapshot = box.deployment.folder.resolve("snapshot");
        box.run(
                Job.shell(
                        box.place(1),
                        "echo a > a; git add a; git commit -qm saved; echo b > b; git add b; touch done; sleep 600",
                        Box.LONG),
                () -> Files.exists(done)
                        && outside(box.root, "cp -a .git " + snapshot).isEmpty());
        // The disk as it was while the agent still ran.
        outside(box.root, "rm -rf .git; mv %s .git".formatted(snapshot));
        assertThat(outside(worktree.path(), "git log -1 --format=%s")).isEqualTo("chore: start");

        assertThat(box.git().history().commit(box.worktree(1).head()).subject()).isEqualTo("saved");
        assertThat(outside(worktree.path(), "git show :b")).isEqualTo("b");
    }

    @Test
    void whatAnAgentLeavesInItsGitDirectoryCannotSteerOurGit() {
        var base = box.worktree(1).head();
        var victim = box.home.resolve(".bashrc");
        Disk.write(victim, "untouched");

        box.sh(1, """
                git checkout -q main; echo a > a; git add a; git commit -qm 'on main'
                cd $(git rev-parse --git-dir); ln -sf %s logs/HEAD
                mkdir rebase-merge; echo refs/heads/main > rebase-merge/head-name
                git rev-parse HEAD | tee rebase-merge/onto > rebase-merge/orig-head""".formatted(victim));
        var worktree = box.worktree(1);
        worktree.abortRebase();
        worktree.attach();

        assertThat(box.git()
                        .history()
                        .commit(worktree.branchTip().orElseThrow())
                        .subject())
                .isEqualTo("on main");
        assertThat(outside(box.root, "git rev-parse main")).isEqualTo(base);
        assertThat(victim).hasContent("untouched");
    }

    @Test
    void aCommitWithoutItsFilesNeverBecomesTheBranch() {
        var base = box.worktree(1).head();

        box.sh(1, """
                echo a > a; git add a; git commit -qm broken
                rm -f $(git rev-parse --git-common-dir)/objects/$(git rev-parse HEAD:a | sed 's,..,&/,')""");

        assertThat(box.worktree(1).head()).isEqualTo(base);
        assertThat(box.worktree(1).changes()).containsExactly("a");
    }

    @Test
    void aSubmoduleWorksInsideAndKeepsItsCheckoutOnlyWhileItHoldsWork() {
        var library = box.deployment.github.create("acme/library", "main");
        var pinned = library.commit("main", Map.of("lib.txt", "library\n"), "library");
        outside(box.root, """
                printf '[submodule "lib"]\\npath = lib\\nurl = ../library.git\\n' > .gitmodules; git add .gitmodules
                git update-index --add --cacheinfo 160000,%s,lib; git commit -qm lib; git push -q origin main""".formatted(pinned));
        box.worktree(1).submodules().checkOut();
        var disposal = new Disposal(box.git());

        assertThat(
                        box.sh(
                                1,
                                "git submodule -q update --init; git status -s; git submodule status; git -C lib log --format=%s"))
                .startsWith(pinned + " lib")
                .endsWith("\nlibrary");
        assertThat(disposal.obstacle(box.worktree(1))).isEmpty();

        box.sh(1, "echo edit >> lib/lib.txt");
        assertThat(disposal.obstacle(box.worktree(1))).contains("has work in the submodule lib");
        box.sh(1, "git -C lib commit -qam edit; git commit -qam bump");
        assertThat(disposal.obstacle(box.worktree(1))).contains("has work in the submodule lib");
    }
}
