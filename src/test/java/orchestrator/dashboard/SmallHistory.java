package orchestrator.dashboard;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import orchestrator.agent.Replay;
import orchestrator.text.CanonicalJson;
import orchestrator.text.Disk;
import orchestrator.text.Json;

/** Few enough records to work every figure out on paper. */
final class SmallHistory {
    static final Clock CLOCK = Clock.fixed(Instant.parse("2026-09-10T12:00:00Z"), ZoneOffset.UTC);
    static final String HOSTILE = "<img src=x onerror=\"document.title='run'\"><script>document.title='run'</script>";

    private static final String CLAUDE = "'backend':'claude','models':['opus'],'cost_source':'reported','exit_code':0,";
    private static final String FIRST_RUN = run(
            "08T10:00",
            "web",
            1,
            "implementing",
            "developer",
            CLAUDE
                    + "'cost_usd':3,'input_tokens':100,'output_tokens':100,'cache_read_tokens':800,'session_id':'s1','skills_available':['lint','docs'],'skills_triggered':['lint']");

    /** One merged after 9 days, one after 2 hours, one rejected, and a question answered. */
    static final String ANALYTICS = String.join(
            "",
            enter("01T00:00", "web", 1, "implementing"),
            run("02T00:00", "web", 1, "implementing", "developer", CLAUDE + "'cost_usd':4,'input_tokens':500"),
            FIRST_RUN,
            FIRST_RUN,
            "not a record\n",
            enter("08T10:00", "web", 1, "validating"),
            run(
                    "08T11:00",
                    "web",
                    1,
                    "validating",
                    "reviewer",
                    "'backend':'codex','models':['gpt'],'cost_source':'estimated','exit_code':0,'cost_usd':1,'input_tokens':1000,'cached_tokens':600,'output_tokens':50"),
            run(
                    "08T23:30",
                    "web",
                    1,
                    "fixing",
                    "developer",
                    CLAUDE
                            + "'cost_usd':2,'input_tokens':200,'review_round':1,'resume_session_id':'s1','session_id':'s2','skills_available':['lint','docs']"),
            line("09T00:00", "web", 1, "park_awaiting_human", "'stage':'fixing','reason':'review_cap','pr_number':9"),
            enter("10T00:00", "web", 1, "done"),
            enter("09T08:00", "api", 2, "implementing"),
            run(
                    "09T09:00",
                    "api",
                    2,
                    "implementing",
                    "developer",
                    CLAUDE + "'cost_usd':2,'input_tokens':250,'exit_code':143,'timed_out':true"),
            enter("09T10:00", "api", 2, "done"),
            enter("09T10:00", "api", 3, "rejected"),
            enter("09T10:00", "api", 4, "question"),
            run(
                    "09T11:00",
                    "api",
                    4,
                    "question",
                    "question",
                    "'backend':'agy','models':[],'cost_source':'unknown-price','exit_code':0,'input_tokens':500"),
            enter("09T12:00", "api", 4, "done"),
            line(
                    "10T11:59",
                    "web",
                    0,
                    "repo_skill_catalog",
                    "'skills_available':['unused'],'skill_levels':{'unused':'project'}"));

    static final String TRAJECTORIES = String.join(
            "",
            trajectory(
                    "08T10:00",
                    1,
                    "Mend the Café",
                    "**Done.** " + HOSTILE + " [link](javascript:alert(1)) ![picture](/icon.svg)",
                    0),
            trajectory("09T09:00", 2, "Say \"hello\"", "", 1),
            trajectory("09T10:00", 3, "ignored", "A fixture", 0),
            enter("09T10:00", "web", 3, "done"));

    private SmallHistory() {}

    /** Settings under which these are the files. */
    static Replay in(Path folder) {
        var replay = new Replay(folder);
        replay.env.put(
                "TRAJECTORY_LOG_PATH", folder.resolve("logs/trajectories.jsonl").toString());
        Disk.write(folder.resolve("logs/analytics.jsonl"), ANALYTICS);
        Disk.write(folder.resolve("logs/trajectories.jsonl"), TRAJECTORIES);
        return replay;
    }

    static String enter(String time, String repo, int issue, String stage) {
        return line(time, repo, issue, "stage_enter", "'stage':'" + stage + "'");
    }

    private static String trajectory(String time, int issue, String prompt, String answer, int exit) {
        var record = (ObjectNode)
                Json.parse(
                        line(
                                time,
                                "web",
                                issue,
                                "agent_trajectory",
                                "'agent_role':'developer','backend':'claude','turns':[{'turn':0,'cache_read_tokens':5}],'run_usage':{'cost_usd':3,'turns':null}"));
        record.put("user_input", prompt).put("output", answer).put("exit_code", exit);
        record.putArray("steps")
                .addObject()
                .put("kind", "tool_call")
                .put("name", HOSTILE)
                .put("content", HOSTILE)
                .put("turn", 0);
        return CanonicalJson.spaced(record) + "\n";
    }

    /** A time as the lines here take it. */
    static String ago(int hours) {
        return CLOCK.instant().minusSeconds(3600L * hours).toString().substring(8, 16);
    }

    static String run(String time, String repo, int issue, String stage, String role, String more) {
        return line(time, repo, issue, "agent_exit", "'stage':'%s','agent_role':'%s',%s".formatted(stage, role, more));
    }

    static String line(String time, String repo, int issue, String event, String more) {
        return "{'ts':'2026-09-%s:00+00:00','repo':'acme/%s','issue':%d,'event':'%s',%s}\n"
                .formatted(time, repo, issue, event, more)
                .replace('\'', '"');
    }
}
