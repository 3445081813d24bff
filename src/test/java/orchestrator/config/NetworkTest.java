package orchestrator.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.quicktheories.QuickTheory.qt;
import static org.quicktheories.generators.SourceDSL.strings;

import java.net.URI;
import java.net.URLEncoder;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class NetworkTest {
    private static final URI API = URI.create("https://git.corp.example/api/v3");

    @Test
    void aProxyIsReadAsPeopleWriteIt() {
        assertThat(proxy("proxy:3128")).contains(new Network.Proxy("proxy", 3128, Optional.empty()));
        assertThat(proxy(" HTTP://[::1]/ ")).contains(new Network.Proxy("[::1]", 1080, Optional.empty()));
        for (var forGitAlone : List.of("socks5://me:secret@proxy:1080", "https://proxy", "proxy:99999")) {
            assertThat(Network.of(Map.of("ALL_PROXY", forGitAlone)).proxyIsForGitAlone(API))
                    .isTrue();
        }
        assertThat(Network.of(Map.of("HTTPS_PROXY", "upper", "https_proxy", "lower"))
                        .proxyFor(API))
                .map(Network.Proxy::host)
                .contains("lower");
        assertThat(Network.of(Map.of("HTTPS_PROXY", "proxy")).proxyFor(URI.create("http://127.0.0.1")))
                .isEmpty();
    }

    @Test
    void anyPasswordReachesTheProxyAndNoMessage() {
        qt().withFixedSeed(1)
                .withExamples(200)
                .forAll(strings().betweenCodePoints(' ', 0x17f).ofLengthBetween(0, 20))
                .checkAssert(password -> {
                    var proxy = proxy("http://me:"
                                    + URLEncoder.encode(password, UTF_8).replace("+", "%20") + "@proxy:8080")
                            .orElseThrow();
                    assertThat(proxy.authorization())
                            .contains(
                                    "Basic " + Base64.getEncoder().encodeToString(("me:" + password).getBytes(UTF_8)));
                    assertThat(proxy).hasToString("proxy:8080");
                });
    }

    @Test
    void noProxyExemptsWholeNamesPortsAndRanges() {
        assertThat(List.of("*", "corp.example", "a, .CORP.example", "*.corp.example", "git.corp.example:443"))
                .allMatch(list -> direct(list, API));
        assertThat(List.of("", "orp.example", "corp.example:8443", "10.0.0.0/8", ",,"))
                .noneMatch(list -> direct(list, API));
        assertThat(direct("10.0.0.0/8", URI.create("https://10.200.3.4"))).isTrue();
        assertThat(direct("10.0.0.0/9", URI.create("https://10.200.3.4"))).isFalse();
    }

    private static Optional<Network.Proxy> proxy(String written) {
        return Network.of(Map.of("HTTPS_PROXY", written)).proxyFor(API);
    }

    private static boolean direct(String list, URI address) {
        return Network.of(Map.of("HTTPS_PROXY", "proxy", "NO_PROXY", list))
                .proxyFor(address)
                .isEmpty();
    }
}
