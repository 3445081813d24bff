package orchestrator.dashboard;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetAddress;
import java.net.URI;
import java.util.Map;
import orchestrator.analytics.OwnCommand;
import orchestrator.world.Loopback;
import org.junit.jupiter.api.Test;

/** The dashboard as it is reached from elsewhere. */
class BehindAProxyTest extends InBrowser {
    @Test
    void theDemoAsksForThePasswordThroughTlsAndAFrozenServerIsShownAsSuch() throws Exception {
        var builder = new ProcessBuilder(OwnCommand.argv("demo", "--dashboard"))
                .redirectError(ProcessBuilder.Redirect.INHERIT);
        builder.environment().clear();
        builder.environment()
                .putAll(Map.of(
                        "PATH",
                        System.getenv("PATH"),
                        "HOME",
                        folder.toString(),
                        "ORCHESTRATOR_SKIP_DOTENV",
                        "on",
                        "DASHBOARD_PASSWORD",
                        "open-sesame"));
        var demo = builder.start();
        try (var proxy = Loopback.selfSigned(folder.resolve("ca.pem"))
                .getServerSocketFactory()
                .createServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
            var url = URI.create(demo.inputReader().readLine().replaceFirst(".* ", ""));
            Loopback.serve(proxy, client -> Loopback.relay(client, url.getPort()));
            var outside = "127.0.0.1:" + proxy.getLocalPort() + "/";

            browser.open(URI.create("https://me:open-sesame@" + outside));
            browser.text("//*[.='Times in Asia/Tokyo']");
            browser.hurry();
            assertThat(browser.text("//*[@aria-label='Finished in the last day']"))
                    .contains("Greet people by name", "PR #2");
            assertThat(browser.script("return (await fetch(location.origin, {credentials: 'omit'})).status")
                            .asInt())
                    .isEqualTo(401);
            assertThat(strings("return [...document.querySelectorAll('a:not(.outward)')].map(it => it.origin + '/')"))
                    .containsOnly("https://" + outside);

            signal(demo, "STOP");
            assertThat(browser.text("//*[@id='offline'][not(@hidden)]")).contains("does not answer");
            signal(demo, "CONT");
            browser.text("//*[@id='offline'][@hidden]");
        } finally {
            signal(demo, "CONT");
            demo.toHandle().destroy();
            demo.waitFor();
        }
    }

    private static void signal(Process process, String name) throws Exception {
        new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid())
                .start()
                .waitFor();
    }
}
