package orchestrator.stage.fixing;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import orchestrator.engine.View;
import orchestrator.github.Check;
import orchestrator.review.FixRound;
import orchestrator.text.Text;

/** What the developer is told of the checks that its round is to fix. */
record FailedChecks(View view) {
    private static final int MAX_CHECKS = 5;
    private static final int MAX_PART = 6000;

    /** Empty when none of them fails any longer. */
    Optional<String> text() {
        var wanted = FixRound.of(view).checks().orElse(List.of());
        var checks = view.github().checks();
        var failed = wanted.isEmpty()
                ? List.<Check>of()
                : checks.of(view.pull().head()).in(Check.State.FAILED).stream()
                        .filter(check -> check.among(wanted))
                        .toList();
        var secrets = view.quoting().secrets();
        var detailed = failed.stream()
                .limit(MAX_CHECKS)
                .map(check -> Text.codeBlock(Text.paragraphs(
                        "Check: " + Text.head(check.title(), 200),
                        Text.cut(secrets.redact(check.summary()), MAX_PART),
                        Text.cut(secrets.redact(String.join("\n", checks.annotations(check))), MAX_PART),
                        Text.tail(secrets.redact(checks.log(check)), MAX_PART))));
        var named = failed.stream()
                .skip(MAX_CHECKS)
                .map(check -> "Also failing: " + Text.code(Text.head(check.title(), 200)));
        return Optional.of(Stream.concat(detailed, named).collect(joining("\n\n")))
                .filter(text -> !text.isEmpty());
    }
}
