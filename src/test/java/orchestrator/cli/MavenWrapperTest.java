package orchestrator.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import orchestrator.process.Command;
import orchestrator.text.Disk;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MavenWrapperTest {
    @Test
    void mavenIsFetchedWithAJavaThatOnlyJavaHomeNames(@TempDir Path top) {
        // This Java stands in for the download, and the PATH has neither Java nor Maven.
        Disk.write(top.resolve("java"), """
                #!/bin/sh
                folder=$(basename "$2" -bin.tar.gz)
                mkdir -p "$folder/bin" && printf '#!/bin/sh\\necho Maven "$@"' >"$folder/bin/mvn" && chmod +x "$folder/bin/mvn"
                tar -czf "$3" "$folder"
                """);
        var script = """
                mkdir bin && install -D java 'my jdk/bin/java' &&
                for tool in basename chmod dirname gzip mkdir mktemp mv rm tar; do ln -s "$(command -v $tool)" bin; done &&
                PATH=$PWD/bin JAVA_HOME="$PWD/my jdk" "$0" verify
                """;
        var ran = new Command(
                        List.of(
                                "/bin/sh",
                                "-c",
                                script,
                                Path.of("mvnw").toAbsolutePath().toString()),
                        top,
                        Map.of("HOME", top.toString(), "PATH", "/usr/bin:/bin"),
                        Duration.ofMinutes(1))
                .run();
        assertThat(ran.output()).as(ran.errors()).isEqualTo("Maven verify\n");
    }
}
