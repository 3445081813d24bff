package orchestrator.dashboard.page;

import static j2html.TagCreator.each;
import static j2html.TagCreator.p;
import static j2html.TagCreator.pre;

import com.fasterxml.jackson.databind.JsonNode;
import j2html.tags.DomContent;
import orchestrator.analytics.StepText;
import orchestrator.dashboard.data.Fact;
import orchestrator.text.Json;

/** Why a run failed, from a record of it. Analytics has only the cause, and older records only the exit status. */
final class Failure {
    private Failure() {}

    static DomContent of(Fact run, JsonNode record) {
        var cause = Json.text(record, "failure");
        var fallback = run.traits().exit() == Fact.Exit.TIMED_OUT ? "It ran out of time" : "The cause was not recorded";
        var message = StepText.plain(Json.text(record, "failure_message"));
        var errors = StepText.plain(Json.text(record, "stderr"));
        int exit = record.path("exit_code").asInt(-1);
        return Parts.box(
                "failure bad",
                Parts.prose((cause.isEmpty() ? fallback : cause) + ".").withClass("why"),
                p(exit < 0 ? "It left no exit status." : "Exit status " + exit + "."),
                Parts.when(
                        !message.isBlank() && !message.equals(errors),
                        () -> each(Parts.note("The CLI said"), pre(message))),
                errors.isBlank()
                        ? Parts.note(
                                record.has("stderr")
                                        ? "It printed nothing on standard error."
                                        : "Its standard error is not on this host.")
                        : each(Parts.note("The end of its standard error"), pre(errors)));
    }
}
