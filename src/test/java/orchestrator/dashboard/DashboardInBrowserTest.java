package orchestrator.dashboard;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import orchestrator.agent.Replay;
import orchestrator.analytics.Sinks;
import orchestrator.analytics.postgres.AnalyticsSync;
import orchestrator.analytics.postgres.Libpq;
import orchestrator.analytics.postgres.LocalPostgres;
import orchestrator.dashboard.sample.SampleHistory;
import orchestrator.demo.Deployment;
import orchestrator.event.Event;
import orchestrator.event.Events;
import orchestrator.event.Role;
import orchestrator.event.Wait;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The pages as a person meets them. */
class DashboardInBrowserTest extends InBrowser {

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void eitherStoreGivesTheFiguresWorkedOutOnPaper(boolean database) throws Exception {
        var url = serve(SmallHistory.in(folder), database ? synced() : null);

        open(url, "/analytics");

        assertThat(figures())
                .containsExactly(
                        "Spend=$8.00",
                        "Tokens=3K",
                        "Merged issues=2",
                        "Lead time=2 h 0 min",
                        "Rework=25%",
                        "Runs=5",
                        "Clean exits=80%",
                        "Failures=1",
                        "Timeouts=1",
                        "Parks=1",
                        "Resolved=3",
                        "Rejected=1",
                        "Cost per merged=$6.00",
                        "Spend per resolved=$2.67");
        assertThat(browser.text("//main"))
                .contains(
                        "$7.00 reported, $1.00 estimated",
                        "20% of runs failed",
                        "20% of runs have no price",
                        "review cap")
                .doesNotContain("stale");
        assertThat(rows("Backends"))
                .contains("codex|1|0%|0 s|1.05K|60%|$1.00|$1.00|$952.38", "agy|1|0%|0 s|500|0%|–|–|–");
        assertThat(rows("Skills")).containsExactly("docs|–|1|0%|0", "lint|–|1|100%|1", "unused|project|0|–|0");
        assertThat(rows("Time in stage"))
                .containsExactly(
                        "validating|1 d 14 h|1 d 14 h|0",
                        "implementing|2 h 0 min|7 d 10 h|0",
                        "question|2 h 0 min|2 h 0 min|0");
        assertThat(rows("Spend per day"))
                .as("the browser's days")
                .contains("2026-09-08|$3.00|$1.00", "2026-09-09|$4.00|$0.00");

        browser.click("//*[@aria-label='Costliest issues']//a[contains(., '#1')]");
        assertThat(card("Timeline")).contains("Parked review cap", "Entered done");
        assertThat(figures()).contains("Cost=$10.00", "Lead time=9 d 0 h", "Runs=4", "Parks=1");
        browser.click("//summary[contains(., 'Parked')]");
        assertThat(browser.text("//*[@class='timeline']//details[@open]")).contains("pr_number\n9");
        assertThat(browser.text("//a[@href='https://github.com/acme/web/issues/1']"))
                .isEqualTo("Issue on GitHub");
    }

    @Test
    void aMonthOfSamplesLooksTheSameFromBothStoresAgreesWithSqlAndFitsAPhone() throws Exception {
        var replay = new Replay(folder);
        replay.env.putAll(Map.of("TRACK_SKILL_TRIGGERS", "on", "TRAJECTORY_LOG_PATH", folder + "/trajectories.jsonl"));
        SampleHistory.write(replay.configuration().host(), SmallHistory.CLOCK.instant(), 30, 30);
        var database = synced();
        var pages = new ArrayList<String>();
        var url = serve(replay, null);

        for (var store : List.of(serve(replay, database), url)) {
            open(store, "/analytics?range=all&role=developer&role=reviewer");
            pages.add(browser.script(
                            "return [...document.querySelectorAll('main > :not(.foot)')].map(part => part.innerHTML).join()")
                    .asText());
        }

        assertThat(pages.get(0)).contains("Sample data.").isEqualTo(pages.get(1));
        var totals = LocalPostgres.query(database, """
                SELECT 'Spend=$' || round(sum(cost_usd), 2), 'Runs=' || count(*), 'Failures=' || count(*) FILTER (WHERE failed),
                    'Rework=' || round(100 * sum(cost_usd) FILTER (WHERE review_round > 0 AND stage <> 'documenting') / sum(cost_usd)) || '%',
                    (SELECT 'Resolved=' || count(*) FROM analytics_events WHERE event = 'stage_enter' AND stage = 'done')
                FROM analytics_agent_runs WHERE agent_role IN ('developer', 'reviewer')""");
        assertThat(figures()).contains(totals.get(0).split("\\|"));
        assertFitsAPhone();
    }

    @Test
    void filtersGoIntoTheAddressAndTablesSortByKeyboard() {
        open(serve(SmallHistory.in(folder), null), "/analytics?range=30d");

        browser.type("//*[@aria-label='Backends']//button[.='Cache hit']", ENTER);
        assertThat(rows("Backends"))
                .extracting(row -> row.replaceFirst("\\|.*", ""))
                .containsExactly("codex", "claude", "agy");

        browser.type("//summary[.='Backend']", ENTER);
        browser.type("//input[@value='claude']", " ");
        browser.type("//input[@name='issue']", "#1" + ENTER);

        assertThat(browser.text("//summary[.='Backend: claude']/ancestor::main"))
                .contains("$9.00 reported, $0.00 estimated");
        assertThat(browser.script("return location.search").asText()).isEqualTo("?backend=claude&issue=%231&range=30d");
    }

    @Test
    void aRunLeadsToItsTrajectoryWhereAnAgentsTextStaysText() {
        open(serve(SmallHistory.in(folder), null), "/issue?repo=acme/web&issue=1");

        browser.click("//tr[contains(., '$3.00')]//a[.='Open']");

        assertThat(browser.text("//*[@class='markdown']//strong")).isEqualTo("Done.");
        assertThat(browser.text("//*[@aria-label='Answer']")).contains(SmallHistory.HOSTILE);
        assertThat(browser.text("//*[@aria-label='Steps']")).contains(SmallHistory.HOSTILE, "cache hit");
        assertThat(browser.script(
                                "return document.querySelectorAll('main img, main script, [href^=javascript]').length")
                        .asInt())
                .isZero();
    }

    /** The board's folder is not a TempDir, since the board is written a moment after its last event. */
    @Test
    void theBoardFollowsTheDaemonWithoutAReload() {
        try (var deployment = new Deployment(SmallHistory.CLOCK)) {
            var replay = new Replay(deployment.folder);
            open(serve(replay, null), "/");
            assertThat(browser.text("//main")).contains("The daemon is not running");
            browser.script("window.sameLoad = true");
            browser.hurry();

            var sinks = new Sinks(replay.configuration(), SmallHistory.CLOCK);
            var working = new Events.Origin("acme/web", 2, "implementing");
            sinks.emit(
                    new Events.Origin("acme/web", 1, "validating"),
                    standing(SmallHistory.HOSTILE, Wait.forPerson("a merge", "Merge it.")));
            sinks.emit(new Events.Origin("acme/web", 3, "ready"), standing("Queued", Wait.of("a free slot")));
            sinks.emit(working, standing("Busy", Wait.NONE));
            sinks.emit(
                    working, new Event.AgentSpawn(new Event.AgentRun(Role.DEVELOPER, "claude", "claude", null, 0, 0)));
            sinks.emit(working, new Event.AgentActivity("Bash make test"));

            assertThat(browser.text("//main[.//code[.='Bash make test']]"))
                    .containsSubsequence(
                            "Needs you",
                            SmallHistory.HOSTILE,
                            "Waits for a merge",
                            "Running",
                            "Busy",
                            "developer (claude)",
                            "Waiting",
                            "Waits for a free slot");
            assertThat(browser.script("return window.sameLoad").asBoolean()).isTrue();
            assertThat(deployment.folder.resolve("logs")).doesNotExist();
        }
    }

    private static Event standing(String title, Wait wait) {
        return new Event.Standing(title, "", true, wait, List.of(), null, 1, 0.5, SmallHistory.CLOCK.instant());
    }

    private String synced() throws Exception {
        var database = LocalPostgres.get().newDatabase();
        AnalyticsSync.run(folder.resolve("logs/analytics.jsonl"), new Libpq(database, Map.of()));
        return database;
    }
}
