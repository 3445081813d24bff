package orchestrator.dashboard;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import orchestrator.text.Disk;
import org.junit.jupiter.api.Test;

/** Figures are true, and lead to the issues behind them. */
class FiguresInBrowserTest extends InBrowser {
    private static final String PRICED = "'backend':'claude','cost_source':'reported','cost_usd':";

    @Test
    void evenSpendingHasNoTrendAndNeitherHasAPeriodWithNothingWholeBeforeIt() {
        var url = serve(IntStream.rangeClosed(0, 9 * 24)
                .mapToObj(hours -> SmallHistory.run(
                        SmallHistory.ago(hours),
                        "web",
                        1,
                        "implementing",
                        "developer",
                        PRICED + (hours == 8 * 24 ? 0 : 1))));
        for (var period : List.of("range=3d", "range=7d", "range=30d")) {
            open(url, "/analytics?" + period);
            assertThat(browser.text("//*[@class='tiles']")).as(period).doesNotContain("▲", "▼");
        }
        open(url, "/analytics?from=2026-09-03&to=2026-09-03");
        assertThat(browser.text("//*[@class='tiles']")).contains("▲ 4%");
    }

    @Test
    void aFilterLeavesAMergedIssueItsWholeCostAndEachFigureListsItsIssues() {
        var url = serve(SmallHistory.in(folder), null);
        open(url, "/analytics?stage=fixing");
        assertThat(browser.text("//*[@class='tiles']")).contains("$6.00 each, over their whole life");
        var behind = Map.of(
                "//*[@aria-label='Why issues were parked']//a[.='review cap']", "acme/web#1",
                "//*[@aria-label='Cost by stage']//a[.='implementing']", "acme/web#1 acme/api#2",
                "//*[@aria-label='Time in stage']//a[.='question']", "acme/api#4",
                "//*[@aria-label='Cost by repository']//a[.='acme/api']", "acme/api#2 acme/api#4 acme/api#3",
                "//*[@aria-label='Models']//a[.='gpt']", "acme/web#1",
                "//*[@data-figure='Failures']/a", "acme/api#2",
                "//*[@data-figure='Rejected']/a", "acme/api#3");
        behind.forEach((link, issues) -> {
            open(url, "/analytics");
            browser.click(link);
            browser.text("//h1[.='Issues']");
            assertThat(rows("Issues").stream()
                            .map(row -> row.replaceFirst("\\|.*", ""))
                            .collect(joining(" ")))
                    .as(link)
                    .isEqualTo(issues);
        });
    }

    @Test
    void nothingIsDroppedInSilence() {
        var parks = IntStream.range(0, 11)
                .mapToObj(i -> SmallHistory.line(
                        "09T00:00", "web", i + 1, "park_awaiting_human", "'stage':'fixing','reason':'why_" + i + "'"));
        var url = serve(Stream.concat(
                parks,
                Stream.of(
                        SmallHistory.enter("01T00:00", "api", 7, "validating"),
                        SmallHistory.line(
                                "09T01:00",
                                "api",
                                7,
                                "agent_run_budget",
                                "'stage':'validating','phase':'started','agent_role':'reviewer'"),
                        SmallHistory.run("09T01:05", "api", 7, "validating", "reviewer", PRICED + 1)
                                        .substring(0, 60) + "\n",
                        SmallHistory.enter("09T01:05", "api", 7, "fixing"),
                        SmallHistory.line(
                                "09T01:05",
                                "api",
                                7,
                                "agent_run_budget",
                                "'stage':'fixing','phase':'started','agent_role':'developer'"),
                        SmallHistory.run(
                                "09T01:09",
                                "api",
                                7,
                                "fixing",
                                "developer",
                                "'backend':'agy','cost_source':'unknown-price','input_tokens':5"))));

        open(url, "/analytics");
        assertThat(card("Why issues were parked").lines().filter(line -> line.startsWith("why ")))
                .hasSize(11);
        assertThat(card("Cost by repository")).containsSubsequence("acme/api", "no price", "acme/web", "$0.00");
        assertThat(browser.text("//main")).contains("1 line could not be read", "The end of 1 run was not recorded");
        assertThat(rows("Time in stage")).contains("fixing|–|–|12");
        assertThat(card("Stuck now")).contains("acme/web", "1 d 12 h", "4 more are among the 12 open issues");

        browser.click("//a[.='See the issues']");
        browser.click("//h1[.='Issues']/ancestor::main//a[@class='issue']");
        assertThat(browser.text("//h1[.='acme/api#7']/ancestor::main"))
                .contains("1 line could not be read", "1 round of rework");
        assertThat(rows("Runs"))
                .satisfiesExactly(
                        lost -> assertThat(lost).contains("reviewer", "end not recorded"),
                        kept -> assertThat(kept).contains("developer", "clean"));
    }

    @Test
    void aMistakeIsToldBesideTheFormAndChoicesLastThroughItBackAndOtherPages() {
        var url = serve(SmallHistory.in(folder), null);
        for (var mistake :
                List.of("from=2026-13-45", "tz=Mars", "range=week", "issue=abc", "to=2026-09-01&from=2026-09-02")) {
            open(url, "/analytics?repo=acme/web&" + mistake);
            assertThat(browser.text("//form/following-sibling::*[1][@role='alert']"))
                    .contains(mistake.replaceFirst("\\w+=([^&]*).*", "$1"));
            assertThat(strings("return [...document.querySelectorAll(':checked')].map(it => it.value)"))
                    .containsExactly("acme/web");
            assertThat(figures()).isEmpty();
        }
        open(url, "/analytics?repo=acme/web&range=30d&event=agent_exit&issue=x1");
        assertThat(issueField()).isEqualTo("x1");
        browser.type("//input[@name='issue']", "\ue003\ue0031" + ENTER);
        browser.text("//*[@class='tiles']");
        browser.type("//input[@name='issue']", "7" + ENTER);
        browser.text("//h2[.='Nothing in this selection']");
        browser.script("history.back()");
        browser.text("//*[@class='tiles']");
        assertThat(issueField()).isEqualTo("1");

        for (var next : List.of(
                "//a[@class='issue']", "//nav//a[.='Board']", "//nav//a[.='Issues']", "//nav//a[.='Trajectories']")) {
            browser.click(next);
        }
        assertThat(browser.text("//h1[.='Trajectories']/ancestor::main")).contains("Repository: acme/web", "Done.");
        assertThat(browser.text("//a[@aria-current='true']")).isEqualTo("30 days");
        assertThat(issueField()).isEqualTo("1");
    }

    @Test
    void longNamesFitAPhone() {
        var repo = "a-very-long-organisation-name/" + "andAnEvenLongerRepositoryName".repeat(3);
        var replay = SmallHistory.in(folder);
        Stream.of("analytics", "trajectories")
                .map(name -> folder.resolve("logs/" + name + ".jsonl"))
                .forEach(file -> Disk.write(file, Disk.read(file).orElseThrow().replace("acme/web", repo)));
        var url = serve(replay, null);
        for (var page : List.of("/issue?issue=1&", "/issues?", "/trajectories?q=caf&", "/analytics?tokens=cache&")) {
            open(url, page + "repo=" + repo);
            assertFitsAPhone();
        }
        assertThat(browser.text("//*[@aria-label='Scale']")).matches("0\\s+450 tokens");
    }

    private static String issueField() {
        return browser.script("return document.forms[0].issue.value").asText();
    }
}
