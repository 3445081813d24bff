package orchestrator.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.Mockito.mockStatic;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DiskTest {
    /** A real disk can't be made to fill up halfway through one write. */
    @Test
    void aDiskThatFillsUpLeavesTheOldTextAndNoDraft(@TempDir Path folder) {
        var file = folder.resolve("1.run.json");
        Disk.write(file, "a finished run");

        try (var files = mockStatic(Files.class, invocation -> {
            if (!invocation.getMethod().getName().equals("write")) {
                return invocation.callRealMethod();
            }
            try (var out = Files.newOutputStream(invocation.getArgument(0))) {
                out.write(invocation.<byte[]>getArgument(1), 0, 3);
            }
            throw new IOException("No space left on device");
        })) {
            assertThatThrownBy(() -> Disk.write(file, "a later run"))
                    .isInstanceOf(UncheckedIOException.class)
                    .hasMessageContaining("No space left");
        }

        assertThat(file).hasContent("a finished run");
        assertThat(Disk.list(folder)).containsExactly(file);
    }
}
