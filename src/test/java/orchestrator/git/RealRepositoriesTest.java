package orchestrator.git;

import static orchestrator.git.Site.sh;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import orchestrator.config.BadSettings;
import orchestrator.text.Disk;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RealRepositoriesTest {
    @AutoClose
    private final Site site = new Site();

    @ParameterizedTest
    @ValueSource(strings = {"--depth=1 --no-single-branch", "--filter=blob:none"})
    void aCloneThatLeftThingsOutStillRebasesAnOldBranch(String options) {
        var head = site.repo.commit(Site.BRANCH, Map.of("work.txt", "work\n"), "work");
        site.repo.commit("main", Map.of("shared.txt", "two\n"), "two");
        site.repo.commit("main", Map.of("shared.txt", "three\n"), "three");
        site.repo.git.run("config", "uploadpack.allowFilter", "true");
        Disk.delete(site.root);
        sh(
                site.deployment.folder,
                "git clone -q %s file://%s %s".formatted(options, site.repo.git.directory(), site.root));
        var clone = site.open();
        var worktree = clone.worktree(1, Site.BRANCH);

        worktree.create(clone.remote().obtain(Site.BRANCH, head));
        site.repo.commit("main", Map.of("shared.txt", "four\n"), "four");
        var rebased = ((Worktree.Rebase.Clean) worktree.trial(site.base(clone))).commit();

        assertThat(worktree.path().resolve("shared.txt")).hasContent("one");
        assertThat(clone.history().between(site.base(clone), rebased))
                .map(History.Commit::subject)
                .containsExactly("work");
        assertThat(clone.remote().push("refs/heads/" + Site.BRANCH, rebased, head))
                .isEqualTo(new Remote.Push.Landed());
        sh(site.root, "git fsck --connectivity-only");
    }

    @Test
    void twoRepositoriesShareACloneThatIsItselfALinkedWorktree() {
        var linked = site.deployment.folder.resolve("linked");
        sh(site.root, "git worktree add -q --detach " + linked);
        var other = site.deployment.github.create("acme/gadgets", "main");
        var otherTip = other.commit("main", Map.of("gadget.txt", "g\n"), "start");
        site.deployment.settings.put(
                "REPOS", "acme/widgets|%s|main;acme/gadgets|%s|main|gadgets".formatted(linked, site.root));

        var widgets = site.worktree(site.open(0));
        var clone = site.open(1);
        var gadgets = clone.worktree(1, clone.names().branch(1));
        gadgets.create(clone.remote().obtain("main", otherTip));

        assertThat(sh(widgets.path(), "git ls-files; git diff origin/main")).isEqualTo("README.md\nshared.txt");
        assertThat(sh(gadgets.path(), "git ls-files; git diff gadgets/main")).isEqualTo("gadget.txt");
    }

    @Test
    void onlyRealEditsAreUncommittedWork() {
        site.repo.commit(
                "main",
                Map.of(
                        ".gitattributes",
                        "*.bat eol=crlf\n*.dos text\n*.big filter=store\n",
                        "run.bat",
                        "a\n",
                        "old.dos",
                        "a\r\n",
                        ".gitignore",
                        "build/\n"),
                "attributes");
        var worktree = site.worktree(site.open());
        // The file's time is ahead of the index's, as when both are written within one second.
        sh(worktree.path(), """
                mkdir build; touch build/out local.log; mkdir -p %1$s/.git/info; echo '*.log' > %1$s/.git/info/exclude
                echo content > a.big; touch -t 200101010000 a.big
                git -c filter.store.clean=cksum add a.big; git -c filter.store.clean=cksum commit -qm big
                touch -t 200001010000 $(git rev-parse --git-dir)/index""".formatted(site.root));

        assertThat(worktree.changes()).isEmpty();
        assertThat(Disk.read(worktree.path().resolve("run.bat"))).contains("a\r\n");

        sh(worktree.path(), """
                git update-index --assume-unchanged README.md; git update-index --skip-worktree shared.txt
                echo more | tee -a a.big old.dos run.bat > "$(printf 'caf\\351\\r.txt')"
                """);
        assertThat(worktree.changes())
                .containsExactlyInAnyOrder("README.md", "shared.txt", "a.big", "old.dos", "run.bat", "caf\uFFFD\r.txt");
    }

    @Test
    void aRebaseAndARewordingKeepAuthorsAndEveryByteOfNamesAndMessages() {
        var clone = site.open();
        var worktree = site.worktree(clone);
        var head = sh(worktree.path(), """
                echo a > "$(printf 'caf\\351 x')"; git add -A
                printf 'docs: größe\\r\\n\\r\\n# body\\r\\n' | git commit -q --cleanup=verbatim -F -; git rev-parse HEAD""");
        site.repo.commit("main", Map.of("new.txt", "new\n"), "new");

        var rebased = ((Worktree.Rebase.Clean) worktree.trial(site.base(clone))).commit();
        var reworded = new Rewrites(clone)
                .restate(
                        rebased,
                        List.of(clone.history().commit(rebased)),
                        (commit, message) -> message.replaceFirst("\r", " (#2)\r"));

        assertThat(worktree.head()).isEqualTo(head);
        assertThat(clone.history().commit(reworded).message()).isEqualTo("docs: größe (#2)\r\n\r\n# body\r\n");
        assertThat(worktree.move(rebased, reworded))
                .as("HEAD is not where it was read")
                .isFalse();
        assertThat(worktree.move(head, reworded)).isTrue();
        assertThat(sh(worktree.path(), "git log -1 --format='%an %cn'; git status --short; git ls-files 'c*'"))
                .isEqualTo("maintainer chipping-orchestrator\n\"caf\\351 x\"");
    }

    @Test
    void aRebaseHonoursCommittedAttributesAndNeverDropsWhatAMergeCommitAdded() {
        site.repo.commit(
                "main", Map.of("docs/.gitattributes", "log.txt merge=union\n", "docs/log.txt", "start\n"), "log");
        var clone = site.open();
        var worktree = site.worktree(clone);
        sh(worktree.path(), "echo mine >> docs/log.txt; git commit -qam mine");
        site.repo.commit("main", Map.of("docs/log.txt", "start\ntheirs\n"), "theirs");
        assertThat(worktree.trial(site.base(clone))).isInstanceOf(Worktree.Rebase.Clean.class);

        sh(
                worktree.path(),
                "git reset -q --hard HEAD^; echo w > w.txt; git add -A; git commit -qm w; git merge -q --no-edit origin/main");
        site.repo.commit("main", Map.of("new.txt", "new\n"), "new");
        assertThat(worktree.trial(site.base(clone))).isInstanceOf(Worktree.Rebase.Clean.class);

        sh(worktree.path(), "echo fix > fix.txt; git add -A; git commit -q --amend --no-edit");
        assertThat(worktree.trial(site.base(clone))).isInstanceOf(Worktree.Rebase.Failed.class);
    }

    @Test
    void nothingThatAnAgentPlantsInTheCloneIsRun() {
        site.repo.commit("main", Map.of(".gitattributes", "* filter=x merge=x diff=x\n"), "attributes");
        var clone = site.open();
        var worktree = site.worktree(clone);
        var ran = site.deployment.folder.resolve("ran");
        var head = sh(worktree.path(), "echo mine > shared.txt; git commit -qam mine; git rev-parse HEAD");
        sh(site.root, """
                mkdir -p .git/hooks .git/info; printf '#!/bin/sh\\ntouch %s\\n' > .git/run; chmod +x .git/run
                for hook in pre-rebase post-checkout post-rewrite post-commit pre-push reference-transaction post-index-change; do
                    cp .git/run .git/hooks/$hook; done
                echo '* filter=x merge=x' > .git/info/attributes
                for key in filter.x.clean filter.x.smudge merge.x.driver diff.x.textconv diff.external core.fsmonitor \\
                    gpg.program credential.helper sequence.editor; do git config $key $PWD/.git/run; done
                git config commit.gpgSign true; git config core.worktree /nowhere; cp .git/config ~/.gitconfig
                """.replace("~", site.deployment.folder + "/home").formatted(ran));
        site.repo.commit("main", Map.of("shared.txt", "theirs\n"), "theirs");
        var base = site.base(clone);

        assertThat(worktree.trial(base))
                .isEqualTo(worktree.rebase(base))
                .isInstanceOf(Worktree.Rebase.Conflicted.class);
        assertThat(worktree.changes()).containsExactly("shared.txt");
        worktree.reset(head);
        assertThat(worktree.move(head, new Rewrites(clone).squash(head, base, "squashed")))
                .isTrue();
        assertThat(clone.remote().push("refs/heads/" + Site.BRANCH, worktree.head(), ""))
                .isEqualTo(new Remote.Push.Landed());
        clone.scratchWorktree(1).create(base);
        worktree.removeWithBranch();

        assertThat(ran).doesNotExist();
        assertThat(Disk.read(site.root.resolve(".git/config")).orElseThrow())
                .doesNotContain(site.deployment.github.token, "issue-1");
    }

    @Test
    void replacedCommitsAndGraftsChangeNothingAndStatusWritesNothing() throws IOException {
        var clone = site.open();
        var worktree = site.worktree(clone);
        var first = worktree.head();
        var head = sh(worktree.path(), """
                echo mine > mine.txt; git add -A; git commit -qm mine; git rev-parse HEAD; git replace HEAD HEAD^
                dir=$(git rev-parse --git-common-dir); mkdir -p $dir/info; git rev-parse HEAD > $dir/info/grafts
                touch -d yesterday README.md""");
        var index = Files.readAllBytes(worktree.adminDir().resolve("index"));
        site.repo.commit("main", Map.of("theirs.txt", "theirs\n"), "theirs");

        assertThat(worktree.changes()).isEmpty();
        assertThat(worktree.adminDir().resolve("index")).hasBinaryContent(index);
        assertThat(clone.history().commit(head).parents()).containsExactly(first);
        assertThat(worktree.rebase(site.base(clone))).isInstanceOf(Worktree.Rebase.Clean.class);
        assertThat(worktree.path().resolve("mine.txt")).exists();
        assertThat(worktree.move(
                        head,
                        new Rewrites(clone)
                                .restate(
                                        head,
                                        List.of(clone.history().commit(head)),
                                        (commit, message) -> "reworded\n")))
                .as("HEAD has moved on")
                .isFalse();
    }

    @Test
    void aCloneThatCannotBeServedIsRefusedByName() {
        Disk.delete(site.root);
        sh(site.deployment.folder, "git init -q --object-format=sha256 " + site.root);

        assertThatThrownBy(site::open)
                .isInstanceOf(BadSettings.class)
                .hasMessageContaining("acme/widgets")
                .hasMessageContaining("SHA-256");
    }
}
