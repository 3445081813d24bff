package orchestrator.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Map;
import orchestrator.config.Confinement;
import orchestrator.text.Disk;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BubblewrapTest {
    @TempDir
    private Path root;

    @ParameterizedTest
    @CsvSource({
        "proc/sys/kernel/apparmor_restrict_unprivileged_userns, 1, profile bwrap /opt/bwrap flags=(unconfined)",
        "proc/sys/kernel/unprivileged_userns_clone, 0, kernel.unprivileged_userns_clone=1",
        "proc/sys/user/max_user_namespaces, 0, user.max_user_namespaces=15000",
        "proc/sys/user/max_user_namespaces, 9, RestrictNamespaces",
        ".dockerenv, '', --security-opt seccomp=unconfined"
    })
    void aHostThatRefusesItIsToldItsOwnSteps(String file, String value, String step) {
        Disk.write(root.resolve(file), value + "\n");

        assertThat(Bubblewrap.steps(root, "/opt/bwrap")).contains(step).doesNotContain("Install");
    }

    @Test
    void onlyAHostWithoutItIsToldToInstallIt() {
        assertThat(Bubblewrap.problem(Confinement.ON, Map.of("PATH", root.toString()))
                        .orElseThrow())
                .contains("Install it");
    }
}
