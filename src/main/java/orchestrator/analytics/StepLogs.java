package orchestrator.analytics;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import java.time.Clock;
import orchestrator.config.Configuration;
import orchestrator.event.Event;
import orchestrator.event.Events;
import orchestrator.event.IssueKey;
import orchestrator.event.LiveEvent;
import orchestrator.event.RunFailure;
import orchestrator.event.Transcript;
import orchestrator.text.Digest;
import orchestrator.text.Text;

/** Writes what happens to each issue into its {@link StepLog}. */
record StepLogs(Configuration configuration, Clock clock) implements Events {
    @Override
    public void emit(Origin origin, Event event) {
        var log = StepLog.of(configuration.stateDir(), new IssueKey(origin.repo(), origin.issue()));
        if (event instanceof Event.AgentSpawn spawn) {
            add(
                    log,
                    StepLog.Kind.STARTED,
                    "The " + Text.lower(spawn.run().role().name()) + " started on "
                            + spawn.run().backend(),
                    "");
        } else if (event instanceof LiveEvent.AgentStep step) {
            add(log, step.move());
        } else if (event instanceof Event.CommandStarted started) {
            add(log, StepLog.Kind.STARTED, "A " + started.kind() + " command started", started.command());
        } else if (event instanceof RunFailure failure) {
            add(
                    log,
                    StepLog.Kind.FAILED,
                    failure.cause(),
                    StepText.plain(Text.paragraphs(
                            failure.message(), failure.message().contains(failure.stderr()) ? "" : failure.stderr())));
        } else if (event instanceof Event.AgentExit exit) {
            add(
                    log,
                    StepLog.Kind.ENDED,
                    "The " + Text.lower(exit.run().role().name()) + " ended"
                            + (exit.exitCode() < 0 ? "" : " with exit status " + exit.exitCode()),
                    "");
        } else if (event instanceof Event.StageEnter && log.exists()) {
            boolean finished = Board.Card.isEnding(String.valueOf(origin.stage()));
            add(
                    log,
                    finished ? StepLog.Kind.FINISHED : StepLog.Kind.STAGE,
                    "Entered " + String.valueOf(origin.stage()).replace('_', ' '),
                    "");
        } else if (event instanceof Event.Ticked) {
            StepLog.sweep(configuration.stateDir(), clock.instant());
        }
    }

    private void add(StepLog log, Transcript.Move move) {
        var kind = switch (move.kind()) {
            case TOOL_CALL, UNSUPPORTED_ITEM -> StepLog.Kind.CALL;
            case TOOL_RESULT -> StepLog.Kind.RESULT;
            case ASSISTANT_MESSAGE, USER_MESSAGE -> StepLog.Kind.MESSAGE;
        };
        var text = StepText.of(kind != StepLog.Kind.MESSAGE, requireNonNullElse(move.content(), "")).stream()
                .map(StepText.Piece::toString)
                .collect(joining("\n"));
        add(log, kind, move.kind().label(move.name()), text);
    }

    private void add(StepLog log, StepLog.Kind kind, String label, String text) {
        log.add(new StepLog.Line(
                Digest.random(12),
                clock.instant(),
                kind,
                label,
                configuration.secrets().redact(text)));
    }
}
