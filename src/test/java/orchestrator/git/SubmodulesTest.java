package orchestrator.git;

import static orchestrator.git.Site.sh;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import orchestrator.demo.github.LocalRepository;
import orchestrator.text.Digest;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class SubmodulesTest {
    @AutoClose
    private final Site site = new Site();

    private final LocalRepository library = site.deployment.github.create("acme/library", "main");
    private final String first = library.commit("main", Map.of("lib.txt", "one\n"), "one");

    @Test
    void submodulesFollowTheCheckoutAndAgentsCanWorkInThem() {
        var inner = site.deployment.github.create("acme/inner", "main");
        var innerTip = inner.commit("main", Map.of("inner.txt", "inner\n"), "inner");
        link(library, "inner", "../inner.git", innerTip);
        link(
                site.repo,
                "vendor/lib",
                "git@127.0.0.1:acme/library.git",
                library.tip("main").orElseThrow());
        var clone = site.open();
        var worktree = site.worktree(clone);

        worktree.submodules().checkOut();

        assertThat(
                        sh(
                                worktree.path(),
                                "git status --short; cat vendor/lib/lib.txt vendor/lib/inner/inner.txt; git -C vendor/lib log --format=%s"))
                .isEqualTo("one\ninner\nlink\none");

        var ran = site.deployment.folder.resolve("ran");
        sh(worktree.path().resolve("vendor/lib"), """
                dir=$(git rev-parse --git-dir); mkdir -p $dir/hooks $dir/info; echo '* filter=x' > $dir/info/attributes
                printf '#!/bin/sh\\ntouch %s\\n' > $dir/hooks/post-checkout; chmod +x $dir/hooks/post-checkout; cp $dir/config $dir/sound
                for key in filter.x.clean filter.x.smudge core.fsmonitor; do git config $key $dir/hooks/post-checkout; done
                touch lib.txt""".formatted(ran));
        link(
                site.repo,
                "vendor/lib",
                "git@127.0.0.1:acme/library.git",
                library.commit("main", Map.of("lib.txt", "two\n"), "two"));
        assertThat(worktree.changes()).isEmpty();
        assertThat(worktree.rebase(site.base(clone))).isInstanceOf(Worktree.Rebase.Clean.class);
        worktree.submodules().follow();

        assertThat(worktree.path().resolve("vendor/lib/lib.txt")).hasContent("two");
        assertThat(worktree.changes()).isEmpty();
        assertThat(ran).doesNotExist();

        sh(worktree.path(), """
                cd vendor/lib; dir=$(git rev-parse --git-dir); mv $dir/sound $dir/config; rm -r $dir/hooks
                cd ../..; git submodule -q update --init; git -C vendor/lib checkout -q HEAD^; git add README.md""");
        worktree.submodules().checkOut();
        assertThat(worktree.changes()).as("an agent's own move stays").containsExactly("vendor/lib");
    }

    @Test
    void aSubmoduleThatTheBaseRemovesLeavesNothingBehind() {
        var clone = site.open();
        var without = site.base(clone);
        link(site.repo, "lib", "../library.git", first);
        var worktree = site.worktree(clone);
        worktree.submodules().checkOut();
        assertThat(worktree.path().resolve("lib/lib.txt")).exists();

        worktree.move(worktree.head(), without);
        worktree.submodules().follow();

        assertThat(worktree.changes()).isEmpty();
    }

    @Test
    void theTokenGoesOnlyToOurServerAndOnlyForWhatTheBaseNames() throws IOException {
        var heard = new CopyOnWriteArrayList<String>();
        var other = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        other.createContext("/", exchange -> {
            heard.add(String.valueOf(exchange.getRequestHeaders().getFirst("Authorization")));
            exchange.sendResponseHeaders(404, -1);
            exchange.close();
        });
        other.start();
        try {
            link(site.repo, "far", "http://127.0.0.1:" + other.getAddress().getPort() + "/far.git", first);
            var worktree = site.worktree(site.open());
            sh(
                    worktree.path(),
                    addLink("private", "../library.git", first)
                            + addLink("local", library.git.directory().toString(), first));

            worktree.submodules().checkOut();

            assertThat(heard).containsOnly("null");
            assertThat(sh(worktree.path(), "find . -name lib.txt")).isEmpty();
        } finally {
            other.stop(0);
        }
    }

    /** A person's commit that puts a submodule on a commit. */
    private void link(LocalRepository parent, String path, String url, String commit) {
        var folder = site.deployment.folder.resolve("person-" + Digest.random(8));
        sh(
                site.deployment.folder,
                "git clone -q --template= %s %s; cd %2$s; %s git push -q"
                        .formatted(parent.git.directory(), folder, addLink(path, url, commit)));
        parent.refsMoved();
    }

    private static String addLink(String path, String url, String commit) {
        return """
                for pair in path=%1$s url=%2$s ignore=none; do git config -f .gitmodules submodule.%1$s.${pair%%%%=*} ${pair#*=}; done
                mkdir -p %1$s; git add .gitmodules; git update-index --add --cacheinfo 160000,%3$s,%1$s; git commit -qm link
                """.formatted(path, url, commit);
    }
}
