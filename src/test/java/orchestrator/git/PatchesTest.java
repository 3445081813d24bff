package orchestrator.git;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class PatchesTest {
    @AutoClose
    private final Site site = new Site();

    private final Clone clone = site.open();

    @Test
    void aPatchIsTheSameWhereverItsLinesHaveMovedTo() {
        assertThat(idOf("seq 9 > n.txt", "sed -i s/7/seven/ n.txt"))
                .isEqualTo(idOf("seq -5 9 > n.txt", "sed -i s/7/seven/ n.txt"));
    }

    @Test
    void whiteSpaceModesAndBinaryFilesAllCount() {
        var changes = List.of(
                "printf 'a b\\n' > f",
                "printf 'a  b\\n' > f",
                "printf 'a b\\r\\n' > f",
                "printf 'a b' > f",
                "printf 'a b\\n' > g",
                "printf 'a b\\n' > f; chmod +x f",
                "printf '\\0one' > f",
                "printf '\\0two' > f");

        assertThat(changes).map(change -> idOf("echo old > f", change)).doesNotHaveDuplicates();
    }

    private String idOf(String base, String change) {
        var commit = "; git add -A; git commit -qm step; git rev-parse HEAD";
        var before = Site.sh(site.root, "git checkout -q --detach origin/main; " + base + commit);
        return new Patches(clone).id(before, Site.sh(site.root, change + commit));
    }
}
