package orchestrator.github;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ImageHostsTest {
    @ParameterizedTest
    @CsvSource({
        "https://github.com, https://GitHub.com:443/user-attachments/assets/1, true",
        "https://github.com, https://private-user-images.githubusercontent.com/1/2.png?jwt=x, true",
        "https://github.com, https://github-production-user-asset-6210df.s3.amazonaws.com/1, true",
        "https://github.com, https://github-production-user-asset-other.s3.amazonaws.com/1, false",
        "https://github.com, https://camo.githubusercontent.com/1, false",
        "https://github.com, http://github.com/a.png, false",
        "https://github.com, https://github.com:8443/a.png, false",
        "https://github.com, https://github.com.example.test/a.png, false",
        "https://github.com, https://github.com@example.test/a.png, false",
        "https://github.com, file:///a.png, false",
        "https://git.example.test, https://media.git.example.test/user/1/files/2, true",
        "https://git.example.test, https://notgit.example.test/a.png, false",
        "https://git.example.test, https://raw.githubusercontent.com/a.png, false"
    })
    void onlyGitHubsOwnHostsCount(URI server, URI address, boolean own) {
        assertThat(new ImageHosts(server, server.resolve("/api/v3")).include(address))
                .isEqualTo(own);
    }
}
