package orchestrator.dashboard;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import orchestrator.agent.Replay;
import orchestrator.analytics.postgres.Libpq;
import orchestrator.dashboard.data.Sources;
import orchestrator.text.Disk;
import orchestrator.text.Json;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.api.parallel.ResourceLock;

/** For tests of the pages as a person meets them. They all take turns at one browser. */
@ResourceLock("browser")
@Execution(ExecutionMode.SAME_THREAD)
abstract class InBrowser {
    static final String ENTER = "\ue007";
    static Chromium browser;

    @TempDir
    Path folder;

    private final List<DashboardServer> servers = new ArrayList<>();

    @BeforeAll
    static synchronized void startBrowser() throws IOException {
        if (browser == null) {
            browser = new Chromium();
            Runtime.getRuntime().addShutdownHook(new Thread(browser::close));
            browser.devTools("Emulation.setTimezoneOverride", Map.of("timezoneId", "Asia/Tokyo"));
        }
    }

    @BeforeEach
    void atADesk() {
        browser.resize(1280, 800);
    }

    @AfterEach
    void stopServers() {
        browser.open(URI.create("about:blank"));
        servers.forEach(DashboardServer::close);
    }

    URI serve(Sources sources) {
        servers.add(new DashboardServer(sources, "127.0.0.1", 0, List.of()));
        return servers.get(servers.size() - 1).url();
    }

    URI serve(Replay replay, String database) {
        return serve(Sources.of(
                replay.configuration(),
                Optional.ofNullable(database).map(url -> new Libpq(url, Map.of())),
                SmallHistory.CLOCK));
    }

    /** A dashboard whose analytics file has only these lines. */
    URI serve(Stream<String> records) {
        Disk.write(folder.resolve("logs/analytics.jsonl"), records.collect(joining()));
        return serve(new Replay(folder), null);
    }

    /** The very first page loads again, once it has told the server the browser's zone. */
    static void open(URI server, String path) {
        browser.open(server.resolve(path));
        browser.text("//*[.='Times in Asia/Tokyo']");
    }

    static List<String> figures() {
        return strings(
                "return [...document.querySelectorAll('[data-figure]')].map(it => it.dataset.figure + '=' + it.textContent)");
    }

    static List<String> rows(String label) {
        return strings("return [...document.querySelectorAll(`[aria-label='" + label
                + "'] tbody tr`)].map(row => [...row.cells].map(it => it.textContent).join('|'))");
    }

    static List<String> strings(String script) {
        return Json.items(browser.script(script)).map(JsonNode::asText).toList();
    }

    static String card(String label) {
        return browser.text("//section[@aria-label='" + label + "']");
    }

    /** Fails when the page is wider than a small phone, something reaches past its edge, or a short word is broken. */
    static void assertFitsAPhone() {
        browser.resize(320, 640);
        assertThat(strings("""
    const faults = document.documentElement.scrollWidth > 320 ? ['the page is too wide'] : [];
    for (const it of document.querySelectorAll('details')) { it.removeAttribute('name'); it.open = true; }
    for (const it of document.querySelectorAll('.tip')) it.style.display = 'block';
    for (const it of document.querySelectorAll('header *, main *')) {
      const box = it.getBoundingClientRect();
      if ((box.right > 320.5 || box.left < 0) && !it.closest('.scroll *, .markdown *')) faults.push(it.outerHTML.slice(0, 80));
    }
    const texts = document.createTreeWalker(document.querySelector('main'), NodeFilter.SHOW_TEXT);
    for (const range = new Range(); texts.nextNode(); ) {
      if (texts.currentNode.parentElement.closest('td, .tip')) continue;
      for (const word of texts.currentNode.data.matchAll(/(?<!\\S)\\w{2,14}(?!\\S)/g)) {
        range.setStart(texts.currentNode, word.index);
        range.setEnd(texts.currentNode, word.index + word[0].length);
        if (new Set([...range.getClientRects()].map(box => box.top)).size > 1) faults.push('broken: ' + word[0]);
      }
    }
    return faults.slice(0, 5);"""))
                .as(browser.script("return location.href").asText())
                .isEmpty();
        browser.resize(1280, 800);
    }
}
