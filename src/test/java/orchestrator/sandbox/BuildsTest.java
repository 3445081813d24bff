package orchestrator.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static orchestrator.sandbox.Box.outside;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import orchestrator.text.Digest;
import orchestrator.text.Disk;
import orchestrator.world.Needs;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Real package managers inside the sandbox. Their mirror has a name that only the test's own proxy knows. */
class BuildsTest {
    private static final String MIRROR = "http://mirror.test";

    @AutoClose
    private final Box box = new Box();

    private final AtomicInteger downloads = new AtomicInteger();

    @Test
    void mavenInstallsItsPluginsAndDependenciesAndRunsTheTests() throws IOException {
        Needs.program("mvn");
        // What this project's own build has downloaded is the mirror's content.
        var junit = Path.of(URI.create(
                Test.class.getProtectionDomain().getCodeSource().getLocation().toString()));
        var local = Path.of(junit.toString().replaceFirst("/org/junit/.*", ""));
        var plugins = Pattern.compile(
                        "<artifactId>maven-(resources|compiler|surefire)-plugin</artifactId>\\s*<version>.*?</version>")
                .matcher(Files.readString(Path.of("pom.xml")))
                .results()
                .map(found -> "<plugin>" + found.group() + "</plugin>")
                .collect(joining());
        box.repo.commit(
                "main",
                Map.of(
                        "mirror.xml",
                        "<settings><mirrors><mirror><id>m</id><mirrorOf>*</mirrorOf><url>%s</url></mirror></mirrors></settings>"
                                .formatted(MIRROR),
                        "pom.xml",
                        """
                        <project><modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>a</artifactId><version>1</version>
                        <properties><maven.compiler.release>17</maven.compiler.release></properties>
                        <dependencies><dependency><groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter</artifactId>
                        <version>%s</version></dependency></dependencies><build><plugins>%s</plugins></build></project>
                        """.formatted(junit.getParent().getFileName(), plugins),
                        "src/test/java/OneTest.java",
                        "class OneTest { @org.junit.jupiter.api.Test void runs() {} }"),
                "project");

        assertThat(build(local, 1, "MAVEN_OPTS=-XX:TieredStopAtLevel=1 mvn -B -ntp -s mirror.xml test | tail -n 30"))
                .contains("Tests run: 1, Failures: 0", "BUILD SUCCESS");
    }

    @Test
    void npmInstallsAndTestsAndASecondIssueDownloadsNothing() {
        Needs.program("npm");
        var mirror = box.deployment.folder.resolve("mirror");
        Disk.write(
                mirror.resolve("package/package.json"), "{\"name\":\"answer\",\"version\":\"1.0.0\",\"bin\":\"run\"}");
        Disk.write(mirror.resolve("package/run"), "#!/bin/sh\necho installed");
        Disk.write(mirror.resolve("package/index.js"), "module.exports = 42");
        var digest = outside(mirror, "tar czf answer.tgz package; sha1sum answer.tgz")
                .substring(0, 40);
        Disk.write(mirror.resolve("answer"), """
                {"name":"answer","dist-tags":{"latest":"1.0.0"},"versions":{"1.0.0":{"name":"answer","version":"1.0.0","bin":{"answer":"run"},
                "dist":{"tarball":"%s/answer.tgz","shasum":"%s"}}}}""".formatted(MIRROR, digest));
        box.repo.commit(
                "main",
                Map.of(
                        ".npmrc", "registry=" + MIRROR + "\naudit=false\nupdate-notifier=false\nprefer-offline=true\n",
                        "package.json", "{\"dependencies\":{\"answer\":\"1\"},\"scripts\":{\"test\":\"node test.js\"}}",
                        "test.js", "console.log('got', require('answer'))"),
                "project");

        assertThat(build(mirror, 1, "npm install && npm test")).contains("got 42");
        downloads.set(0);
        assertThat(build(mirror, 2, "npm install && node test.js")).contains("got 42");
        assertThat(downloads).hasValue(0);
        assertThat(build(mirror, 2, "npm install -g --registry " + MIRROR + " answer && answer"))
                .endsWith("installed");
    }

    @Test
    void pipInstallsAndTheTestsRun() {
        Needs.program("pip3");
        var mirror = box.deployment.folder.resolve("mirror");
        var wheel = "answer-1-py3-none-any.whl";
        Disk.write(mirror.resolve("answer/index.html"), "<!DOCTYPE html><a href=\"/%1$s\">%1$s</a>".formatted(wheel));
        outside(mirror, """
                mkdir answer-1.dist-info; echo 'VALUE = 42' > answer.py; touch answer-1.dist-info/RECORD
                printf 'Metadata-Version: 2.1\\nName: answer\\nVersion: 1\\n' > answer-1.dist-info/METADATA
                printf 'Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n' > answer-1.dist-info/WHEEL
                python3 -m zipfile -c %s answer.py answer-1.dist-info""".formatted(wheel));
        box.repo.commit("main", Map.of("test_answer.py", """
                import answer, unittest
                class Answer(unittest.TestCase):
                    def test_it(self): self.assertEqual(answer.VALUE, 42)
                """), "project");

        assertThat(build(mirror, 1, """
                python3 -m venv .venv
                .venv/bin/pip install -q --disable-pip-version-check --trusted-host mirror.test -i %s answer
                .venv/bin/python -m unittest""".formatted(MIRROR))).contains("Ran 1 test", "OK");

        // With no virtual environment, beside a package that the user has installed.
        box.env.merge("PATH", box.home.resolve(".local/bin").toString(), (system, own) -> own + ":" + system);
        outside(box.home, """
                packages=$(HOME=$PWD python3 -c 'import site; print(site.getusersitepackages())')
                mkdir -p .local/bin $packages; touch $packages/theirs.py""");
        assertThat(build(mirror, 2, """
                PIP_BREAK_SYSTEM_PACKAGES=1 pip3 install -q --disable-pip-version-check --trusted-host mirror.test -i %s answer
                python3 -c 'import theirs'; python3 -m unittest""".formatted(MIRROR))).contains("Ran 1 test", "OK");
    }

    private String build(Path content, int issue, String commands) {
        try (var proxy = new Server(request -> {
            downloads.incrementAndGet();
            var file = content.resolve(
                    request.getRequestURI().getPath().substring(1).replaceFirst("/$", "/index.html"));
            request.getResponseHeaders()
                    .add("Content-Type", file.endsWith("index.html") ? "text/html" : "application/json");
            var summed = Path.of(file.toString().replaceFirst("\\.sha1$", ""));
            if (!summed.equals(file) && Files.isRegularFile(summed)) {
                return Optional.of(Digest.hex(Digest.start("SHA-1").digest(Files.readAllBytes(summed)))
                        .getBytes(UTF_8));
            }
            return Files.isRegularFile(file) ? Optional.of(Files.readAllBytes(file)) : Optional.empty();
        })) {
            box.env.putAll(Map.of(
                    "ALL_PROXY", "http://" + proxy.address(), "NO_PROXY", "127.0.0.1", "SANDBOX_HOSTS", "mirror.test"));
            return box.sh(issue, commands);
        }
    }
}
