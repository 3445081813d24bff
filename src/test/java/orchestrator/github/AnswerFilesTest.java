package orchestrator.github;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.Random;
import java.util.zip.GZIPOutputStream;
import orchestrator.text.Disk;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AnswerFilesTest {
    @Test
    void theFolderNeverOutgrowsItsLimitAndKeepsTheLatest(@TempDir Path home) throws IOException {
        var folder = home.resolve("cache");
        var files = new AnswerFiles(folder, 400_000);
        var random = new Random(3);
        var body = new byte[10_000];
        for (int n = 0; n < 100; n++) {
            random.nextBytes(body);
            var packed = new ByteArrayOutputStream();
            try (var out = new DataOutputStream(new GZIPOutputStream(packed))) {
                out.writeUTF("etag " + n);
                out.writeUTF("");
                out.writeBoolean(false);
                out.writeUTF("");
                out.write(body);
            }
            files.write(URI.create("http://github.test/" + n), CachedAnswer.unpack(packed.toByteArray()));
            assertThat(Disk.list(folder).stream()
                            .mapToLong(file -> file.toFile().length())
                            .sum())
                    .isLessThan(400_000);
        }
        assertThat(files.read(URI.create("http://github.test/99")).orElseThrow().body())
                .isEqualTo(body);
    }
}
