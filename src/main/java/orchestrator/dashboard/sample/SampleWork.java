package orchestrator.dashboard.sample;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import orchestrator.event.Role;
import orchestrator.event.Transcript;
import orchestrator.event.Usage;
import orchestrator.text.CanonicalJson;
import orchestrator.text.Json;
import orchestrator.text.Text;

/** What a made-up issue is about, and what its agents say and do. */
record SampleWork(String title, String file, String cause) {
    static final int TURNS = 4;
    static final List<String> SKILLS = List.of("run-tests", "write-migration", "update-changelog", "release-notes");
    static final List<SampleWork> ALL = List.of(
            new SampleWork("Round totals once, after tax", "src/cart/total.ts", "each line was rounded before the sum"),
            new SampleWork("Retry webhooks with backoff", "src/hooks/deliver.ts", "a failed delivery was dropped"),
            new SampleWork("Keep the search when paging", "src/search/pager.ts", "the next link lost the query"),
            new SampleWork("Export invoices as CSV", "src/invoice/export.ts", "only PDF had a writer"),
            new SampleWork("Refuse an expired coupon", "src/cart/coupon.ts", "the date was compared in local time"),
            new SampleWork("Load the order list in one query", "src/order/list.ts", "each row fetched its customer"),
            new SampleWork(
                    "Announce form errors to screen readers", "src/form/field.tsx", "the message had no live region"));

    Transcript transcript(Role role, Usage.Part used, boolean finished, Random random) {
        var answer = switch (role) {
            case DECOMPOSER ->
                "One change is enough for “%s”.\n\nIt is confined to `%s` and its test.".formatted(title, file);
            case DEVELOPER ->
                "%s: %s.\n\n- Changed `%s`\n- Added a test that failed before the change\n\n| Check | Result |\n|---|---|\n| Tests | 214 passed |\n| Lint | clean |"
                        .formatted(title, cause, file);
            case REVIEWER ->
                "Reviewed “%s” against the issue.\n\nI read the diff of `%s` and ran the tests.".formatted(title, file);
            case QUESTION -> "It happens because %s.\n\nSee `%s`.".formatted(cause, file);
        };
        var steps = new ArrayList<Transcript.Move>();
        steps.add(new Transcript.Move(
                Transcript.MoveKind.ASSISTANT_MESSAGE, null, null, "I'll start with " + file + " and its history.", 0));
        command(
                steps,
                0,
                "git log --oneline -2 -- " + file,
                "4f1c2aa Split the module by concern\n9be0d17 Add the first version");
        command(steps, 1, "npm test -- " + file, "Tests: 12 passed, 12 total");
        if (role == Role.DEVELOPER && finished) {
            steps.add(new Transcript.Move(
                    Transcript.MoveKind.ASSISTANT_MESSAGE,
                    null,
                    null,
                    "No test covers this, and " + cause + ". I'll add one, then mend it.",
                    2));
            command(steps, 2, "git apply /tmp/change.patch && npm test", "Tests: 214 passed, 214 total");
            command(steps, 3, "git commit -am '" + title + "'", "2 files changed, 38 insertions(+), 9 deletions(-)");
        }
        var turn = new Usage.Part(
                used.model(),
                used.input() / TURNS,
                used.output() / TURNS,
                0,
                used.cacheRead() / TURNS,
                used.cacheWrite() / TURNS,
                0);
        var turns = IntStream.range(0, used.cacheWrite() > 0 ? TURNS : 0)
                .boxed()
                .collect(Collectors.toMap(number -> number, number -> turn));
        var loads = new LinkedHashMap<String, Integer>();
        for (int i = 0; i < SKILLS.size() - 1; i++) {
            if (random.nextInt((role == Role.DEVELOPER ? 2 : 6) * (1 + 2 * i)) == 0) {
                loads.put(SKILLS.get(i), 1);
            }
        }
        var skills = role == Role.QUESTION
                ? Transcript.Skills.NONE
                : new Transcript.Skills(loads, role != Role.REVIEWER, Map.of(), SKILLS, Map.of());
        var prompt = "You are the %s for this issue.\n\n# %s\n\nPlease look into it, starting from %s."
                .formatted(Text.lower(role.name()), title, file);
        return new Transcript(
                prompt,
                "",
                List.of("Bash", "Edit", "Read", "Skill"),
                steps,
                null,
                turns,
                List.of(),
                Map.of(),
                false,
                finished ? answer : "",
                skills);
    }

    private static void command(List<Transcript.Move> steps, int turn, String command, String result) {
        var id = "call-" + turn;
        steps.add(new Transcript.Move(
                Transcript.MoveKind.TOOL_CALL,
                "Bash",
                id,
                CanonicalJson.spaced(Json.object().put("command", command)),
                turn));
        steps.add(new Transcript.Move(Transcript.MoveKind.TOOL_RESULT, null, id, result, null));
    }
}
